"""The prior that one side's rows share, and its Gibbs step."""

import math
from typing import NamedTuple

import numpy as np

from rateagain.data.arrays import Floats, Ints, sums_by
from rateagain.kernels.compiling import kernel
from rateagain.kernels.memory import aligned_zeros

_GUESSED_ROWS = 50
"""The weight of the first guess at the covariance, in rows."""
_GUESSED_TASTE_VARIANCE = 0.12
"""Of the product of a user's and an item's factors, in standardized ratings."""
_GUESSED_BIAS_VARIANCE = 0.15


@kernel
def _substitute(lower: Floats, rows: Floats) -> None:
    for row in range(len(rows)):
        own = rows[row]
        for earlier in range(row):
            weight, solved = lower[row, earlier], rows[earlier]
            for cell in range(len(own)):
                own[cell] -= weight * solved[cell]
        for cell in range(len(own)):
            own[cell] /= lower[row, row]


def solve_lower(lower: Floats, right: Floats) -> Floats:
    """SciPy's `solve_triangular`, whose import would take longer than a small fit."""
    rows = np.array(right, np.float64, order="C")
    _substitute(np.ascontiguousarray(lower, np.float64), rows)
    return rows


class Prior(NamedTuple):
    """Rows are Normal(features @ effects, covariance)."""

    effects: Floats
    covariance: Floats

    @classmethod
    def guessed(cls, features: int, size: int) -> "Prior":
        factor_variance = math.sqrt(_GUESSED_TASTE_VARIANCE / (size - 1))
        variances = np.r_[np.full(size - 1, factor_variance), _GUESSED_BIAS_VARIANCE]
        return cls(np.zeros((features, size)), np.diag(variances))

    def padded(self) -> tuple[Floats, Floats]:
        """The precision, and the effects, with a last cell of zero for the solver."""
        size = len(self.covariance)
        precision = aligned_zeros(size + 1, size + 1)
        precision[:size, :size] = np.linalg.inv(self.covariance)
        effects = np.zeros((len(self.effects), size + 1), np.float32)
        effects[:, :size] = self.effects
        return precision, effects


class PriorSampler:
    """Draws from the conjugate matrix-normal-Wishart posterior, and then its strengths."""

    def __init__(self, gram: Floats, rows: int, bands: Ints, size: int) -> None:
        """`gram` is that of the features of `rows` rows."""
        self._gram, self._rows, self._band = gram, rows, bands
        self._strength = np.full(len(gram), 5.0)
        self._guess = Prior.guessed(len(gram), size).covariance

    def draw(self, cross: Floats, squares: Floats, random: np.random.Generator) -> Prior:
        """Given `features.T @ rows` and `rows.T @ rows`."""
        size = len(squares)
        root = np.linalg.cholesky(self._gram + np.diag(self._strength))
        explained = solve_lower(root, cross)
        scatter = squares - explained.T @ explained + _GUESSED_ROWS * self._guess
        # Bartlett's decomposition of a Wishart draw.
        bartlett = np.tril(random.standard_normal((size, size)), -1)
        freedom = self._rows + _GUESSED_ROWS + size + 1 - np.arange(size)
        np.fill_diagonal(bartlett, np.sqrt(random.chisquare(freedom)))
        spread = solve_lower(bartlett, np.linalg.cholesky(scatter).T)
        shocks = random.standard_normal(explained.shape) @ spread
        # Backwards, the transpose of a lower triangle is a lower triangle.
        effects = solve_lower(root.T[::-1, ::-1], (explained + shocks)[::-1])[::-1].copy()
        whitened = effects @ np.linalg.inv(spread)
        shape = 0.5 + np.bincount(self._band) * size / 2
        rate = 0.01 + sums_by(self._band, (whitened**2).sum(axis=1)) / 2
        self._strength = (random.gamma(shape) / rate)[self._band]
        return Prior(effects, spread.T @ spread)
