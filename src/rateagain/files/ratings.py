"""Reading ratings as people have them."""

import os
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from rateagain.data.catalog import Catalog
from rateagain.data.ratings import Ratings
from rateagain.data.scale import Scale
from rateagain.data.vocabulary import Vocabulary
from rateagain.errors import InputError
from rateagain.files.answers import Answers, answers_in
from rateagain.files.column_names import Choices, Column, Role, header_test
from rateagain.files.dates import holds_times
from rateagain.files.joining import joined, names_of
from rateagain.files.rating_columns import (
    find_rating_columns,
    with_clock_joined,
    with_unusual_header,
)
from rateagain.files.several import cells_of_each, choices_for_each, column_fits, is_long, listed
from rateagain.files.sheets import split_at_sheets
from rateagain.files.sources import TableSource, body_of, read_cells, read_table
from rateagain.files.table import Table, quoted
from rateagain.files.wide import as_long
from rateagain.progress import log

RatingsSource: TypeAlias = TableSource | Ratings

_BY_USUAL_NAMES: Choices = dict.fromkeys(
    ("user", "item", "rating", "time", "trial", "kind", "at_random")
)
_ITEM_AND_RATING: dict[Role, int] = {"item": 0, "rating": 1}


class NoRatingsError(InputError):
    """The source is sound, but holds no rating."""


def read_ratings(
    source: RatingsSource,
    *,
    user: Column | None = None,
    item: Column | None = None,
    rating: Column | None = None,
    time: Column | None = None,
    trial: Column | None = None,
    scale: Scale | str | tuple[float, ...] | None = None,
    wide: bool = False,
    unknown: str | float | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    date_format: str | None = None,
    has_others: bool = False,
) -> Ratings:
    """Read a file, a pandas or Polars frame, or an Arrow table. `"-"` is standard input.

    A list of these is read as one, and an option then holds for those that it fits.

    Args:
        user, item, rating, time, trial: A column's name, or its position from 1, where the
            usual names do not find it.
        scale: `"LOW:HIGH[:STEP]"`. Inferred from the ratings if left out.
        wide: Each row is a user and each column an item.
        unknown: The value that means "I don't know this", such as `0` or `"?"`.
        separator, encoding: For text, where detection fails.
        sheet: A workbook's sheet, by name or position from 1.
        date_format: A `strftime` pattern such as `"%d/%m/%Y"`.
        has_others: `separator`, `encoding` and `sheet` may be meant for a file that is read
            apart, so they hold only where they fit.

    Raises:
        InputError: With the file, the line, the cause and the cure.
    """
    declared = None if scale is None else Scale.of(scale)
    if isinstance(source, tuple) and any(isinstance(each, Catalog) for each in source):
        raise InputError("Give the ratings and the catalogue apart: fit(ratings, catalog=catalog).")
    sources = listed(source)
    known = {
        number: each if declared is None else _on_scale(each, declared)
        for number, each in enumerate(sources)
        if isinstance(each, Ratings)
    }
    if len(sources) == len(known) == 1:
        return known[0]
    named: Choices = {"user": user, "item": item, "rating": rating, "time": time, "trial": trial}
    chosen = {**_BY_USUAL_NAMES, **named}
    unknown = None if unknown is None else str(unknown).strip()
    unread = {number: each for number, each in enumerate(sources) if number not in known}
    how = header_test(chosen), 2 if wide else 3, separator, encoding, sheet
    if len(sources) > 1 or has_others:
        grids = cells_of_each(unread, *how, has_others=has_others)
    else:
        grids = {0: read_cells(unread[0], *how)}
    found = [
        (number, body_of(piece, how[0]))
        for number, grid in grids.items()
        for piece in (split_at_sheets(grid) if grid.is_sheet else [grid])
    ]
    is_alone = len(found) + len(known) == 1
    if is_alone:
        _require_rows(found[0][1])
    parts = [(number, Answers.of(each, f"source {number + 1}")) for number, each in known.items()]
    choices = choices_for_each([table for _, table in found], chosen)
    for (number, table), own in zip(found, choices, strict=True):
        laid_out = _with_columns(table, own, wide and (is_alone or not is_long(table)), unknown)
        part = answers_in(*laid_out, scale=declared, unknown=unknown, date_format=date_format)
        parts.append((number, part))
    ordered = [part for _, part in sorted(parts, key=lambda each: each[0])]
    ratings = joined(ordered, declared)
    if not ratings.rated.any():
        raise NoRatingsError(
            f"{names_of(ordered)}: no ratings: every answer is empty or unknown. "
            "Check --rating-column and --unknown."
        )
    return ratings


def _with_columns(
    table: Table, chosen: Choices, wide: bool, unknown: str | None
) -> tuple[Table, dict[Role, int]]:
    if not len(table):
        table.note("it has no rows, and adds nothing.")
        return replace(Table.without_rows(table.name, 2), notes=table.notes), _ITEM_AND_RATING
    if wide:
        return as_long(table, chosen)
    rating = str(chosen["rating"])
    table = with_unusual_header(table, int(rating) - 1 if rating.isdecimal() else 2, unknown)
    columns = find_rating_columns(table, chosen, ("user", "item", "rating"))
    return with_clock_joined(table, columns), columns


def read_ratings_if_any(source: RatingsSource | None, **options: Any) -> Ratings:
    """`read_ratings` for a collection that may have none yet. Its scale is then 1 to 5 stars."""
    if source is not None:
        try:
            return read_ratings(source, **options)
        except NoRatingsError as error:
            log.warning("%s Going by the catalogue alone.", str(error).rpartition(". ")[0] + ".")
    scale = Scale.of(options.get("scale") or "1:5:1")
    nobody, none = Vocabulary(pl.Series("id", dtype=pl.String)), np.zeros(0, np.int32)
    return Ratings(
        nobody, nobody, none, none, np.zeros(0), none, None, scale, np.zeros(0, np.bool_)
    )


def read_history(
    source: RatingsSource,
    *,
    unknown: str | float | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    date_format: str | None = None,
    **columns: Column | None,
) -> Ratings:
    """One person's ratings. The user column is optional, and there may be no rows.

    The options are those of `read_ratings`. They may be meant for the ratings beside the history,
    so each holds only if it fits, and a column only by name.
    """
    if isinstance(source, Ratings):
        history = source
    else:
        wanted: Choices = {role: columns.get(role) for role in _BY_USUAL_NAMES}
        named: Choices = {
            role: None if str(column).isdecimal() else column for role, column in wanted.items()
        }
        is_header = header_test(named)
        if isinstance(source, str | os.PathLike):
            how = separator, encoding, sheet
            cells = cells_of_each({0: source}, is_header, 2, *how, has_others=True)[0]
            table = body_of(cells, is_header)
        else:
            table = read_table(source, is_header)
        unknown = None if unknown is None else str(unknown).strip()
        history = _history(table, named, unknown, date_format)
    if (history.user != history.user[:1]).any():
        first, second = history.users.take(history.user).unique(maintain_order=True)[:2]
        raise InputError(
            f"A history is one person's ratings, but this one has the users {quoted(first)} and "
            f"{quoted(second)}. Keep the rows of one."
        )
    return history


def _history(table: Table, named: Choices, unknown: str | None, date_format: str | None) -> Ratings:
    if not len(table):
        return joined([answers_in(Table.without_rows(table.name, 2), _ITEM_AND_RATING)])
    has_user = table.header is None and table.width > 2 and not holds_times(table.column(2))
    table = with_unusual_header(table, 2 if has_user else 1, unknown)
    chosen: Choices = {
        role: column if column is not None and column_fits(table, column) else None
        for role, column in named.items()
    }
    required: tuple[Role, ...] = ("user", "item", "rating") if has_user else ("item", "rating")
    columns = find_rating_columns(table, chosen, required)
    if "user" in columns and not table.column(columns["user"]).count():
        del columns["user"]
    table = with_clock_joined(table, columns)
    answers = answers_in(table, columns, unknown=unknown, date_format=date_format)
    return joined([answers], is_history=True)


def _require_rows(table: Table) -> None:
    if not len(table):
        cause = "it is empty" if table.header is None else "it has a header and no rows"
        raise NoRatingsError(
            f"{table.name}: no ratings: {cause}. Add rows of user, item and rating."
        )


def _on_scale(ratings: Ratings, scale: Scale) -> Ratings:
    outside = ratings.value[ratings.rated & ~scale.holds(ratings.value)]
    if len(outside):
        raise InputError(f"The rating {outside[0]:g} is not on the scale {scale}. Widen the scale.")
    return replace(ratings, scale=scale)
