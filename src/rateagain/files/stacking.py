"""The answers of several tables, one under another. Each is let go as soon as it is added."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rateagain.data.arrays import Ints
from rateagain.data.blocks import Growing, blocks
from rateagain.data.ratings import UNMARKED
from rateagain.data.scale import Scale
from rateagain.data.trials import NO_TRIAL
from rateagain.data.vocabulary import RawIds, Vocabulary
from rateagain.files.answers import Answers
from rateagain.files.origin import Origin

_MISSING: dict[str, np.generic] = {
    "value": np.float64(np.nan),
    "time": np.float64(np.nan),
    "trial": np.int32(NO_TRIAL),
    "at_random": np.int8(UNMARKED),
    "kind": np.int8(0),
}


class Span(NamedTuple):
    """The rows of a stack that one table gave."""

    origin: Origin
    rows: slice
    has_time: bool
    scale: Scale | None


@dataclass(frozen=True, eq=False)
class Stack:
    spans: list[Span]
    users: Vocabulary
    items: Vocabulary
    columns: dict[str, NDArray[Any]]
    """By their names in `Answers`, without those that no table has."""

    @property
    def filled(self) -> list[Span]:
        return [span for span in self.spans if len(span.origin)] or self.spans[:1]


def stacked(parts: Iterable[Answers]) -> Stack:
    spans: list[Span] = []
    filled = _noting_spans(parts, spans)
    first = list(islice(filled, 2))
    if len(first) == 1 and not isinstance(first[0].items, RawIds):
        (only,) = first
        return Stack(spans, only.users, only.items, _columns_of(only))
    users, items = _Ids(), _Ids()
    growing = {"value": Growing(np.float64)}
    for part in chain((first.pop(0) for _ in range(len(first))), filled):
        before, own = len(growing["value"]), _columns_of(part)
        users.add(part.users, part.user)
        items.add(part.items, part.item)
        for name, missing in _MISSING.items():
            if name in own and name not in growing:
                growing[name] = Growing(type(missing))
                growing[name].add(np.full(before, missing))
            if name in growing:
                growing[name].add(own[name] if name in own else np.full(len(part), missing))
    (all_users, user), (all_items, item) = users.finish(), items.finish()
    columns = {name: column.finish() for name, column in growing.items()}
    return Stack(spans, all_users, all_items, {"user": user, "item": item, **columns})


def _noting_spans(parts: Iterable[Answers], spans: list[Span]) -> Iterator[Answers]:
    """The parts that have rows. The others may still have notes."""
    end = 0
    for part in parts:
        rows = slice(end, end := end + len(part))
        spans.append(Span(part.origin.bare(), rows, part.time is not None, part.scale))
        if len(part):
            yield part


def _columns_of(part: Answers) -> dict[str, NDArray[Any]]:
    named = {name: getattr(part, name) for name in ("user", "item", *_MISSING)}
    return {name: column for name, column in named.items() if column is not None}


class _Ids:
    """A column of ids, numbered as they come, and renumbered in their order at the end."""

    def __init__(self) -> None:
        # Polars keeps the codes of a categorical type for as long as a column has that type.
        self._seen = pl.Series(dtype=pl.Categorical(pl.Categories.random()))
        self._codes = Growing(np.int32)
        self._count = 0

    def add(self, own: Vocabulary, numbers: Ints) -> None:
        codes = own.ids.cast(self._seen.dtype).to_physical().to_numpy().astype(np.int32)
        self._count = max(self._count, int(codes.max(initial=-1)) + 1)
        self._codes.add(codes.take(numbers))

    def finish(self) -> tuple[Vocabulary, Ints]:
        seen = pl.int_range(self._count, dtype=pl.UInt32, eager=True).cat.to(self._seen.dtype)
        vocabulary, numbers = Vocabulary.encode(seen.cast(pl.String))
        column = self._codes.finish()
        for block in blocks(len(column)):
            column[block] = numbers.take(column[block])
        return vocabulary, column
