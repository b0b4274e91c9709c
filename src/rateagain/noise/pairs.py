"""The trials of each (user, item), side by side."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from rateagain.data.arrays import Floats, Ints, sums_by
from rateagain.data.ratings import Ratings
from rateagain.data.sorting import Sorted


@dataclass(frozen=True, eq=False)
class Pairs:
    """Pairs are ordered by user and item, and a pair's rows by trial."""

    ratings: Ratings
    rows: Ints
    starts: Ints
    """Pair p owns `rows[starts[p] : starts[p + 1]]`."""
    user: Ints
    item: Ints
    """One for each pair, as is `user`."""

    @classmethod
    def of(cls, ratings: Ratings, with_unknown: bool = False) -> Self:
        keys, kept = [ratings.user, ratings.item, ratings.trial], None
        if not (with_unknown or (rated := ratings.rated).all()):
            kept = np.flatnonzero(rated)
            keys = [key[kept] for key in keys]
        order = Sorted(*keys)
        is_start = np.ones(len(order.rows) + 1, np.bool_)
        is_start[1:-1] = ~order.ties(2)
        starts = np.flatnonzero(is_start)
        rows = order.rows if kept is None else kept[order.rows]
        return cls(ratings, rows, starts, *order.keys_at(starts[:-1], 2))

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def repeats(self) -> int:
        """How many answers are not the first of their pair."""
        return len(self.rows) - len(self)

    @cached_property
    def counts(self) -> Ints:
        return np.diff(self.starts)

    @cached_property
    def repeated(self) -> Ints:
        """The pairs with more than one row."""
        return np.flatnonzero(self.counts > 1)

    @cached_property
    def values(self) -> Floats:
        """One for each of `rows`."""
        return self.ratings.value.take(self.rows)

    @cached_property
    def owner(self) -> Ints:
        """The pair of each of `rows`."""
        return np.repeat(np.arange(len(self)), self.counts)

    @cached_property
    def latest(self) -> Ints:
        """Each pair's last row."""
        return self.rows[self.starts[1:] - 1]

    @cached_property
    def means(self) -> Floats:
        # Measured from the first trial, so that equal ratings give exactly that rating.
        first = self.values[self.starts[:-1]]
        return first + sums_by(self.owner, self.values - first[self.owner]) / self.counts

    @cached_property
    def scatter(self) -> Floats:
        """Each pair's sum of squared deviations from its mean."""
        return sums_by(self.owner, (self.values - self.means[self.owner]) ** 2)

    def successive(self) -> tuple[Floats, Floats]:
        """Every answer that has a next one in its pair, and that next one."""
        has_next = np.flatnonzero(self.owner[1:] == self.owner[:-1])
        return self.values[has_next], self.values[has_next + 1]
