"""What each person has rated, with the trials of a pair folded into one measurement."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from rateagain.data.arrays import Floats, Ints, Mask, sums_by
from rateagain.data.blocks import ROWS_A_BLOCK, constant
from rateagain.data.ratings import Ratings
from rateagain.kernels.compiling import kernel
from rateagain.kernels.threads import even_slices, streamed

_HALF_LIFE = 365.25 * 86_400
"""A trial a year older than a pair's latest counts half: by then taste itself has moved."""
_FEW_KEYS = 256
"""These are sorted sooner than the groups are counted."""


@kernel
def _count(keys: Ints, counts: Ints) -> None:
    for key in keys:
        counts[key] += 1


@kernel
def _turn(
    starts: Ints, item: Ints, value: Floats, next_place: Ints, people: Ints, values: Floats
) -> None:
    for person in range(len(starts) - 1):
        for entry in range(starts[person], starts[person + 1]):
            place = next_place[item[entry]]
            people[place], values[place], next_place[item[entry]] = person, value[entry], place + 1


@kernel
def _sum_partners(starts: Ints, item: Ints, of_items: Floats, sums: Floats) -> None:
    for person in range(len(sums)):
        total = 0.0
        for partner in item[starts[person] : starts[person + 1]]:
            total += of_items[np.uint32(partner)]
        sums[person] = total


@kernel
def _place(keys: Ints, next_place: Ints, order: Ints) -> None:
    for row in range(len(keys)):
        order[next_place[keys[row]]] = row
        next_place[keys[row]] += 1


def starts_of(keys: Ints, groups: int) -> Ints:
    """Where each group starts among rows sorted by key, and where the last one ends."""
    starts = np.zeros(groups + 1, np.int64)
    # Not `bincount`, which first copies the keys at twice their size.
    _count(np.require(keys, np.int32, ["C", "W"]), starts[1:])
    return np.cumsum(starts, out=starts)


def entries_of(starts: Ints, rows: Ints) -> Ints:
    """The places of the entries of some rows, row by row."""
    counts = starts[rows + 1] - starts[rows]
    shifts = starts[rows] - (np.cumsum(counts) - counts)
    return np.asarray(np.arange(counts.sum()) + np.repeat(shifts, counts))


def order_by(keys: Ints, groups: int) -> Ints:
    """A stable argsort, in linear time, of keys below `groups`."""
    if len(keys) <= _FEW_KEYS:
        return keys.argsort(kind="stable").astype(np.int32)
    order = np.empty(len(keys), np.int32)
    _place(np.require(keys, np.int32, ["C", "W"]), starts_of(keys, groups), order)
    return order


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
        if not (rated := ratings.rated).all():
            ratings = ratings.take(rated)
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
        order = order_by(item, items)
        order = order[order_by(person[order], people)]
        person, item, value = person[order], item[order], value[order]
        is_first = np.ones(len(item), np.bool_)
        is_first[1:] = (item[1:] != item[:-1]) | (person[1:] != person[:-1])
        if is_first.all():
            trials: Floats = np.ones(len(item), np.float32)
            scatter: Floats = np.zeros(people)
            repeats = scatter
        else:
            weight = _freshness(None if time is None else time[order], is_first)
            pair = np.cumsum(is_first) - 1
            trials = sums_by(pair, weight)
            mean = sums_by(pair, weight * value) / trials
            scatter = sums_by(person, weight * (value - mean[pair]) ** 2, people)
            repeats = sums_by(person, weight * (1 - weight / trials[pair]), people)
            person, item, value = person[is_first], item[is_first], mean
        return cls(
            starts=starts_of(person, people),
            item=item.astype(np.int32, copy=False),
            value=value.astype(np.float32),
            trials=trials.astype(np.float32, copy=False),
            scatter=scatter,
            repeats=repeats,
            item_count=items,
        )

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def counts(self) -> Ints:
        """How many items each person has rated."""
        return np.diff(self.starts)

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


def _freshness(time: Floats | None, is_first: Mask) -> Floats:
    if time is None:
        return np.ones(len(is_first))
    latest = np.fmax.reduceat(time, np.flatnonzero(is_first))
    age = np.nan_to_num(latest[np.cumsum(is_first) - 1] - time)
    return np.asarray(0.5 ** (age / _HALF_LIFE))
