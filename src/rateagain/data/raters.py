"""Made-up raters, whose noise is known.

    taste(u, i) = bias(u) + bias(i) + p(u) . q(i) + quirk(u, i)
    answer = taste + noise * unsteadiness(u) * normal; now and then a slip, or "unknown"

Tastes have a variance of 1, which is stretched to the scale.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rateagain.data.arrays import Floats, Ints
from rateagain.data.scale import Scale
from rateagain.data.sorting import places_in_runs
from rateagain.progress import tracked

_RANK = 4
_USER_BIAS, _ITEM_BIAS, _FACTORS, _QUIRK = np.sqrt([0.15, 0.25, 0.35, 0.25])
_UNSTEADINESS = 0.4
"""The standard deviation of its logarithm, among users."""
_BLOCK_PAIRS = 500_000


class Skew(NamedTuple):
    activity: float = 0.9
    """The standard deviation of the logarithm of a user's number of ratings."""
    head: float = 0.01
    """Popularity falls as 1 / (rank + this share of the items)."""


USUAL_SKEW = Skew()
NETFLIX_SKEW = Skew(1.25, 0.004)
"""As in the Netflix Prize: the median user gives under half the mean number of ratings, and
about half of all users rate the most popular item."""


class World:
    """Users and items with their tastes, and how many items each user comes across."""

    def __init__(
        self,
        users: int,
        items: int,
        pairs: int,
        random: np.random.Generator,
        skew: Skew = USUAL_SKEW,
    ) -> None:
        self._random, self._head = random, skew.head
        self._user_rows, self._item_rows = (
            _standardized(random.standard_normal((count, _RANK + 1), np.float32))
            for count in (users, items)
        )
        self._by_popularity = random.permutation(items).astype(np.int32)
        self.unsteadiness = random.lognormal(-(_UNSTEADINESS**2), _UNSTEADINESS, users)
        self.counts = _shared_out(pairs, random.lognormal(0, skew.activity, users), items)

    def blocks(self) -> Iterator[tuple[Ints, Ints, Floats]]:
        """User, item and taste for every pair, some users at a time."""
        ends = np.cumsum(self.counts)
        cuts = np.unique(np.searchsorted(ends, np.arange(0, ends[-1], _BLOCK_PAIRS), "right"))
        for first, stop in tracked(list(pairwise([*cuts, len(ends)])), "Simulating"):
            counts = self.counts[first:stop]
            user = np.repeat(np.arange(first, stop, dtype=np.int32), counts)
            item = self._items(user, counts)
            own, its = self._user_rows[user], self._item_rows[item]
            taste = _USER_BIAS * own[:, 0] + _ITEM_BIAS * its[:, 0]
            taste += _FACTORS / _RANK**0.5 * np.einsum("ij,ij->i", own[:, 1:], its[:, 1:])
            yield user, item, taste + self._random.normal(0, _QUIRK, len(user))

    def _items(self, user: Ints, counts: Ints) -> Ints:
        """Distinct items for each user, popular ones more often, with no users-by-items array."""
        items, place, count = len(self._item_rows), places_in_runs(counts), self.counts[user]
        quantile = (place + self._random.random(len(user))) / count
        rank = (self._head * items * ((1 + 1 / self._head) ** quantile - 1)).astype(np.int64)
        # A user's ranks ascend. One that is taken moves on to the next that is free.
        apart = user.astype(np.int64) * items
        skipped = np.maximum.accumulate((rank - place).clip(0, items - count) + apart) - apart
        return np.asarray(self._by_popularity[place + skipped])


def _standardized(rows: Floats) -> Floats:
    """So that a small world has the intended mean and spread too."""
    return rows if len(rows) < 10 else (rows - rows.mean(axis=0)) / rows.std(axis=0)


def _shared_out(total: int, weights: Floats, most: int) -> Ints:
    """Whole numbers up to `most` that add up to `total`: one each, and the rest by weight."""
    counts = np.full(len(weights), int(total >= len(weights)))
    while left := total - int(counts.sum()):
        running = np.cumsum(weights * (counts < most))
        extra = np.diff(np.round(running / running[-1] * left).astype(np.int64), prepend=0)
        counts = np.minimum(counts + extra, most)
    return counts


def answers_at(position: Floats, slips: float, scale: Scale, random: np.random.Generator) -> Floats:
    """Ratings for positions along the scale, which runs from 0 to 1."""
    slipped = np.flatnonzero(random.random(position.shape) < slips)
    position = position.clip(0, 1)
    position.flat[slipped] = random.random(len(slipped))
    offset = position * scale.span
    if scale.step is not None:
        offset = np.round(offset / scale.step) * scale.step
    return np.round(scale.low + offset, 10) + 0.0
