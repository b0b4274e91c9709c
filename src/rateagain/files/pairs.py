"""Reading (user, item) pairs to predict, and lists of ids."""

import polars as pl

from rateagain.data.ratings import Ratings
from rateagain.data.vocabulary import frame_of, id_column
from rateagain.files.column_names import Choices, Column, Role, header_test, plain_name, role_of
from rateagain.files.columns import ids_in, named_columns, with_required
from rateagain.files.rating_columns import with_unusual_header
from rateagain.files.sources import TableSource, read_table
from rateagain.files.table import Row

_PAIR: tuple[Role, ...] = ("user", "item")


def read_pairs(
    source: TableSource | Ratings,
    *,
    user: Column | None = None,
    item: Column | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
) -> pl.DataFrame:
    """The text columns `user` and `item`: every row, in order. Other columns are ignored."""
    if isinstance(source, Ratings):
        return source.to_frame().select(_PAIR)
    chosen: Choices = {"user": user, "item": item}
    table = read_table(
        source, header_test(chosen), separator=separator, encoding=encoding, sheet=sheet
    )
    if not len(table):
        return pl.DataFrame(schema=dict.fromkeys(_PAIR, pl.String))
    table = with_unusual_header(table, rating_at=2)
    columns = with_required(table, named_columns(table, chosen), _PAIR, may_follow=1)
    return frame_of({role: id_column(ids_in(table, columns[role], role)) for role in _PAIR})


def read_ids(source: TableSource) -> pl.Series:
    """Item ids, in order, from a file with one a line or from a table's item column."""
    table = read_table(source, _names_items, least_columns=1)
    if not len(table):
        return pl.Series("item", dtype=pl.String)
    columns = named_columns(table, {"item": None})
    names = [plain_name(name) for name in table.header or ()]
    # A catalogue's `id` is the item, and its `title` only a label.
    if "id" in names and ("item" not in columns or names[columns["item"]] == "title"):
        columns["item"] = names.index("id")
    position = 0 if table.width == 1 else with_required(table, columns, ("item",))["item"]
    return id_column(ids_in(table, position, "item")).rename("item")


def _names_items(row: Row) -> bool:
    names = [cell for cell in row if cell]
    return any(plain_name(name) == "id" or role_of(name) == "item" for name in names)
