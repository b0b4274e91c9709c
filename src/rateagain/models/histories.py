"""What each person has rated, with the trials of a pair folded into one measurement."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from rateagain.data.arrays import Floats, Ints, Mask
from rateagain.data.blocks import ROWS_A_BLOCK, constant
from rateagain.data.ratings import Ratings
from rateagain.kernels.compiling import kernel, step
from rateagain.kernels.threads import even_slices, streamed
from rateagain.models.ordering import FEW_KEYS, order_by, starts_of

_HALF_LIFE = 365.25 * 86_400
"""A trial a year older than a pair's latest counts half: by then taste itself has moved."""


@kernel
def _turn(
    starts: Ints, item: Ints, value: Floats, next_place: Ints, people: Ints, values: Floats
) -> None:
    for person in range(len(starts) - 1):
        for entry in range(starts[person], starts[person + 1]):
            place = next_place[item[entry]]
            people[place], values[place], next_place[item[entry]] = person, value[entry], place + 1


@step
def sum_over(history: Ints, of_items: Floats) -> float:
    total = 0.0
    for item in history:
        total += of_items[np.uint32(item)]
    return total


@kernel
def _sum_partners(starts: Ints, item: Ints, of_items: Floats, sums: Floats) -> None:
    for person in range(len(sums)):
        sums[person] = sum_over(item[starts[person] : starts[person + 1]], of_items)


@step
def _freshness(time: Floats, row: int, latest: float) -> float:
    return 0.5 ** ((latest - time[row]) / _HALF_LIFE) if len(time) and time[row] < latest else 1.0


@kernel
def _fold_trials(
    person: Ints,
    item: Ints,
    value: Floats,
    time: Floats,
    starts: Ints,
    means: Floats,
    trials: Floats,
    scatter: Floats,
    repeats: Floats,
) -> int:
    """From sorted rows to pairs, whose items move to the front. `time` may be empty."""
    first = pairs = 0
    while first < len(item):
        who, end = person[first], first + 1
        while end < len(item) and item[end] == item[first] and person[end] == who:
            end += 1
        mean, weights = value[first], 1.0
        if end > first + 1:
            latest, total, weights = -np.inf, 0.0, 0.0
            for moment in time[first:end]:
                latest = moment if moment > latest else latest
            for row in range(first, end):
                total += _freshness(time, row, latest) * value[row]
                weights += _freshness(time, row, latest)
            mean = total / weights
            for row in range(first, end):
                weight = _freshness(time, row, latest)
                scatter[who] += weight * (value[row] - mean) ** 2
                repeats[who] += weight * (1 - weight / weights)
        item[pairs], means[pairs], trials[pairs] = item[first], mean, weights
        first, pairs = end, pairs + 1
        starts[who + 1] = pairs
    for who in range(1, len(starts)):
        starts[who] = max(starts[who], starts[who - 1])
    return pairs


@dataclass(frozen=True, eq=False)
class Histories:
    """A sparse matrix with a row for each person. A row's items are distinct and ascending."""

    starts: Ints
    """Person p owns the entries from `starts[p]` to `starts[p + 1]`; int64."""
    item: Ints
    """int32."""
    value: Floats
    """The mean of the pair's trials; float32."""
    trials: Floats
    """How many trials stand behind `value`, old ones counting as less than one; float32."""
    scatter: Floats
    """For each person, the squared deviations of their trials from their pairs' means."""
    repeats: Floats
    """For each person, the degrees of freedom in `scatter`."""
    item_count: int

    @classmethod
    def of(cls, ratings: Ratings) -> Self:
        """Everyone in `ratings`, and one more user and item, with no ratings, for all newcomers."""
        shape = len(ratings.users) + 1, len(ratings.items) + 1
        if len(ratings) > ROWS_A_BLOCK:
            return cls._of_many(ratings, *shape)
        if np.count_nonzero(np.isnan(ratings.value)):
            ratings = ratings.take(ratings.rated)
        return cls.gather(ratings.user, ratings.item, ratings.value, ratings.time, *shape)

    @classmethod
    def _of_many(cls, ratings: Ratings, people: int, items: int) -> Self:
        """Some people at a time, so that no column is ever copied whole."""
        order, ends = order_by(ratings.user, people), starts_of(ratings.user, people)
        item, value = np.empty(len(order), np.int32), np.empty(len(order), np.float32)
        # Pages that are never written cost nothing, and most ratings have no repeats.
        trials: Floats = np.zeros(len(order), np.float32)
        starts, (scatter, repeats) = np.zeros(people + 1, np.int64), np.zeros((2, people))

        def gathered(some: slice) -> Histories:
            rows = order[ends[some.start] : ends[some.stop]]
            rows = rows[~np.isnan(ratings.value[rows])]
            time = None if ratings.time is None else ratings.time[rows]
            columns = ratings.user[rows] - some.start, ratings.item[rows], ratings.value[rows]
            return cls.gather(*columns, time, some.stop - some.start, items)

        runs = even_slices(ends, ROWS_A_BLOCK // 4)
        for some, part in zip(runs, streamed(gathered, runs), strict=True):
            starts[some.start : some.stop + 1] = starts[some.start] + part.starts
            entries = slice(starts[some.start], starts[some.stop])
            item[entries], value[entries] = part.item, part.value
            scatter[some], repeats[some] = part.scatter, part.repeats
            if part.repeats.any():
                trials[entries] = part.trials - 1
        used = slice(starts[-1])
        if repeats.any():
            trials = np.add(trials, 1, out=trials)[used]
        else:
            trials = constant(np.float32(1), starts[-1])
        return cls(starts, item[used], value[used], trials, scatter, repeats, items)

    @classmethod
    def gather(
        cls, person: Ints, item: Ints, value: Floats, time: Floats | None, people: int, items: int
    ) -> Self:
        """From one row for each trial, in any order."""
        if len(item) <= FEW_KEYS:
            order: Ints = np.lexsort((item, person))
        else:
            order = order_by(item, items).astype(np.intp)
            order = order.take(order_by(person.take(order), people))
        item = item.take(order).astype(np.int32, copy=False)
        times = np.empty(0) if time is None else time.take(order)
        means, trials = np.empty(len(item), np.float32), np.empty(len(item), np.float32)
        starts, scatter, repeats = (
            np.zeros(people + 1, np.int64),
            np.zeros(people),
            np.zeros(people),
        )
        rows = person.take(order), item, value.take(order), times
        used = slice(_fold_trials(*rows, starts, means, trials, scatter, repeats))
        return cls(starts, item[used], means[used], trials[used], scatter, repeats, items)

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def counts(self) -> Ints:
        """How many items each person has rated."""
        return self.starts[1:] - self.starts[:-1]

    @cached_property
    def is_empty(self) -> Mask:
        return np.asarray(self.starts[1:] == self.starts[:-1])

    @cached_property
    def item_counts(self) -> Ints:
        """How many people have rated each item."""
        return np.diff(starts_of(self.item, self.item_count))

    @property
    def person(self) -> Ints:
        """The owner of each entry."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.counts)

    def entries(self, person: int) -> slice:
        return slice(int(self.starts[person]), int(self.starts[person + 1]))

    def select(self, people: Ints, owner: Ints, entries: Ints) -> "Histories":
        """A row for each of `people`, holding the `entries` of which it is the `owner`."""
        columns = self.item[entries], self.value[entries], self.trials[entries]
        starts = starts_of(owner, len(people))
        return Histories(
            starts, *columns, self.scatter[people], self.repeats[people], self.item_count
        )

    def without_each(self, person: int, left_out: Ints) -> "Histories":
        """A copy of one person's row for each of its entries `left_out`, and last a whole one."""
        own, copies = self.entries(person), len(left_out) + 1
        count = own.stop - own.start
        entries = np.arange(own.start, own.stop)
        shorter = entries[:-1] + (entries[:-1] >= entries[left_out, None])
        entries, starts = np.concatenate([shorter.ravel(), entries]), np.arange(copies + 1)
        starts *= count - 1
        starts[-1] += 1
        columns = self.item[entries], self.value[entries], self.trials[entries]
        scatter, repeats = self.scatter[person].repeat(copies), self.repeats[person].repeat(copies)
        return Histories(starts, *columns, scatter, repeats, self.item_count)

    def run(self, people: slice) -> "Histories":
        """Some adjacent rows, without a copy of their entries."""
        starts = self.starts[people.start : people.stop + 1]
        own = slice(starts[0], starts[-1])
        columns = self.item[own], self.value[own], self.trials[own]
        return Histories(
            starts - starts[0],
            *columns,
            self.scatter[people],
            self.repeats[people],
            self.item_count,
        )

    def sums(self, of_items: Floats | Ints) -> Floats:
        """For each person, the sum of a figure over the items that they rated; float64."""
        sums = np.empty(len(self))
        _sum_partners(self.starts, self.item, of_items.astype(np.float64), sums)
        return sums

    def without_empty(self, is_rated: Mask) -> "Histories":
        """Renumbered, without the people who rated nothing and the items that nobody rated."""
        has_rated, count = self.counts > 0, int(is_rated.sum())
        numbers = np.cumsum(is_rated, dtype=np.int32) - 1
        return replace(
            self,
            starts=self.starts[np.append(has_rated, True)],
            item=self.item if is_rated[:count].all() else numbers[self.item],
            scatter=self.scatter[has_rated],
            repeats=self.repeats[has_rated],
            item_count=count,
        )

    def standardized(self, mean: float, deviation: float) -> Floats:
        return (self.value - np.float32(mean)) / np.float32(deviation)

    def transposed(self) -> "Histories":
        """The same ratings with the roles swapped: a row for each item, holding its raters."""
        starts, people = np.append(0, np.cumsum(self.item_counts)), np.empty_like(self.item)

        def turned(column: Floats) -> Floats:
            out = np.empty_like(column)
            _turn(self.starts, self.item, column, starts.copy(), people, out)
            return out

        is_once_each = (self.trials == 1).all()
        trials = self.trials if is_once_each else turned(self.trials)
        nothing = np.zeros(self.item_count)
        return Histories(starts, people, turned(self.value), trials, nothing, nothing, len(self))


@dataclass(frozen=True, eq=False)
class Matrix:
    """Some people's ratings, both ways round."""

    by_user: Histories

    @cached_property
    def by_item(self) -> Histories:
        return self.by_user.transposed()
