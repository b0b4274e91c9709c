"""Finding the table on a sheet, among titles, comments, and empty rows and columns."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from rateagain.files import limits
from rateagain.files.numbers import as_numbers
from rateagain.files.table import HeaderTest, Row, Table, is_number

_MOST_TITLES = 3
_ROUNDING = 0.051
_REMARK = re.compile(
    r"[*©]|(sources?|notes?|nb|quelle|bron|fuente|fonte) ?:|copyright\b"
    r"|(as of|last updated|(exported|generated|printed|updated) (on|by|from|at|\d+))\b",
    re.IGNORECASE,
)
_SUMS = ("total", "totals", "grand total", "sum", "summe", "gesamt", "totaal", "totale")
_MEANS = ("average", "avg", "mean", "mittelwert", "moyenne", "media", "gemiddelde")


def without_empty_rows(table: Table) -> Table:
    if not table.width or not table.column(0).has_nulls():
        return table
    return table.keep(table.cells.select(pl.any_horizontal(pl.all().is_not_null())).to_series())


def find_body(sheet: Table, is_header: HeaderTest) -> Table:
    """The data rows of a sheet of text cells, with its header if `is_header` knows one."""
    table = without_empty_rows(replace(sheet, is_sheet=True))
    if not len(table):
        return table
    head = table.cells.head(limits.HEAD_ROWS).rows()
    header_row = _header_row(head, is_header)
    if header_row is None:  # Only an empty line tells a title from an id, or details from data.
        gaps = (table.lines.head(_MOST_TITLES + 1).diff() > 1).arg_true()
        header_row = next((row for row in gaps if _is_set_apart(head, row, is_header)), None)
    start = _title_rows(head) if header_row is None else header_row
    table.note_rows(np.arange(len(table)) < start, "skipped {rows} above the table")
    table = _without_margins(table.from_row(start))
    if header_row is not None:
        table = with_first_row_as_header(table)
    return _without_total(_without_footer(_without_comments(table)))


def with_first_row_as_header(table: Table) -> Table:
    first = table.cells.row(0)
    body = replace(table.from_row(1), header=tuple(cell or "" for cell in first))
    named = max((position for position, cell in enumerate(first) if cell), default=0)
    for position in range(named + 1, table.width):
        body.refuse(
            body.column(position).is_not_null(),
            position,
            "{cell} lies beyond the header's last column. Put quotes around a cell that holds "
            "the separator, such as a decimal comma, or give the column a name.",
        )
    # Files that were joined end to end repeat their header.
    if (body.column(named) == first[named]).any() and table.width > 1:
        same = (pl.nth(position).eq_missing(cell) for position, cell in enumerate(first))
        repeats = body.cells.select(pl.all_horizontal(same)).to_series()
        body = body.skip(repeats, "that repeated the header")
    return body


def _filled(row: Row) -> int:
    return sum(cell is not None for cell in row)


def _is_comment(row: Row) -> bool:
    return (row[0] or "").startswith("# ")


def _header_row(head: Sequence[Row], is_header: HeaderTest) -> int | None:
    if None not in head[0] and not _is_comment(head[0]) and is_header(head[0]):
        return 0  # No other can be fuller.
    found = [number for number, row in enumerate(head) if is_header(row)]
    if not found:
        return None
    # A short row such as "User, Ann" above a fuller header is part of the title.
    best = max(found, key=lambda number: (not _is_comment(head[number]), _filled(head[number])))
    above = [row for row in head[:best] if _filled(row) >= _filled(head[best])]
    has_data_above = any(
        _filled(row) == 1 or any(map(is_number, row)) for row in above if not _is_comment(row)
    )
    if not has_data_above:
        return best
    return 0 if found[0] == 0 else None


def _is_set_apart(head: Sequence[Row], row: int, is_header: HeaderTest) -> bool:
    """Whether this is a header, and no row above it has its numbers just where the data has."""
    above, data = ([[*map(is_number, each)] for each in rows] for rows in (head[:row], head[row:]))
    return is_header(head[row]) and not (len(data) > 1 and any(data[1]) and data[1] in above)


def _title_rows(head: Sequence[Row]) -> int:
    """How many leading rows are comments, or a lone cell above a wider table."""
    least = min(2, max(map(_filled, head)))
    is_data = (_filled(row) >= least and not _is_comment(row) for row in head)
    return next((number for number, found in enumerate(is_data) if found), 0)


def _without_margins(table: Table) -> Table:
    used = [at for at, column in enumerate(table.cells) if column.null_count() < len(table)]
    if len(used) == table.width:
        return table
    return replace(table, cells=table.cells[:, used[0] : used[-1] + 1])


def _without_comments(table: Table) -> Table:
    if table.width < 2 or not table.column(table.width - 1).has_nulls():
        return table
    is_alone = pl.sum_horizontal(pl.all().is_not_null()) == 1
    comments = table.cells.select(is_alone & pl.first().str.starts_with("#").fill_null(False))
    return table.skip(comments.to_series(), "of comment")


def _without_footer(table: Table) -> Table:
    """Remarks such as "Source: the museum", which an empty line sets apart from the last row."""
    if table.width < 2 or not table.column(table.width - 1).has_nulls():
        return table
    last = table.from_row(max(len(table) - _MOST_TITLES - 2, 0))
    rows, gaps = last.cells.rows(), np.flatnonzero(np.diff(last.lines.to_numpy()) > 1)
    if len(gaps) != 1 or not gaps[0] or _filled(rows[gaps[0]]) < 2:
        return table
    below = rows[gaps[0] + 1 :]
    # A catalogue's item may have nothing but its title, so the first must read like a remark.
    if any(_filled(row) > 1 for row in below) or not _REMARK.match(below[0][0] or ""):
        return table
    return table.skip(np.arange(len(table)) >= len(table) - len(below), "below the table")


def _without_total(table: Table) -> Table:
    """A last row that a spreadsheet worked out. Its name is not enough: the figure must agree."""
    if len(table) < 3:
        return table
    last = table.cells.row(-1)
    label = (last[0] or "").lower().rstrip(":")
    if label not in _SUMS + _MEANS:
        return table
    for position in [at for at, cell in enumerate(last) if is_number(cell)][: limits.HEAD_ROWS]:
        numbers = as_numbers(table.column(position)).to_numpy()
        above = numbers[:-1][~np.isnan(numbers[:-1])]
        figure = above.sum() / (1 if label in _SUMS else max(len(above), 1))
        if abs(figure - numbers[-1]) <= _ROUNDING:
            is_last = np.arange(len(table)) == len(table) - 1
            return table.skip(is_last, "that summed up the others")
    return table
