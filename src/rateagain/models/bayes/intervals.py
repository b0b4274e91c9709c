"""How wide an 80% interval must be."""

from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np

from rateagain.data.arrays import Floats, Ints
from rateagain.data.scale import Scale
from rateagain.kernels.compiling import kernel, step
from rateagain.models.model import NORMAL_REACH

_MOST_CHECKED = 200_000
_MOST_LEVERAGE = 0.5
"""Doubt is that of a typical pair, so beyond this it says little of one rating's pull."""
_GUESSED_RATINGS = 200
"""With this many ratings, the data and the normal distribution have an equal say."""


@step
def doubt_left(variances: Floats, evidence: float) -> np.float32:
    doubt = np.float32(0)
    for variance in variances:
        doubt += variance / (np.float32(1) + np.float32(evidence) * variance)
    return doubt


@kernel
def _into_doubts(variances: Floats, evidence: Floats) -> None:
    for row in range(len(evidence)):
        evidence[row] = doubt_left(variances, evidence[row])


@dataclass(frozen=True, eq=False)
class Doubt:
    """The variance of a typical prediction that comes from not knowing one row exactly."""

    variances: Annotated[Floats, "float32: width-1"]
    """With no ratings, along each independent direction."""

    @classmethod
    def of(cls, prior_covariance: Floats, other_rows: Floats, other_counts: Ints) -> Self:
        others = other_rows[:, :-1].astype(np.float64)
        others[:, -1] = 1
        weights = other_counts + 1e-9
        squares = (others.T * (weights / weights.sum())) @ others
        root = np.linalg.cholesky(prior_covariance)
        return cls(np.maximum(np.linalg.eigvalsh(root.T @ squares @ root), 0).astype(np.float32))

    def __call__(self, evidence: Floats) -> Floats:
        """For rows whose ratings' precisions add up to `evidence`."""
        doubts = evidence.astype(np.float32)
        _into_doubts(self.variances, doubts)
        return doubts


def checked_among(pairs: int) -> slice:
    """Of many `pairs` in all, only a sample is checked."""
    return slice(None, None, 1 + pairs // _MOST_CHECKED)


def needed_reaches(
    scale: Scale,
    deviation: float,
    value: Floats,
    surprises: Floats,
    noise: Floats,
    doubt: Floats,
    worth: Floats,
) -> Floats:
    """The margins, in standard deviations, that would hold one trial of each pair if left out.

    `noise` is that of one trial, and `value` the mean of trials that have this `worth`.
    """
    # The doubt was lowered by the very rating that is to be left out.
    doubt = doubt / (1 - np.minimum(doubt / noise, _MOST_LEVERAGE))
    errors = surprises * (1 + doubt * worth / noise)
    # A mean strays less than one trial does, and is less often at an end of the scale.
    averaged_away = np.sqrt(noise * np.maximum(1 - 1 / worth, 0)) * deviation
    shocks = np.random.default_rng(0).standard_normal(len(value), np.float32)
    trial = np.clip(value + shocks * averaged_away, scale.low, scale.high)
    errors += (trial - value) / deviation
    return np.asarray(np.abs(errors) / np.sqrt(noise + doubt) * ~scale.is_overshot(trial, errors))


def calibrated_reach(needed: Floats) -> float:
    """The margin that holds 80% of the ratings.

    Ratings come in steps and stop at the ends of the scale, so the normal figure can be well off.
    """
    if not len(needed):
        return NORMAL_REACH
    say = len(needed) / (len(needed) + _GUESSED_RATINGS)
    return say * float(np.quantile(needed, 0.8)) + (1 - say) * NORMAL_REACH
