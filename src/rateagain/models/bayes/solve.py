"""The hot loop: one Bayesian linear regression for each user, or for each item.

A row of `design` is [factors, 1, -bias] of the other side. Adding the rating to its last cell makes
that cell the regression's target, so one Gram matrix holds both sides of the normal equations.
"""

from typing import TypeAlias

import numpy as np

from rateagain.data.arrays import Floats, Ints
from rateagain.kernels.compiling import kernel, step
from rateagain.kernels.lanes import LANES, load, load_one, spread, store, total
from rateagain.kernels.memory import Scratch
from rateagain.models.bayes.repeats import worth_in_kernel
from rateagain.models.bayes.systems import cell_at, deal, factorize, shape_of_systems, substitute
from rateagain.models.products import TILE, tile_product

_BATCH = 64
"""Ratings gathered at a time: few enough to stay in the first-level cache."""
_SYSTEMS, _ROWS, _SOLUTIONS = Scratch(), Scratch(), Scratch()

Workspace: TypeAlias = tuple[Floats, Floats, Floats]


def workspace(width: int) -> Workspace:
    """Scratch memory for `solve_rows`, for one thread."""
    systems = _SYSTEMS(*shape_of_systems(width))
    return systems, _ROWS(_BATCH + 2 + LANES, width), _SOLUTIONS(2, width, LANES)


@step
def _add_products(
    systems: Floats, lane: int, rows: Floats, count: int, prior: Floats, is_first: bool
) -> None:
    """Add `rows[:count].T @ rows[:count]` to one lane's system, which starts as the `prior`."""
    width = len(systems)
    for top in range(0, width, TILE):
        for left in range(top - top % LANES, width, LANES):
            row = top
            for sums in tile_product(rows, top, width, rows, left, width, count):
                at = cell_at(systems, row, left + lane)
                before = load(prior, row * width + left) if is_first else load(systems, at)
                store(systems, at, before + sums)
                row += 1


@step
def _quadratic_form(matrix: Floats, vector: Floats, product: Floats) -> np.float32:
    """`vector @ matrix @ vector`. `product` gets `vector @ matrix`."""
    width = len(vector)
    form = spread(0.0)
    for left in range(0, width, LANES):
        even = odd = spread(0.0)
        for row in range(0, width, 2):
            even = even + load_one(vector, row) * load(matrix, row * width + left)
            odd = odd + load_one(vector, row + 1) * load(matrix, (row + 1) * width + left)
        store(product, left, even + odd)
        form = form + (even + odd) * load(vector, left)
    return np.float32(total(form))


@kernel
def solve_rows(
    starts: Ints,
    other: Ints,
    value: Floats,
    trials: Floats,
    mean: np.float32,
    inverse_deviation: np.float32,
    noise_share: np.float32,
    design: Floats,
    other_precision: Floats,
    own_precision: Floats,
    prior_precision: Floats,
    prior_means: Floats,
    scratch: Workspace,
    means: Floats,
    draws: Floats,
    squared_errors: Floats,
) -> None:
    """Each row's posterior mean, and a draw from its posterior.

    A rating's precision is the product of its two sides', raised by its `trials`, which average
    away the `noise_share` of its variance. `draws` comes in as standard normal shocks.
    `squared_errors` are those of the draw, weighted by all but the row's own precision.
    """
    width = design.shape[1]
    last = width - 1
    systems, rows, solutions = scratch
    last_cell, away, pulls = rows[_BATCH], rows[_BATCH + 1], rows[_BATCH + 2 :]
    solved, drawn = solutions[0], solutions[1]
    last_cell[last] = 1
    for first_row in range(0, len(starts) - 1, LANES):
        lanes = min(LANES, len(starts) - 1 - first_row)
        for lane in range(LANES):
            # Spare lanes get the prior alone, or they would work on what was left in them.
            row = first_row + min(lane, lanes)
            first, end = starts[row], starts[row + (lane < lanes)]
            while True:
                count = min(_BATCH, end - first)
                for slot in range(count):
                    rating = np.uint64(first + slot)
                    partner = np.uint32(other[rating])
                    precision = own_precision[row] * other_precision[partner]
                    worth = worth_in_kernel(trials[rating], noise_share)
                    weight = spread(np.sqrt(precision * worth))
                    target = spread((value[rating] - mean) * inverse_deviation)
                    for left in range(0, width, LANES):
                        cells = load(design, partner * width + left)
                        cells = cells + target * load(last_cell, left)
                        store(rows, slot * width + left, cells * weight)
                _add_products(systems, lane, rows, count, prior_precision, first == starts[row])
                first += _BATCH
                if first >= end:
                    break
        deal(systems)
        for lane in range(lanes):
            pull, shocks = pulls[lane], draws[first_row + lane]
            pull[last] = _quadratic_form(prior_precision, prior_means[first_row + lane], pull)
            squares = np.float32(0)
            for cell in range(last):
                drawn[cell, lane] = shocks[cell]
                squares += shocks[cell] * shocks[cell]
            squared_errors[first_row + lane] = squares
        for lane in range(lanes):
            for cell in range(width):
                systems[cell, last, lane] += pulls[lane, cell]
        factorize(systems)
        substitute(systems, solved, drawn)
        for lane in range(lanes):
            for cell in range(width):
                means[first_row + lane, cell] = solved[cell, lane]
                draws[first_row + lane, cell] = drawn[cell, lane]
        # The draw's misfit is the least one plus its shocks, so no second pass is needed.
        for lane in range(lanes):
            row = first_row + lane
            for left in range(0, width, LANES):
                store(away, left, load(draws[row], left) - load(prior_means[row], left))
            misfit = systems[last, last, lane] + squared_errors[row]
            misfit -= _quadratic_form(prior_precision, away, pulls[lane])
            squared_errors[row] = max(misfit, 0) / own_precision[row]
