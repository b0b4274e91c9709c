"""Cells that remember where they came from, so that every message can name a line."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeAlias

import polars as pl

from rateagain.data.arrays import Ints, Mask
from rateagain.data.glances import is_plainly_tidy
from rateagain.files.origin import Origin, rows_where
from rateagain.words import counted

Row: TypeAlias = Sequence[str | None]
HeaderTest: TypeAlias = Callable[[Row], bool]

_LONGEST_QUOTE = 60
_NUMBER = re.compile(r"\s*[+-]?\d+([.,]\d+)?\s*")


def quoted(cell: object) -> str:
    """A cell as a message shows it: short, and with no control characters."""
    text = "" if cell is None else str(cell)
    return repr(text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "...")


def is_number(cell: str | None) -> bool:
    return _NUMBER.fullmatch(cell or "") is not None


@dataclass(frozen=True, eq=False, kw_only=True)
class Table(Origin):
    """Columns are known by position, from 0. An empty cell is null."""

    cells: pl.DataFrame
    lines: pl.Series
    header: tuple[str, ...] | None = None
    is_sheet: bool = False
    """Whether the source is text or a workbook, where a header is a row like any other."""
    titles_in: int | None = None
    """If the last column was gathered from many: the column that says from which."""

    @classmethod
    def of_columns(
        cls, name: str, columns: Sequence[pl.Series], header: Sequence[str] | None, unit: str
    ) -> Self:
        cells = pl.DataFrame([column.alias(str(at)) for at, column in enumerate(columns)])
        lines = pl.int_range(1, cells.height + 1, dtype=pl.UInt32, eager=True)
        titles = None if header is None else tuple(header)
        return cls(name=name, cells=cells, lines=lines, header=titles, unit=unit)

    @classmethod
    def without_rows(cls, name: str, width: int) -> Self:
        return cls.of_columns(name, [pl.Series(dtype=pl.String)] * width, None, "row")

    def __len__(self) -> int:
        return self.cells.height

    @property
    def width(self) -> int:
        return self.cells.width

    def column(self, position: int) -> pl.Series:
        return self.cells.to_series(position)

    def title(self, position: int) -> str:
        """A column as a message names it."""
        name = self.header[position] if self.header else ""
        return f"column {quoted(name) if name else position + 1}"

    def trimmed(self) -> Self:
        """The table without padding around its text cells."""
        texts = (column for column in self.cells.get_columns() if column.dtype == pl.String)
        if not (names := [text.name for text in texts if not is_plainly_tidy(text)]):
            return self
        cells = self.cells.with_columns(pl.col(names).str.strip_chars())
        if names := [name for name in names if (cells[name] == "").any()]:
            cells = cells.with_columns(pl.when(pl.col(names) != "").then(pl.col(names)))
        return replace(self, cells=cells)

    def keep(self, rows: pl.Series | Mask) -> Self:
        if rows.all():
            return self
        mask = pl.Series(rows)
        return replace(self, cells=self.cells.filter(mask), lines=self.lines.filter(mask))

    def take(self, rows: Ints) -> Self:
        return replace(self, cells=self.cells[rows], lines=self.lines.gather(rows))

    def from_row(self, row: int) -> Self:
        return replace(self, cells=self.cells.slice(row), lines=self.lines.slice(row))

    def skip(self, rows: pl.Series | Mask, what: str) -> Self:
        """The table without `rows`, and a note that says so."""
        self.note_rows(rows, f"skipped {{rows}} {what}")
        return self.keep(~rows)

    def refuse(self, rows: pl.Series | Mask, column: int, message: str) -> None:
        """Raise for the first of `rows`, if any. `{cell}` in the message is its cell."""
        if len(found := rows_where(rows)):
            first, title = int(found[0]), self.title(column)
            if self.titles_in is not None and column == self.width - 1:
                title = f"column {quoted(self.column(self.titles_in)[first])}"
            cell = f"{quoted(self.column(column)[first])} in {title}"
            more = f" {counted(len(found), 'row')} have this problem." if len(found) > 1 else ""
            raise self.error(first, message.replace("{cell}", cell) + more)
