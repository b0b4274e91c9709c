"""How wide an 80% interval must be."""

from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np

from rateagain.data.arrays import Floats, Ints
from rateagain.data.scale import Scale
from rateagain.models.model import NORMAL_REACH

_MOST_CHECKED = 200_000
_GUESSED_RATINGS = 200
"""With this many ratings, the data and the normal distribution have an equal say."""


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
        gain = 1 + np.multiply.outer(evidence.astype(np.float32), self.variances)
        return np.asarray((self.variances / gain).sum(axis=1))


def needed_reaches(
    scale: Scale, pairs: int, value: Floats, surprises: Floats, noise: Floats, doubt: Floats
) -> Floats:
    """The margins, in standard deviations, that would hold each rating if it were left out.

    Of many `pairs` in all, only a sample is checked.
    """
    some = slice(None, None, 1 + pairs // _MOST_CHECKED)
    noise, variance = noise[some], noise[some] + doubt[some]
    left_out_errors = surprises[some] * variance / noise
    overshot = scale.is_overshot(value[some], left_out_errors)
    return np.asarray(np.abs(left_out_errors) / np.sqrt(variance) * ~overshot)


def calibrated_reach(needed: Floats) -> float:
    """The margin that holds 80% of the ratings.

    Ratings come in steps and stop at the ends of the scale, so the normal figure can be well off.
    """
    if not len(needed):
        return NORMAL_REACH
    say = len(needed) / (len(needed) + _GUESSED_RATINGS)
    return say * float(np.quantile(needed, 0.8)) + (1 - say) * NORMAL_REACH
