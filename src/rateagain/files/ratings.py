"""Reading ratings as people have them."""

import os
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from rateagain.data.blocks import blocks
from rateagain.data.catalog import Catalog
from rateagain.data.ratings import Ratings
from rateagain.data.scale import Scale
from rateagain.data.vocabulary import Vocabulary
from rateagain.errors import InputError
from rateagain.files.answers import answers_in
from rateagain.files.column_names import Choices, Column, Role, header_test
from rateagain.files.dates import holds_times
from rateagain.files.joining import joined
from rateagain.files.pieces import NoRatingsError, answers_of_each
from rateagain.files.rating_columns import (
    find_rating_columns,
    with_clock_joined,
    with_unusual_header,
)
from rateagain.files.reading import ITEM_AND_RATING, ROLES, Reading
from rateagain.files.several import cells_of_each, fitting, listed, names_of
from rateagain.files.sources import TableSource, body_of, read_table
from rateagain.files.table import Table, quoted
from rateagain.progress import log

RatingsSource: TypeAlias = TableSource | Ratings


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
    """Read a file or folder, a pandas or Polars frame, or an Arrow table.

    `"-"` is standard input. A list is read as one, and an option holds for those that it fits.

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
    if isinstance(source, tuple) and any(isinstance(each, Catalog) for each in source):
        raise InputError("Give the ratings and the catalogue apart: fit(ratings, catalog=catalog).")
    columns = {"user": user, "item": item, "rating": rating, "time": time, "trial": trial}
    reading = Reading.of(
        scale,
        unknown,
        wide=wide,
        separator=separator,
        encoding=encoding,
        sheet=sheet,
        date_format=date_format,
        has_others=has_others,
        **columns,
    )
    sources = [_on_scale(each, reading.scale) for each in listed(source)]
    if len(sources) == 1 and isinstance(sources[0], Ratings):
        return sources[0]
    ratings = joined(answers_of_each(sources, reading), reading.scale)
    if not ratings.rated.any():
        raise NoRatingsError(
            f"{names_of(sources)}: no ratings: every answer is empty or unknown. "
            "Check --rating-column and --unknown."
        )
    return ratings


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
        wanted: Choices = {role: columns.get(role) for role in ROLES}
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
        return joined([answers_in(Table.without_rows(table.name, 2), ITEM_AND_RATING)])
    has_user = table.header is None and table.width > 2 and not holds_times(table.column(2))
    table = with_unusual_header(table, 2 if has_user else 1, unknown)
    required: tuple[Role, ...] = ("user", "item", "rating") if has_user else ("item", "rating")
    columns = find_rating_columns(table, fitting(table, named), required)
    if "user" in columns and not table.column(columns["user"]).count():
        del columns["user"]
    table = with_clock_joined(table, columns)
    answers = answers_in(table, columns, unknown=unknown, date_format=date_format)
    return joined([answers], is_history=True)


def _on_scale(ratings: Any, scale: Scale | None) -> Any:
    if scale is None or not isinstance(ratings, Ratings):
        return ratings
    for block in blocks(len(ratings)):
        value = ratings.value[block]
        if len(outside := value[~(scale.holds(value) | np.isnan(value))]):
            raise InputError(
                f"The rating {outside[0]:g} is not on the scale {scale}. Widen the scale."
            )
    return replace(ratings, scale=scale)
