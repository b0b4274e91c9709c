"""What a report is made of. All text is plain: each rendering escapes it in its own way."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple, TypeAlias, TypeVar


class Estimate(NamedTuple):
    """A figure with its 95% interval. NaN means undefined."""

    value: float
    low: float
    high: float

    @property
    def sign(self) -> int:
        """1 or -1 if the whole interval lies on that side of zero, else 0."""
        return int(self.low > 0) - int(self.high < 0)


Cell: TypeAlias = str | float | Estimate | None
Form: TypeAlias = Literal["text", "count", "number", "share", "gain"]
"""A `share` and a `gain` are stored as fractions and shown in percent, a gain with its sign."""


class Column(NamedTuple):
    key: str
    """Its name in JSON."""
    title: str
    form: Form = "text"
    group: str = ""
    """A heading over adjacent columns."""


@dataclass(frozen=True)
class Table:
    key: str
    title: str
    columns: list[Column]
    rows: list[list[Cell]]
    caption: str = ""
    in_summary: bool = False
    """Whether a terminal or a notebook shows it."""

    @property
    def groups(self) -> list[tuple[str, int]]:
        """Each heading over the columns, and how many it spans."""
        runs = groupby(column.group for column in self.columns)
        return [(group, len(list(own))) for group, own in runs]


@dataclass(frozen=True)
class Series:
    name: str
    points: Sequence[tuple[float | str, float | Estimate]]
    colour: int = 0
    """A place in the palette, so that one thing can keep its colour from chart to chart."""
    is_dashed: bool = False
    """A secondary line, drawn without its interval."""


class Panel(NamedTuple):
    title: str
    series: list[Series]


@dataclass(frozen=True)
class Chart:
    """Panels on common axes. `lines` run over numbers; `bars` and `dots` compare named things."""

    key: str
    title: str
    kind: Literal["lines", "bars", "dots"]
    x: Column
    y: Column
    panels: list[Panel]
    caption: str = ""
    includes_zero: bool = True
    """Only `lines` can do without: a bar or a dot is read by its distance from zero."""


class Note(NamedTuple):
    """A caveat that every rendering shows, the terminal summary too."""

    text: str


Block: TypeAlias = str | Note | Table | Chart
_Kind = TypeVar("_Kind", bound=Block)


class Section(NamedTuple):
    key: str
    title: str
    blocks: list[Block]


def notes_in(sections: list[Section]) -> list[str]:
    return [note.text for note in blocks_in(sections, Note)]


def summary_tables(sections: list[Section]) -> list[Table]:
    return [table for table in blocks_in(sections, Table) if table.in_summary]


def blocks_in(sections: list[Section], kind: type[_Kind]) -> list[_Kind]:
    return [block for section in sections for block in section.blocks if isinstance(block, kind)]


class Finding(NamedTuple):
    claim: str
    evidence: str
