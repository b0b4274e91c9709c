"""Parts that lie on a cluster's workers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from operator import getitem
from typing import Any, cast

from rateagain.cluster.tasks import Client, Task, in_order, results, shared, submitted
from rateagain.data.blocks import blocks
from rateagain.models.parts import Part, Parts, Result


@dataclass(frozen=True)
class Remote(Parts[Part]):
    client: Client
    tasks: list[Task]
    homes: list[str]
    """The worker that keeps each part."""
    cuts: Sequence[slice] = ()

    def each(
        self, work: Callable[..., Result], *common: Any, own: Sequence[Any] = ()
    ) -> list[Result]:
        return results(self.client, self.kept(work, *common, own=own).tasks)

    def kept(
        self, work: Callable[..., Result], *common: Any, own: Sequence[Any] = ()
    ) -> "Remote[Result]":
        sent = [shared(self.client, common)] if common else []
        tasks = [
            submitted(
                self.client, _apply, part, *sent, given=(work, self.shares(own, index)), at=home
            )
            for index, (part, home) in enumerate(zip(self.tasks, self.homes, strict=True))
        ]
        return cast("Remote[Result]", replace(self, tasks=tasks))

    def on(self, index: int, work: Callable[..., Any], *given: Any) -> Task:
        """`work(part, *given)` for one part."""
        return submitted(self.client, work, self.tasks[index], given=given, at=self.homes[index])

    def in_blocks(
        self, work: Callable[[Part, slice], Result], sizes: Sequence[int]
    ) -> Iterator[tuple[int, Result]]:
        """`work(part, rows)` for each block of each part's rows in turn, with the part's index."""
        # An empty part has a block too, from which a table gets its columns.
        steps = [(index, rows) for index, size in enumerate(sizes) for rows in blocks(size or 1)]
        tasks = (self.on(index, work, rows) for index, rows in steps)
        return zip((index for index, _ in steps), in_order(self.client, tasks), strict=True)

    def shuffled(
        self: "Remote[Sequence[Any]]", join: Callable[..., Result], homes: list[str], *given: Any
    ) -> "Remote[Result]":
        """Each part has a piece for each of `homes`, where `join(*pieces, *given)` makes one."""
        tasks = [
            submitted(
                self.client,
                join,
                *(self.on(index, getitem, place) for index in range(len(self.tasks))),
                given=given,
                at=home,
            )
            for place, home in enumerate(homes)
        ]
        return Remote(self.client, tasks, homes)


def cuts_of(sizes: Iterable[int]) -> list[slice]:
    return [slice(*ends) for ends in pairwise(accumulate(sizes, initial=0))]


def _apply(part: Any, *rest: Any) -> Any:
    *common, work, own = rest
    return work(part, *(common[0] if common else ()), *own)
