"""The hot loop: one Bayesian linear regression for each user, or for each item.

A row of `design` is [factors, 1, -bias] of the other side. Adding the rating to its last cell makes
that cell the regression's target, so one Gram matrix holds both sides of the normal equations, and
its Cholesky factor already holds the forward substitution.
"""

import numpy as np

from rateagain.data.arrays import Floats, Ints
from rateagain.kernels.compiling import kernel, step
from rateagain.kernels.lanes import LANES, load, load_one, spread, store, total
from rateagain.kernels.memory import aligned_zeros
from rateagain.models.bayes.repeats import worth_in_kernel
from rateagain.models.products import TILE, tile_product

_BATCH = 64
"""Ratings gathered at a time: few enough to stay in the first-level cache."""
_ONE = np.float32(1)
_LEAST_PIVOT = np.float32(1e-6)


def workspace(width: int) -> Floats:
    """Scratch memory for `solve_rows`, for one thread."""
    return aligned_zeros(width + _BATCH + 4, width)


@step
def _add_products(matrix: Floats, top: int, rows: Floats, count: int, sign: np.float32) -> None:
    """Add `sign * rows[:count].T @ rows[:count]` to one panel of the upper triangle."""
    width = matrix.shape[1]
    for left in range(top - top % LANES, width, LANES):
        at = top * width + left
        for sums in tile_product(rows, top, width, rows, left, width, count):
            store(matrix, at, load(matrix, at) + sums * sign)
            at += width


@step
def _factorize(matrix: Floats, inverse_pivots: Floats) -> None:
    """Upper Cholesky factor in place. The last cell is left as the regression's misfit."""
    width = matrix.shape[1]
    for top in range(0, width, TILE):
        if top:
            _add_products(matrix, top, matrix, top, -_ONE)
        first = top - top % LANES
        for row in range(top, min(top + TILE, width - 1)):
            inverse = _ONE / np.sqrt(max(matrix[row, row], _LEAST_PIVOT))
            inverse_pivots[row] = inverse
            for left in range(first, width, LANES):
                store(matrix, row * width + left, load(matrix, row * width + left) * inverse)
            for below in range(row + 1, top + TILE):
                share = load_one(matrix, row * width + below)
                for left in range(first, width, LANES):
                    at = below * width + left
                    store(matrix, at, load(matrix, at) - share * load(matrix, row * width + left))


@step
def _substitute(factor: Floats, inverse_pivots: Floats, mean: Floats, draw: Floats) -> None:
    """Back substitution for the mean and, from the shocks that `draw` holds, for a draw."""
    width = factor.shape[1]
    last = width - 1
    for row in range(width):
        mean[row] = factor[row, last]
        draw[row] += factor[row, last]
    mean[last] = draw[last] = 0
    for top in range(width - LANES, -1, -LANES):
        bottom = min(top + LANES, last)
        if bottom < last:
            for row in range(top, bottom):
                for_mean = for_draw = spread(0.0)
                for left in range(top + LANES, width, LANES):
                    cells = load(factor, row * width + left)
                    for_mean = for_mean + cells * load(mean, left)
                    for_draw = for_draw + cells * load(draw, left)
                mean[row] -= total(for_mean)
                draw[row] -= total(for_draw)
        for row in range(bottom - 1, top - 1, -1):
            mean[row] = solved_mean = mean[row] * inverse_pivots[row]
            draw[row] = solved_draw = draw[row] * inverse_pivots[row]
            for above in range(row - 1, top - 1, -1):
                cell = factor[np.uint64(above), np.uint64(row)]
                mean[np.uint64(above)] -= cell * solved_mean
                draw[np.uint64(above)] -= cell * solved_draw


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
    scratch: Floats,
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
    gram, batch = scratch[:width], scratch[width : width + _BATCH]
    inverse_pivots, last_cell = scratch[width + _BATCH], scratch[width + _BATCH + 1]
    pull, away = scratch[width + _BATCH + 2], scratch[width + _BATCH + 3]
    last_cell[last] = 1
    for row in range(len(starts) - 1):
        for at in range(0, width * width, LANES):
            store(gram, at, load(prior_precision, at))
        gram[last, last] = _quadratic_form(prior_precision, prior_means[row], pull)
        draw, shock_squares = draws[row], np.float32(0)
        for cell in range(last):
            gram[cell, last] = gram[last, cell] = pull[cell]
            shock_squares += draw[cell] * draw[cell]
        for first in range(starts[row], starts[row + 1], _BATCH):
            count = min(_BATCH, starts[row + 1] - first)
            for slot in range(count):
                rating = np.uint64(first + slot)
                partner = np.uint32(other[rating])
                precision = own_precision[row] * other_precision[partner]
                weight = spread(np.sqrt(precision * worth_in_kernel(trials[rating], noise_share)))
                target = spread((value[rating] - mean) * inverse_deviation)
                for left in range(0, width, LANES):
                    cells = load(design, partner * width + left) + target * load(last_cell, left)
                    store(batch, slot * width + left, cells * weight)
            for top in range(0, width, TILE):
                _add_products(gram, top, batch, count, _ONE)
        _factorize(gram, inverse_pivots)
        _substitute(gram, inverse_pivots, means[row], draw)
        # The draw's misfit is the least one plus its shocks, so no second pass is needed.
        for left in range(0, width, LANES):
            store(away, left, load(draw, left) - load(prior_means[row], left))
        misfit = gram[last, last] + shock_squares - _quadratic_form(prior_precision, away, pull)
        squared_errors[row] = max(misfit, 0) / own_precision[row]
