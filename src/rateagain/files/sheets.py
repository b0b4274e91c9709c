"""Sheets of questions, as `ask` writes them and people fill them in."""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from rateagain.data.arrays import Ints
from rateagain.data.ratings import AT_RANDOM, TARGETED, UNMARKED
from rateagain.errors import InputError
from rateagain.files.column_names import plain_name, role_of
from rateagain.files.numbers import is_blank
from rateagain.files.table import Row, Table

_LONGEST_HEADER = 1000
_TELLING = {"user", "item", "question", "trial"}
OWN_COLUMNS = _TELLING | {"label", "kind", "value", "why", "atrandom", "rating"}

_UNSPLIT_HEADER = r"^\W?user\W+item\W.*question"
_UNSPLIT_ROW = r",.*,|;.*;|\t.*\t|\|.*\||::.*::"
_OTHER_SEPARATOR = (
    "a sheet of questions starts here, with another separator than the rows above. "
    "Give it as a file of its own, after the ratings."
)

# A spreadsheet saves true and false in its own language.
_TRUE = "true t yes y 1 1.0 wahr vrai verdadero verdadeiro vero waar"
_FALSE = "false f no n 0 0.0 falsch faux falso onwaar"
_MARKS = dict.fromkeys(_TRUE.split(), AT_RANDOM) | dict.fromkeys(_FALSE.split(), TARGETED)


def heads_questions(header: Row | None) -> bool:
    return {plain_name(name or "") for name in header or ()} >= _TELLING


def starts_as_sheet(data: bytes) -> bool:
    """`heads_questions` for text whose separator is not yet known."""
    first_line = data[:_LONGEST_HEADER].partition(b"\n")[0]
    return heads_questions(re.findall(r"\w+", first_line.decode("ascii", "ignore")))


def split_at_sheets(grid: Table) -> list[Table]:
    """A grid of text in pieces: a sheet appended to a file brings a header of its own."""
    if grid.width and grid.column(grid.width - 1).has_nulls():
        unsplit = grid.column(0).str.contains(_UNSPLIT_HEADER).arg_true()
        if len(unsplit) and unsplit[0]:
            raise grid.error(unsplit[0], _OTHER_SEPARATOR)
    if grid.width <= len(_TELLING):
        return [grid]
    # A byte-order mark stays in place when files are joined.
    maybe = grid.column(0).is_in(["user", "\ufeffuser"]).arg_true()
    starts = [row for row in maybe if heads_questions(grid.cells.row(row))]
    if not starts or not _holds_data(grid, starts[0]):
        if starts and grid.column(0).head(starts[0]).str.contains(_UNSPLIT_ROW).sum() > 1:
            raise grid.error(starts[0], _OTHER_SEPARATOR)
        starts = starts[1:]
    if not starts:
        return [grid]
    edges = zip([0, *starts], [*starts, len(grid)], strict=True)
    return [
        replace(grid.take(np.arange(start, end)), notes=[] if start else grid.notes)
        for start, end in edges
    ]


def _holds_data(grid: Table, rows: int) -> bool:
    """Whether the first rows are more than a title."""
    filled = grid.cells.head(rows).select(pl.sum_horizontal(pl.all().is_not_null()))
    return bool((filled.to_series() >= 3).any())


def require_answers(table: Table, rating_at: int) -> None:
    """A sheet's `value` is the worth of a question, though elsewhere that names the rating."""
    header = table.header or ()
    names = [plain_name(name) for name in header]
    has_rating = "rating" in map(role_of, set(names) - {"value"})
    if heads_questions(header) and "label" in names and names[rating_at] == "value":
        cure = "Leave out --rating-column" if has_rating else "Put them in a column named rating"
        raise InputError(
            f"{table.name}: {table.title(rating_at)} of a sheet of questions holds no answers. "
            f"{cure}."
        )


def marks_in(table: Table, position: int) -> Ints:
    """The column `at_random`, as `Ratings` holds it."""
    cells = table.column(position)
    if cells.dtype.is_nested() or cells.dtype == pl.Binary:
        raise InputError(f"{table.name}: {table.title(position)} is not true or false. Rename it.")
    words = cells.cast(pl.String).str.to_lowercase()
    marks = words.replace_strict(_MARKS, default=UNMARKED, return_dtype=pl.Int8)
    table.refuse(
        (marks == UNMARKED) & ~is_blank(words),
        position,
        "{cell} is neither true nor false. Correct it, or leave it empty.",
    )
    return marks.to_numpy()
