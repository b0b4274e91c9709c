"""Where rows came from, so that every error and note can name a file and a line."""

import logging
import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from rateagain.data.arrays import Ints, Mask
from rateagain.errors import InputError
from rateagain.progress import log
from rateagain.words import counted


class Note(NamedTuple):
    """Something that was skipped, merged or assumed."""

    name: str
    message: str
    level: int = logging.WARNING
    rows: int = 0
    """How many rows it is about, if it is about rows. They replace `{rows}` in the message."""
    noun: str = "row"
    place: str = ""
    """Of the first of them."""
    is_told: bool = True
    """Whether it has been logged."""

    def __str__(self) -> str:
        text = self.message
        if self.rows:
            text = text.replace("{rows}", counted(self.rows, self.noun))
            text += f" ({'first at ' * (self.rows > 1)}{self.place})."
        return f"{self.name}: {text}" if self.name else text


def told(notes: Iterable[Note]) -> tuple[str, ...]:
    """The notes as text. Those that waited are logged, once for all the pieces of an input."""
    merged: dict[Note, Note] = {}
    for note in dict.fromkeys(notes):
        kind = note if note.is_told else note._replace(rows=0, place="")
        first = merged.get(kind)
        merged[kind] = note if first is None else first._replace(rows=first.rows + note.rows)
    for note in merged.values():
        if not note.is_told:
            log.log(note.level, "%s", note)
    return tuple(map(str, merged.values()))


def rows_where(mask: pl.Series | Mask) -> Ints:
    """A null counts as false."""
    if not mask.any():
        return np.zeros(0, np.int64)
    return mask.arg_true().to_numpy() if isinstance(mask, pl.Series) else np.flatnonzero(mask)


@dataclass(frozen=True, eq=False, kw_only=True)
class Origin:
    name: str
    lines: pl.Series | range
    """Where each row starts in the source, from 1."""
    unit: str = "line"
    """What `lines` counts: lines, rows or records."""
    notes: list[Note] = field(default_factory=list)
    """Shared with the tables derived from this one."""
    piece_of: str | None = None
    """The file or folder that these rows are a piece of. Their notes then wait for `told`."""

    def __len__(self) -> int:
        return len(self.lines)

    def bare(self) -> "Origin":
        """A copy with no cells, and with notes of its own."""
        lines = self.lines
        if isinstance(lines, pl.Series) and len(lines) and lines[-1] - lines[0] + 1 == len(lines):
            numbers = lines.to_numpy()
            if (numbers[1:] > numbers[:-1]).all():
                lines = range(lines[0], lines[-1] + 1)
        return Origin(
            name=self.name, lines=lines, unit=self.unit, notes=[*self.notes], piece_of=self.piece_of
        )

    def take(self, rows: Ints) -> Self:
        if isinstance(self.lines, range):
            return replace(self, lines=pl.Series(rows.astype(np.int64) + self.lines.start))
        return replace(self, lines=self.lines.gather(rows))

    def error(self, row: int, message: str) -> InputError:
        return InputError(f"{self.name}, {self.unit} {self.lines[row]}: {message}")

    def note(self, message: str, level: int = logging.WARNING) -> None:
        self._keep(Note(self.name, message, level))

    def note_rows(
        self, rows: pl.Series | Mask, message: str, noun: str = "row", level: int = logging.WARNING
    ) -> None:
        """Note something about `rows`, if any. `{rows}` in the message is their count."""
        if len(found := rows_where(rows)):
            place = f"{self.unit} {self.lines[int(found[0])]}"
            if self.piece_of not in (None, self.name):
                place = f"{os.path.relpath(self.name, self.piece_of)}, {place}"
            self._keep(Note(self.name, message, level, len(found), noun, place))

    def _keep(self, note: Note) -> None:
        if self.piece_of is None:
            log.log(note.level, "%s", note)
        else:
            note = note._replace(name=self.piece_of, is_told=False)
        self.notes.append(note)
