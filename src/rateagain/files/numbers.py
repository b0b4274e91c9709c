"""Numbers as people type them."""

import polars as pl

from rateagain.data.glances import holds_any, is_plainly_finite
from rateagain.files.table import Table

_BLANKS = [
    "na",
    "n/a",
    "#n/a",
    "<na>",
    "nan",
    "nat",
    "null",
    "none",
    "\\n",
    "-",
    "\u2013",
    "\u2014",
]
_THOUSANDS = r"^[+-]?[1-9]\d{0,2},\d{3}$"


def is_blank(cells: pl.Series) -> pl.Series:
    """Which cells are empty, or say so in the manner of R, pandas, SQL or a spreadsheet."""
    if cells.dtype != pl.String:
        return cells.is_null()
    return cells.str.to_lowercase().is_in(_BLANKS).fill_null(True)


def as_numbers(cells: pl.Series) -> pl.Series:
    """Float64, null where a cell is not a finite number. A comma is a decimal comma."""
    if cells.dtype == pl.Float32:
        cells = cells.cast(pl.String)  # So that 0.1 stays 0.1.
    if not (cells.dtype in (pl.String, pl.Boolean) or cells.dtype.is_numeric()):
        return pl.Series(dtype=pl.Float64).extend_constant(None, len(cells))
    numbers = cells.cast(pl.Float64, strict=False)
    if cells.dtype == pl.String and numbers.null_count() > cells.null_count():
        respelt = cells.str.normalize("NFKC").str.replace_many([",", "\u2212"], [".", "-"])
        numbers = respelt.cast(pl.Float64, strict=False)
    if is_plainly_finite(numbers):
        return numbers
    return numbers.set(~numbers.is_finite().fill_null(True), None)


def numbers_in(table: Table, position: int, cure: str) -> pl.Series:
    """A column as Float64, null where it is blank. Anything else is an error with `cure`."""
    numbers = as_numbers(table.column(position))
    check_numbers(table, position, numbers, cure)
    return numbers


def check_numbers(table: Table, position: int, numbers: pl.Series, cure: str) -> None:
    """Refuse a cell that is not blank, and that `numbers` lack or may have misread."""
    cells = table.column(position)
    if numbers.has_nulls():
        is_wrong = numbers.is_null() & ~is_blank(cells)
        table.refuse(is_wrong, position, f"{{cell}} is not a number. {cure}")
    if cells.dtype == pl.String:
        _refuse_thousands(table, position)


def _refuse_thousands(table: Table, position: int) -> None:
    """One 2,5 shows that the comma of 1,234 marks decimals. Without it, nothing does."""
    cells = table.column(position)
    if not (cells.str.len_bytes() >= len("1,234")).any() or not holds_any(cells, ","):
        return
    distinct = cells.unique()
    with_comma = distinct.filter(distinct.str.contains(",", literal=True))
    if with_comma.str.contains(_THOUSANDS).all():
        table.refuse(
            cells.str.contains(_THOUSANDS),
            position,
            "the comma of {cell} may mark decimals or thousands. "
            "Write decimals with a point, and thousands with no mark.",
        )
