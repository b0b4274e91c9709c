"""How well people agree with themselves, without the tables that name them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rateagain.data.ratings import TARGETED, Ratings
from rateagain.noise.basis import LEAST_REPEATS, basis_of
from rateagain.noise.measures import measure
from rateagain.noise.pairs import Pairs

MOST_REPEATS = 50_000
"""The latest that are read. So many pin the barrier down to about a hundredth of itself."""


@dataclass(frozen=True)
class Steadiness:
    """The figures are None until there are `LEAST_REPEATS` repeats."""

    repeats: int
    """How many the figures rest on."""
    targeted: int = 0
    """How many of those were picked for looking wrong, which overstates the noise."""
    left_out: int = 0
    """Targeted ones that were not needed."""
    barrier: float | None = None
    low: float | None = None
    high: float | None = None
    changed: float | None = None
    """The share of repeats that differ from the rating before."""

    @classmethod
    def of(cls, ratings: Ratings) -> Self:
        if not len(ratings):
            return cls(0)
        pairs = Pairs.of(ratings)
        if pairs.repeats < LEAST_REPEATS:
            return cls(pairs.repeats)
        fair, noise = basis_of(pairs).pairs, measure(ratings)
        earlier, later = fair.successive()
        marks = fair.ratings.at_random
        return cls(
            fair.repeats,
            targeted=0 if marks is None else int(np.count_nonzero(marks == TARGETED)),
            left_out=pairs.repeats - fair.repeats,
            barrier=noise.barrier,
            low=noise.barrier_low,
            high=noise.barrier_high,
            changed=float(np.mean(earlier != later)),
        )

    @property
    def is_sample(self) -> bool:
        return self.repeats + self.left_out >= MOST_REPEATS
