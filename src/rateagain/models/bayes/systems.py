"""Small linear systems, `LANES` of them at once: each lane of a register works on its own.

One system alone would spend its time waiting for each square root and each subtraction. They lie
in an array [row, column, lane], of which the upper triangle counts. The last column holds the
right side, so the Cholesky factor comes with the forward substitution done.
"""

from typing import Any

import numpy as np

from rateagain.data.arrays import Floats
from rateagain.kernels.compiling import step
from rateagain.kernels.lanes import LANES, larger, load, root, spread, store, transpose

_LEAST_PIVOT = np.float32(1e-6)
_AT_A_TIME = 8


def shape_of_systems(width: int) -> tuple[int, int, int]:
    """The spare column keeps rows from meeting in the same few lines of the cache."""
    return width, width + 1, LANES


@step
def cell_at(systems: Floats, row: int, column: int) -> int:
    return int((row * systems.shape[1] + column) * LANES)


@step
def deal(systems: Floats) -> None:
    """From each lane's runs of `LANES` columns, which are quicker to write, to the proper order."""
    for row in range(len(systems)):
        for left in range(row - row % LANES, len(systems), LANES):
            transpose(systems, cell_at(systems, row, left))


@step
def _left_over(systems: Floats, row: int, left: int) -> Any:
    """Some cells of a row, less what the factor's earlier rows account for."""
    at = cell_at(systems, row, left)
    s0, s1 = load(systems, at), load(systems, at + LANES)
    s2, s3 = load(systems, at + 2 * LANES), load(systems, at + 3 * LANES)
    s4, s5 = load(systems, at + 4 * LANES), load(systems, at + 5 * LANES)
    s6, s7 = load(systems, at + 6 * LANES), load(systems, at + 7 * LANES)
    for earlier in range(row):
        share, at = load(systems, cell_at(systems, earlier, row)), cell_at(systems, earlier, left)
        s0 = s0 - share * load(systems, at)
        s1 = s1 - share * load(systems, at + LANES)
        s2 = s2 - share * load(systems, at + 2 * LANES)
        s3 = s3 - share * load(systems, at + 3 * LANES)
        s4 = s4 - share * load(systems, at + 4 * LANES)
        s5 = s5 - share * load(systems, at + 5 * LANES)
        s6 = s6 - share * load(systems, at + 6 * LANES)
        s7 = s7 - share * load(systems, at + 7 * LANES)
    return s0, s1, s2, s3, s4, s5, s6, s7


@step
def factorize(systems: Floats) -> None:
    """In place, with inverse pivots on the diagonal. The last cell is left as the least misfit."""
    width = len(systems)
    for row in range(width):
        for left in range(row - row % _AT_A_TIME, width, _AT_A_TIME):
            at = cell_at(systems, row, left)
            for cells in _left_over(systems, row, left):
                store(systems, at, cells)
                at += LANES
        if row < width - 1:
            pivot = cell_at(systems, row, row)
            inverse = spread(1.0) / root(larger(load(systems, pivot), spread(_LEAST_PIVOT)))
            store(systems, pivot, inverse)
            for at in range(pivot + LANES, cell_at(systems, row, width), LANES):
                store(systems, at, load(systems, at) * inverse)


@step
def substitute(factors: Floats, means: Floats, draws: Floats) -> None:
    """The solutions and, from the shocks that `draws` holds, draws around them; [cell, lane]."""
    last = len(factors) - 1
    store(means, last * LANES, spread(0.0))
    store(draws, last * LANES, spread(0.0))
    for row in range(last - 1, -1, -1):
        mean = load(factors, cell_at(factors, row, last))
        draw = mean + load(draws, row * LANES)
        for column in range(last - 1, row, -1):
            cells = load(factors, cell_at(factors, row, column))
            mean = mean - cells * load(means, column * LANES)
            draw = draw - cells * load(draws, column * LANES)
        inverse = load(factors, cell_at(factors, row, row))
        store(means, row * LANES, mean * inverse)
        store(draws, row * LANES, draw * inverse)
