"""The columns of a table with one rating a row, where names alone do not settle them."""

from dataclasses import replace

import polars as pl

from rateagain.errors import InputError
from rateagain.files import limits
from rateagain.files.column_names import Choices, Role, is_plainly, plain_name, role_of
from rateagain.files.columns import named_columns, spare_columns, with_required
from rateagain.files.dates import holds_times
from rateagain.files.layout import with_first_row_as_header
from rateagain.files.numbers import as_numbers, is_blank
from rateagain.files.table import Table
from rateagain.files.wide import WIDE_CURE, looks_wide

_MOST_TRIED = 100
_DAY = r"^\d{4}-\d\d-\d\d|^\d\d?[./-]\d\d?[./-]\d{4}"
_CLOCK_ONLY = r"(?i)^\d\d?:\d\d[:.\d]* ?([ap]m)?$"


def with_unusual_header(table: Table, rating_at: int, unknown: str | None = None) -> Table:
    """Take the first row as a header if it cannot be data, though its names are not known."""
    if table.header is not None or not len(table):
        return table
    first = pl.Series(table.cells.row(0), dtype=pl.String, strict=False)
    heads_users = table.is_sheet and is_plainly(first[0], "user")
    # In a survey, the first ratings may come after such columns as age and sex.
    is_survey = role_of(first[0]) == "user"
    places = range(rating_at, min(table.width, _MOST_TRIED)) if is_survey else [rating_at]
    if heads_users or any(_heads_numbers(table, first, at, unknown) for at in places):
        table.note(f"took {table.unit} {table.lines[0]} as the header.")
        return with_first_row_as_header(table)
    return table


def _heads_numbers(table: Table, first: pl.Series, position: int, unknown: str | None) -> bool:
    if not 0 <= position < table.width or as_numbers(first).count():
        return False
    is_word = first[position] != unknown and not is_blank(first)[position]
    return is_word and as_numbers(table.column(position).head(limits.HEAD_ROWS)).count() > 0


def with_clock_joined(table: Table, found: dict[Role, int]) -> Table:
    """Add a column `time` of 18:30 to the column of dates, or a day's repeats would merge."""
    names = [plain_name(name) for name in table.header or ()]
    if "time" not in found or "time" not in names or names.index("time") in found.values():
        return table
    dates, clock = table.column(found["time"]), table.column(names.index("time"))
    if dates.dtype not in (pl.String, pl.Date) or clock.dtype not in (pl.String, pl.Time):
        return table
    days, clock = dates.cast(pl.String).str.strip_suffix(" 00:00:00"), clock.cast(pl.String)
    # A workbook gives a bare time the date of its day zero.
    clock = clock.str.replace(r"^1899-12-3[01] ", "")
    if days.str.contains(":").any() or not clock.str.contains(_CLOCK_ONLY).all():
        return table
    joined = (days + " " + clock).fill_null(days)
    return replace(table, cells=table.cells.with_columns(joined))


def _note_unused_dates(table: Table, found: dict[Role, int]) -> None:
    """They may be dates of birth or of release, so they are not taken unasked."""
    for position in spare_columns(table, found)[:_MOST_TRIED]:
        head = table.column(position).head(limits.HEAD_ROWS).drop_nulls()
        is_text = head.dtype == pl.String and len(head) > 0
        if head.dtype in (pl.Date, pl.Datetime) or (is_text and head.str.contains(_DAY).all()):
            table.note(
                f"ignored the dates in {table.title(position)}. If they say when people rated, "
                "name it with --time-column."
            )
            return


def find_rating_columns(
    table: Table, chosen: Choices, required: tuple[Role, ...]
) -> dict[Role, int]:
    named = named_columns(table, chosen)
    if table.header is not None and looks_wide(table, named):
        raise InputError(
            f"{table.name}: no item and rating columns. {WIDE_CURE} "
            "Otherwise name them with --item-column and --rating-column."
        )
    found = with_required(table, named, required)
    if table.header is not None and "time" in chosen and "time" not in found:
        _note_unused_dates(table, found)
    if table.header is not None or not (spare := spare_columns(table, found)):
        return found
    if "time" not in found and len(spare) == 1 and holds_times(table.column(spare[0])):
        return found | {"time": spare[0]}
    if "rating" not in named:
        position = spare[0]
        table.refuse(
            table.column(position).is_not_null(),
            position,
            f"with no header, {{cell}} could mean anything. Give --trial-column {position + 1} "
            f"or --time-column {position + 1}, or --rating-column {found['rating'] + 1} to ignore "
            f"further columns. A decimal comma between commas needs quotes. {WIDE_CURE}",
        )
    table.note(f"ignored {', '.join(map(table.title, spare[:10]))}.")
    return found
