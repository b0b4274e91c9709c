"""Rows that lie in parts. A fit sends its work to them, so one fit serves a machine or many."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, Generic, TypeVar

import numpy as np

Part = TypeVar("Part", covariant=True)
Result = TypeVar("Result")


class Parts(ABC, Generic[Part]):
    """Work is called as `work(part, *shared, *own)`, and must be a plain function.

    Each of `own` is an array with a cell for every row, or a list with one for every part, and a
    part gets its share.
    """

    cuts: Sequence[slice]
    """The rows of each part, in order."""

    @abstractmethod
    def each(
        self, work: Callable[..., Result], *shared: Any, own: Sequence[Any] = ()
    ) -> list[Result]: ...

    @abstractmethod
    def kept(
        self, work: Callable[..., Result], *shared: Any, own: Sequence[Any] = ()
    ) -> "Parts[Result]":
        """As `each`, but the results stay where they were made."""

    def total(self, work: Callable[..., Result], *shared: Any, own: Sequence[Any] = ()) -> Result:
        """The sum of the results, which are numbers, arrays or tuples of those."""
        return reduce(added, self.each(work, *shared, own=own))

    def shares(self, own: Sequence[Any], index: int) -> list[Any]:
        return [each[index if isinstance(each, list) else self.cuts[index]] for each in own]


@dataclass(frozen=True)
class Whole(Parts[Part]):
    """All the rows, in this process."""

    part: Part
    cuts: Sequence[slice] = (slice(None),)

    def each(
        self, work: Callable[..., Result], *shared: Any, own: Sequence[Any] = ()
    ) -> list[Result]:
        return [work(self.part, *shared, *self.shares(own, 0))]

    def kept(
        self, work: Callable[..., Result], *shared: Any, own: Sequence[Any] = ()
    ) -> "Whole[Result]":
        return Whole(self.each(work, *shared, own=own)[0])


def added(one: Any, other: Any) -> Any:
    return tuple(map(added, one, other)) if isinstance(one, tuple) else one + other


def stacked(blocks: Sequence[Any]) -> Any:
    return blocks[0] if len(blocks) == 1 else np.concatenate(blocks)
