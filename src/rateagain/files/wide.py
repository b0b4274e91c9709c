"""Sheets with a row for each user and a column for each item."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import polars as pl

from rateagain.data.arrays import Ints
from rateagain.data.scale import Scale
from rateagain.errors import InputError
from rateagain.files import limits
from rateagain.files.column_names import Choices, Role, is_plainly, plain_name, role_of
from rateagain.files.columns import is_index, named_columns, spare_columns
from rateagain.files.dates import holds_times
from rateagain.files.layout import with_first_row_as_header
from rateagain.files.numbers import as_numbers, is_blank
from rateagain.files.table import Table

WIDE_CURE = "If each row is a user and each column an item, give --wide."
_ROW_ROLES: tuple[Role, ...] = ("user", "time", "trial")
_LEAST_TELLING = 3
_MOST_MARKS = 10
_NOT_ITEM = re.compile(
    r"age(group|range|years)?|gender|sex|(year|date)ofbirth|birth(year|date)|country|city|zip(code)?"
    r"|postcode|email(address)?|education|income|occupation|duration(inseconds)?|comments?|notes?"
    r"|remarks?|feedback"
    r"|total|sum|average|mean|alter|geschlecht|âge|sexe|edad|sexo"
)
"""What surveys record beside the ratings."""


def _is_about_users(name: str) -> bool:
    return _NOT_ITEM.fullmatch(plain_name(name)) is not None


def looks_wide(table: Table, found: dict[Role, int]) -> bool:
    """Whether a table with a header has each user once, and then numbers under unusual names."""
    if "item" in found or "rating" in found or not len(table):
        return False
    users = found.get("user", 0)
    about_users = {
        users,
        *(at for at, name in enumerate(table.header or ()) if _is_about_users(name)),
    }
    others = [position for position in spare_columns(table, found) if position not in about_users]
    head = [table.column(position).head(limits.HEAD_ROWS) for position in others[:100]]
    return (
        len(others) >= 2
        and table.column(users).n_unique() > 0.9 * len(table)
        and all((as_numbers(cells).is_not_null() | is_blank(cells)).mean() != 0 for cells in head)
    )


def is_long(table: Table) -> bool:
    """Whether a header shows one rating a row."""
    return {"item", "rating"} <= set(map(role_of, (table.header or ())[:4]))


def as_long(
    table: Table, chosen: Choices, scale: Scale | None, unknown: str | None
) -> tuple[Table, dict[Role, int]]:
    """One row for each filled cell, in reading order, and the roles of its columns."""
    if chosen["item"] is not None or chosen["rating"] is not None:
        raise InputError(
            "A wide sheet has no item or rating column. Leave out --wide, or else "
            "--item-column and --rating-column."
        )
    if table.header is None and all(dtype == pl.String for dtype in table.cells.dtypes):
        table = with_first_row_as_header(table)
    header = table.header or tuple(map(str, range(table.width)))
    table = replace(table, header=header)
    if is_long(table):
        raise InputError(f"{table.name}: this table has one rating a row. Leave out --wide.")
    found = _row_columns(table, header, chosen)
    items = _item_columns(table, header, found)
    grid = table.cells[:, items]
    if len(set(grid.dtypes)) > 1:
        grid = grid.cast(pl.String)
    row, item = np.nonzero(grid.select(pl.all().is_not_null()).to_numpy())
    rating = pl.concat(grid.get_columns()).gather(item * len(table) + row)
    if len(apart := _far_above(item, len(items), rating, scale, unknown)):
        for at in apart:
            table.note(
                f"ignored {table.title(items[at])}, whose numbers all lie far above the ratings. "
                "If it is an item, give a --scale that holds them."
            )
        is_kept = ~np.isin(item, apart)
        row, item, rating = row[is_kept], item[is_kept], rating.filter(is_kept)
    long = replace(table, cells=table.cells[:, list(found.values())]).take(row)
    cells = long.cells.with_columns(
        item=pl.Series([header[position] for position in items]).gather(item),
        rating=rating,
    )
    roles: list[Role] = [*found, "item", "rating"]
    titles = (*(header[position] for position in found.values()), "item", "rating")
    long = replace(long, cells=cells, header=titles, titles_in=len(found))
    return long, {role: position for position, role in enumerate(roles)}


def _far_above(
    column: Ints, columns: int, cells: pl.Series, scale: Scale | None, unknown: str | None
) -> Ints:
    """The few columns that hold an age or a year, say, whatever they are called."""
    value = as_numbers(cells).to_numpy()
    is_number = ~np.isnan(value) & (
        value != as_numbers(pl.Series([unknown], dtype=pl.String)).to_numpy()
    )
    column, value = column[is_number], value[is_number]
    counts = np.bincount(column, minlength=columns)
    if np.count_nonzero(counts) < _LEAST_TELLING:
        return np.zeros(0, np.int64)
    low, high = np.full(columns, np.inf), np.full(columns, -np.inf)
    np.minimum.at(low, column, value)
    np.maximum.at(high, column, value)
    bottom, top = np.median(low[counts > 0]), np.median(high[counts > 0])
    is_apart = (counts >= _LEAST_TELLING) & (low > top) & (high - top > top - bottom)
    # In a small group, one film may well get better marks than all the others.
    if scale is None and high[~is_apart].max() > _MOST_MARKS:
        return np.zeros(0, np.int64)
    is_apart &= low > (_MOST_MARKS if scale is None else scale.high)
    return np.flatnonzero(is_apart & (top > bottom))


def _row_columns(table: Table, header: tuple[str, ...], chosen: Choices) -> dict[Role, int]:
    """The columns that describe a row. A name is not enough: a film may be called "Time"."""
    found = named_columns(table, {role: chosen[role] for role in _ROW_ROLES})
    is_confirmed: dict[Role, Callable[[int], bool]] = {
        "user": lambda at: at < 2 or is_plainly(header[at], "user"),
        "time": lambda at: holds_times(table.column(at)),
        "trial": lambda at: plain_name(header[at]) == "trial",
    }
    found = {
        role: at for role, at in found.items() if chosen[role] is not None or is_confirmed[role](at)
    }
    if "user" not in found:
        first = next((at for at in range(table.width) if at not in found.values()), 0)
        ids = table.column(first)
        if as_numbers(ids).count() and ids.is_duplicated().any() and not found:
            raise InputError(
                f"{table.name}: {table.title(first)} repeats numbers, like ratings and unlike "
                "users. Add a column of users, or name it with --user-column."
            )
        if header[first]:
            table.note(f"took {table.title(first)} as the user. If not, use --user-column.")
        found["user"] = first
    for role, position in found.items():
        if role != "user" and chosen[role] is None:
            table.note(f"took {table.title(position)} as the {role}, not as an item.")
    return found


def _item_columns(table: Table, header: tuple[str, ...], found: dict[Role, int]) -> list[int]:
    items = []
    for position in sorted(set(range(table.width)) - set(found.values())):
        if is_index(table, position):
            continue
        if _is_about_users(header[position]):
            table.note(f"ignored {table.title(position)}. If it is an item, rename it.")
        elif header[position]:
            items.append(position)
        elif table.column(position).count():
            cure = "has no item's name above it. Add one."
            table.refuse(table.column(position).is_not_null(), position, f"{{cell}} {cure}")
    if not items:
        raise InputError(f"{table.name}: no item columns. Check --separator, or leave out --wide.")
    return items
