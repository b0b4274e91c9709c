"""The prior that one side's rows share, and its Gibbs step."""

import math
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from rateagain.data.arrays import Floats, Ints, sums_by
from rateagain.kernels.memory import aligned_zeros
from rateagain.models.bayes.triangles import factor_upper, solve_upper

_GUESSED_ROWS = 50
"""The weight of the first guess at the covariance, in rows."""
_GUESSED_TASTE_VARIANCE = 0.12
"""Of the product of a user's and an item's factors, in standardized ratings."""
_GUESSED_BIAS_VARIANCE = 0.15
_DRAWS_AHEAD = 32


def for_solver(precision: Floats, effects: Floats) -> tuple[Floats, Floats]:
    """With a last cell of zero."""
    size = len(precision)
    both = aligned_zeros(size + 1 + len(effects), size + 1)
    both[:size, :size], both[size + 1 :, :size] = precision, effects
    return both[: size + 1], both[size + 1 :]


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
        """The precision and the effects, `for_solver`."""
        return for_solver(np.linalg.inv(self.covariance), self.effects)


class PriorSampler:
    """Draws from the conjugate matrix-normal-Wishart posterior, and then its strengths."""

    def __init__(
        self, gram: Floats, rows: int, bands: Ints, size: int, random: np.random.Generator
    ) -> None:
        """`gram` is that of the features of `rows` rows."""
        self._band, self._random = bands, random
        self._strength = np.full(len(gram), 5.0)
        self._known = np.zeros((len(gram) + size,) * 2)
        self._known[:-size, :-size] = gram
        self._known[-size:, -size:] = _GUESSED_ROWS * Prior.guessed(len(gram), size).covariance
        freedom = rows + _GUESSED_ROWS + 2 + np.arange(size)
        shapes = np.concatenate([freedom / 2, 0.5 + np.bincount(bands) * size / 2])
        self._gammas = chain.from_iterable(
            random.standard_gamma(shapes, (_DRAWS_AHEAD, len(shapes))) for _ in count()
        )

    def draw(self, cross: Floats, squares: Floats) -> tuple[Prior, Floats]:
        """A prior and its precision, given `features.T @ rows` and `rows.T @ rows`."""
        features, size = cross.shape
        # Its factor holds the features' own, what they explain, and the factor of what is left.
        joint = self._known.copy()
        joint[:features, features:] = cross
        joint[features:, features:] += squares
        joint.ravel()[:: len(joint) + 1][:features] += self._strength
        factor_upper(joint)

        shocks, gammas = self._random.standard_normal((len(joint), size)), next(self._gammas)
        # Bartlett's decomposition of a Wishart draw. Only its upper triangle is read.
        bartlett = shocks[features:]
        bartlett.ravel()[:: size + 1] = np.sqrt(2 * gammas[:size])
        spread = solve_upper(bartlett, joint[features:, features:])
        whitener = solve_upper(spread, np.identity(size))
        effects = solve_upper(joint, joint[:features, features:] + shocks[:features] @ spread)
        whitened = effects @ whitener
        rate = 0.01 + sums_by(self._band, np.vecdot(whitened, whitened)) / 2
        self._strength = (gammas[size:] / rate)[self._band]
        return Prior(effects, spread.T @ spread), whitener @ whitener.T
