"""Parts that lie on a cluster's workers."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from operator import getitem
from typing import Any, cast

from rateagain.cluster.tasks import Client, Task, results, shared, submitted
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
