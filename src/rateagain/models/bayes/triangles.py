"""Cholesky factors in float64. NumPy's checks, and SciPy's import, outlast a small fit's work."""

import math

import numpy as np

from rateagain.data.arrays import Floats
from rateagain.kernels.compiling import kernel, step


@step
def _take_away(own: Floats, rows: Floats, first: int, weights: Floats, left: int) -> None:
    """Subtract rows from `first` on, each times its weight, from the cells from `left` on."""
    fours = len(weights) - len(weights) % 4
    for at in range(0, fours, 4):
        a, b, c, d = weights[at], weights[at + 1], weights[at + 2], weights[at + 3]
        ra, rb = rows[first + at][left:], rows[first + at + 1][left:]
        rc, rd = rows[first + at + 2][left:], rows[first + at + 3][left:]
        for cell in range(len(own)):
            own[cell] -= (a * ra[cell] + b * rb[cell]) + (c * rc[cell] + d * rd[cell])
    for at in range(fours, len(weights)):
        weight, other = weights[at], rows[first + at][left:]
        for cell in range(len(own)):
            own[cell] -= weight * other[cell]


@kernel
def factor_upper(matrix: Floats) -> None:
    """In place, from the upper triangle of `U.T @ U` to `U`."""
    for row in range(len(matrix)):
        own = matrix[row][row:]
        least = own[0] * 1e-12  # Rounding must not make a pivot negative.
        _take_away(own, matrix, 0, matrix[:row, row], row)
        own[0] = max(own[0], least)
        inverse = 1 / math.sqrt(own[0])
        for cell in range(len(own)):
            own[cell] *= inverse
        for cell in range(row):
            matrix[row, cell] = 0


@kernel
def _substitute(upper: Floats, rows: Floats) -> None:
    for row in range(len(rows) - 1, -1, -1):
        own, weights = rows[row], upper[row][row : len(rows)]
        _take_away(own, rows, row + 1, weights[1:], 0)
        inverse = 1 / weights[0]
        for cell in range(len(own)):
            own[cell] *= inverse


def solve_upper(upper: Floats, right: Floats) -> Floats:
    """With as much of the triangle as `right` is tall."""
    rows = np.array(right, np.float64, order="C")
    _substitute(upper, rows)
    return rows
