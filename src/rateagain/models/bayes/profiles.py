"""A person's profile: [factors, bias, -1], padding, their noisiness and the doubt about them."""

from typing import Any, TypeAlias

import numpy as np

from rateagain.data.arrays import Floats, Ints
from rateagain.kernels.compiling import kernel, step
from rateagain.kernels.lanes import LANES, load, load_one, spread, store
from rateagain.kernels.memory import Scratch
from rateagain.models.bayes.features import LEADING, Constants, describe_row, strangeness
from rateagain.models.bayes.intervals import doubt_left
from rateagain.models.bayes.noisiness import belief_in_kernel, noisiness_in_kernel
from rateagain.models.bayes.solve import Workspace, solve_rows, workspace
from rateagain.models.histories import sum_over
from rateagain.models.products import add_rows

NOISINESS, DOUBT = -2, -1
"""Columns of a profile."""

Doubting: TypeAlias = tuple[Floats, Floats, float, int]
"""The precision of a rating of each item, `Doubt.variances`, the variance that features explain,
and the length of the data's shortest history."""

_NOISE_ROUNDS = 2
"""A person's taste and noisiness each depend on the other; by this round both have settled."""
_ROWS, _FIGURES, _DIRECTION, _FEATURES = Scratch(), Scratch(), Scratch(), Scratch()


@step
def _fill(
    history: Ints, row: Floats, noisiness: float, doubting: Doubting, profile: Floats
) -> None:
    precisions, variances, explained, fewest = doubting
    for cell in range(len(profile)):
        profile[cell] = row[cell] if cell < len(row) else 0
    profile[len(row) - 1], profile[NOISINESS] = -1, noisiness
    profile[DOUBT] = doubt_left(variances, sum_over(history, precisions) / noisiness)
    profile[DOUBT] += explained * strangeness(len(history), fewest) ** 2


@kernel
def fill_profiles(
    starts: Ints, item: Ints, rows: Floats, noisiness: Floats, doubting: Doubting, profiles: Floats
) -> None:
    """For people whose rows and noisiness are known."""
    for person in range(len(profiles)):
        history = item[starts[person] : starts[person + 1]]
        _fill(history, rows[person], noisiness[person], doubting, profiles[person])


def folding_scratch(width: int, components: int) -> tuple[Any, ...]:
    """The arguments of `fold_in` from `workspace` to `features`, for one thread."""
    solving = workspace(width), _ROWS(3, LANES, width), _FIGURES(2, LANES)
    return *solving, _DIRECTION(1, components), _FEATURES(LEADING + components)


@kernel
def fold_in(
    starts: Ints,
    item: Ints,
    value: Floats,
    trials: Floats,
    repeats: Floats,
    scatter: Floats,
    profiles: Floats,
    workspace: Workspace,
    rows: Floats,
    figures: Floats,
    direction: Floats,
    features: Floats,
    mean: np.float32,
    inverse_deviation: np.float32,
    noise_share: np.float32,
    design: Floats,
    item_precision: Floats,
    prior_precision: Floats,
    effects: Floats,
    basis: Floats,
    constants: Constants,
    steadiness: float,
    trial_variance: float,
    doubting: Doubting,
) -> None:
    """For people known by their ratings alone. `trial_variance` is not standardized."""
    width, components = design.shape[1], basis.shape[1]
    prior_means, solved, shocks = rows[0], rows[1], rows[2]
    precision, misfit = figures[0], figures[1]
    for first in range(0, len(profiles), LANES):
        some = starts[first : first + LANES + 1]
        for lane in range(len(some) - 1):
            history = item[some[lane] : some[lane + 1]]
            for cell in range(0, components, LANES):
                store(direction, cell, spread(0.0))
            add_rows(direction, 0, basis, history, components)
            describe_row(direction, 0, len(history), constants, features)
            for left in range(0, width, LANES):
                sums = spread(0.0)
                for row in range(len(features)):
                    sums = sums + load_one(features, row) * load(effects, row * width + left)
                store(prior_means[lane], left, sums)
            precision[lane] = 1

        for turn in range(_NOISE_ROUNDS):
            for cell in range(0, shocks.size, LANES):
                store(shocks, cell, spread(0.0))
            given = some, item, value, trials, mean, inverse_deviation, noise_share, design
            weights = item_precision, precision, prior_precision, prior_means
            results = workspace, solved, shocks, misfit
            solve_rows(*(given + weights + results))
            for lane in range(len(some) - 1):
                history, person = item[some[lane] : some[lane + 1]], first + lane
                evidence, freedom = sum_over(history, doubting[0]), len(history) + repeats[person]
                hidden = evidence * doubt_left(doubting[1], evidence * precision[lane])
                errors = misfit[lane] + hidden + scatter[person] / trial_variance
                shape, rate = belief_in_kernel(steadiness, freedom, errors)
                precision[lane] = shape / rate
                if turn == _NOISE_ROUNDS - 1:
                    noisiness = noisiness_in_kernel(steadiness, freedom, errors)
                    _fill(history, solved[lane], noisiness, doubting, profiles[person])
