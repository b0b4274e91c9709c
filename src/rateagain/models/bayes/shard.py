"""A run of users, or of items, and its part of a Gibbs sweep."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rateagain.data.arrays import Floats, Ints
from rateagain.models.bayes.solve import solve_rows, workspace
from rateagain.models.histories import Histories


class Given(NamedTuple):
    """All that a shard needs of the rest of the model."""

    design: Floats
    """The other side's rows, as `as_design` gives them."""
    other_precision: Floats
    mean: float
    deviation: float
    """With `mean`, what standardizes a rating."""
    noise_share: float
    prior_precision: Floats
    effects: Floats
    """From features to the prior mean, padded like a row."""


class Solved(NamedTuple):
    means: Floats
    draws: Floats
    squared_errors: Floats
    """Of each row's draw, weighted by everything but the row's own precision."""


def as_design(rows: Floats, out: Floats) -> Floats:
    """From [factors, bias, 0] to [factors, 1, -bias]."""
    out[:, :-2] = rows[:, :-2]
    out[:, -1] = -rows[:, -2]
    out[:, -2] = 1
    return out


@dataclass(frozen=True, eq=False)
class Shard:
    starts: Ints
    other: Ints
    value: Floats
    trials: Floats
    features: Floats

    @classmethod
    def of(cls, rows: Histories, features: Floats, part: slice) -> "Shard":
        starts = rows.starts[part.start : part.stop + 1]
        return cls(starts, rows.item, rows.value, rows.trials, features[part])

    def solve(self, given: Given, precision: Floats, shocks: Floats) -> Solved:
        """Each row's posterior mean, and the draw for `shocks`, which it overwrites."""
        means, errors = np.empty_like(shocks), np.empty(len(shocks), np.float32)
        solve_rows(
            self.starts,
            self.other,
            self.value,
            self.trials,
            np.float32(given.mean),
            np.float32(1 / given.deviation),
            np.float32(given.noise_share),
            given.design,
            given.other_precision,
            precision,
            given.prior_precision,
            self.features @ given.effects,
            workspace(shocks.shape[1]),
            means,
            shocks,
            errors,
        )
        return Solved(means, shocks, errors)
