"""What is kept of the chain: its means."""

from typing import NamedTuple

import numpy as np

from rateagain.data.arrays import Floats, Mask
from rateagain.kernels.memory import aligned, aligned_zeros
from rateagain.models.bayes.noisiness import (
    USUAL_STEADINESS,
    expected_noisiness,
)
from rateagain.models.bayes.prior import Prior
from rateagain.models.bayes.side import Side


class SideSummary(NamedTuple):
    """Posterior means for the users, or for the items."""

    rows: Floats
    """[factors, bias, 0]"""
    noisiness: Floats
    """Each row's error variance, as a multiple of the usual."""
    prior: Prior
    steadiness: float
    explained: Floats
    """The covariance of what the features say of the rows."""

    @classmethod
    def guessed(cls, features: int, width: int) -> "SideSummary":
        prior = Prior.guessed(features, width - 1)
        rows, noisiness = np.zeros((0, width), "f"), np.zeros(0, "f")
        return cls(rows, noisiness, prior, USUAL_STEADINESS, np.zeros_like(prior.covariance))

    def extended(self, is_live: Mask, features: Floats) -> "SideSummary":
        """With the rows that were left out, which have these `features`, at their prior."""
        rows = aligned_zeros(len(is_live), self.rows.shape[1])
        rows[is_live], rows[~is_live] = self.rows, features @ self.prior.padded()[1]
        nothing = np.zeros(len(rows), np.float32)
        noisiness = expected_noisiness(self.steadiness, nothing, nothing)
        noisiness[is_live] = self.noisiness
        return self._replace(rows=rows, noisiness=noisiness)


class Posterior(NamedTuple):
    users: SideSummary
    items: SideSummary
    error_variance: float
    noise_share: float
    """The share of the error that a second trial would not repeat."""
    trial_variance: float


class SideTotals:
    """Running sums over the kept sweeps."""

    def __init__(self, side: Side) -> None:
        self._side = side
        self.rows = np.zeros_like(side.means)
        self._noisiness = np.zeros_like(side.noisiness)
        self._effects, self._covariance = (np.zeros_like(part) for part in side.prior)

    def add(self, turn: Floats) -> None:
        side, inner = self._side, turn[:-1, :-1]
        self.rows += side.means @ turn
        self._noisiness += side.noisiness
        self._effects += side.prior.effects @ inner
        self._covariance += inner.T @ side.prior.covariance @ inner

    def mean(self, count: int) -> SideSummary:
        prior = Prior(self._effects / count, self._covariance / count)
        noisiness = (self._noisiness / count).astype(np.float32)
        # The first feature is 1, so the first row of their mean products holds their means.
        products = self._side.gram / len(self.rows)
        explained = prior.effects.T @ (products - np.outer(*products[[0, 0]])) @ prior.effects
        rows = aligned(self.rows / count)
        return SideSummary(rows, noisiness, prior, self._side.steadiness, explained)


def turn_towards(rows: Floats, target: Floats) -> Floats:
    """The rotation of the factors that best matches `target`.

    Predictions are blind to rotation, so the chain drifts round, and plain means would blur.
    """
    turn = np.eye(rows.shape[1], dtype=np.float32)
    if target.any():
        left, _, right = np.linalg.svd((rows.T @ target)[:-2, :-2].astype(np.float64))
        turn[:-2, :-2] = left @ right
    return turn
