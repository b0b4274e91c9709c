"""Long lists, a page at a time."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple, TypeVar

from fastapi import HTTPException, Query

PageNumber = Annotated[int, Query(ge=1, le=10**6)]
_Entry = TypeVar("_Entry")


class Paging(NamedTuple):
    number: int
    size: int = 30
    """It fills the last row of a grid that is two, three, five or six wide."""

    @property
    def window(self) -> dict[str, int]:
        return {"offset": (self.number - 1) * self.size, "limit": self.size}

    def cut(self, entries: Sequence[_Entry]) -> Sequence[_Entry]:
        return entries[self.window["offset"] :][: self.size]

    def out_of(self, total: int) -> tuple[int, int]:
        """This page's number and the last one's."""
        last = max(-(-total // self.size), 1)
        if self.number > last:
            raise HTTPException(404, "The list is not that long.")
        return self.number, last
