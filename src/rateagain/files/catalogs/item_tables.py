"""Tables with a row for each item and a column for each property."""

import re

import polars as pl

from rateagain.data.glances import all_match, holds_any
from rateagain.data.vocabulary import frame_of
from rateagain.files.catalogs import names
from rateagain.files.catalogs.cells import first_value, values_in, with_ids
from rateagain.files.catalogs.headers import FILM_GENRES, TITLE_YEAR
from rateagain.files.catalogs.names import YEAR_IN_TITLE
from rateagain.files.catalogs.options import Options
from rateagain.files.catalogs.parts import GUESSED, Parts
from rateagain.files.catalogs.roles import find_roles
from rateagain.files.catalogs.text import without_markup
from rateagain.files.catalogs.topics import Field, TopicMaker
from rateagain.files.column_names import is_plainly, role_of
from rateagain.files.table import Table

_ONE_HOT = re.compile(r"([^\W\d_]+)[_:=.](.+)")
_VARIANT = re.compile(r"_(?:titles?|display)$")
_FLAG = r"(?i)^(?:[01](?:\.0)?|true|false|yes|no|x)$"


def read_items(table: Table, cells: pl.DataFrame, options: Options, parts: Parts) -> None:
    wishes = options.among([*cells.columns, YEAR_IN_TITLE])
    roles = find_roles(table.name, cells, wishes)
    table.note_rows(lacks_id := cells[roles["id"]].is_null(), "skipped {rows} with no id")
    cells = with_ids(table, cells, roles["id"])
    cells = cells.filter(~lacks_id) if lacks_id.any() else cells
    items = frame_of({role: _shown(role, cells[name]) for role, name in roles.items()})
    rest = [name for name in cells.columns if name not in roles.values() or wishes.asks_for(name)]
    # Ids and labels alone may name topics too, so then the links decide.
    parts.describe(items.with_columns(kind=pl.lit("item" if rest else None, pl.String)))
    for role, name in roles.items():
        parts.choose(table.name, name, role)

    ids = items["id"]
    # An untitled work is better shown as "Fan" than as its number.
    for name in [name for name in names.ranked(rest, "label") if name not in wishes.ignore][:1]:
        if names.is_plainly(name, "label"):
            parts.describe(pl.DataFrame({"id": ids, "label": cells[name]}), GUESSED)
    maker = TopicMaker(table.name, ids.n_unique(), wishes, parts)
    flags = _flags(cells, [name for name in rest if not wishes.refusal(name)], maker)
    rest = [name for name in rest if name not in flags and maker.admits(name)]
    is_by_users = _is_by_users(cells.columns, ids)
    for name in [name for name in rest if is_by_users and not wishes.asks_for(name)]:
        if _is_about_an_answer(name, cells, roles["id"]):
            maker.leave_out(name, "about an answer")
            rest.remove(name)
    fields = [_flag_field(name, flags, ids.filter(_is_set(cells[name]))) for name in flags]
    for name in _without_variants(cells, rest, maker):
        given = "" if is_by_users and options.split is None else options.split
        values = values_in(name, ids, cells[name], given)
        values = _in_one_case(values) if is_by_users else values
        fields.append(Field(name, values, _VARIANT.sub("", name)))
    if "label" in roles and holds_any(items["label"], "("):
        dated = items.select(item="id", value=pl.col("label").str.extract(TITLE_YEAR)).drop_nulls()
        # In a museum, a few titles end in the years of a sitter's life.
        if len(dated) * 2 > len(items) and maker.admits(YEAR_IN_TITLE):
            fields.append(Field(YEAR_IN_TITLE, dated, YEAR_IN_TITLE))
    maker.add(fields)


def _is_by_users(columns: list[str], ids: pl.Series) -> bool:
    """Whether a row is one person's tag. A museum's `Subjects` are not those of an experiment."""
    people = [name for name in columns if role_of(name) == "user"]
    if any(is_plainly(name, "user") for name in people):
        return True
    return not all(map(names.is_topical, people)) and ids.is_duplicated().any()


def _is_about_an_answer(name: str, cells: pl.DataFrame, id: str) -> bool:
    """Beside ratings, what varies within one item is no property of that item."""
    if role_of(name) in ("rating", "time", "trial"):
        return True
    filled = cells.filter(cells[name].is_not_null())
    has_ratings = "rating" in map(role_of, cells.columns)
    return has_ratings and filled.n_unique(list({id, name})) > filled[id].n_unique()


def _shown(role: str, cells: pl.Series) -> pl.Series:
    if role in ("picture", "link"):
        return first_value(cells)
    return without_markup(cells) if role == "description" else cells


def _is_set(cells: pl.Series) -> pl.Series:
    return cells.str.contains(r"(?i)^(?:1(?:\.0)?|true|yes|x)$").fill_null(False)


def _flags(cells: pl.DataFrame, columns: list[str], maker: TopicMaker) -> list[str]:
    """Columns of 0 and 1 that each stand for a topic. A lone one is a status, as is `is_new`."""
    flags = [name for name in columns if cells[name].count() and all_match(cells[name], _FLAG)]
    topical = [
        name
        for name in flags
        if not {"is", "has"}.intersection(names.words(name))
        and names.reason_against(name) in (None, "free text")  # "History" is a genre here.
    ]
    topical = topical if len(topical) > 1 else []
    return [name for name in flags if name in topical or maker.wishes.asks_for(name)]


def _flag_field(name: str, flags: list[str], items: pl.Series) -> Field:
    group, value = "genres" if len(set(flags) & set(FILM_GENRES)) > 1 else "tags", name
    match = _ONE_HOT.fullmatch(name)
    if match and sum(flag.startswith(name[: match.start(2)]) for flag in flags) > 1:
        group, value = match.groups()
    return Field(
        name, items.to_frame("item").with_columns(value=pl.lit(value)), group, is_flag=True
    )


def _without_variants(cells: pl.DataFrame, columns: list[str], maker: TopicMaker) -> list[str]:
    """Of `artist_titles`, `artist_title` and `artist_display`, the first says it all."""
    best: dict[str, str] = {}
    for name in sorted(columns, key=lambda name: (name.endswith("_display"), -len(name))):
        kept = best.setdefault(_VARIANT.sub("", name), name) if cells[name].count() else name
        if kept != name and not maker.wishes.asks_for(name):
            maker.leave_out(name, f"repeats {kept}")
            columns = [other for other in columns if other != name]
    return columns


def _in_one_case(values: pl.DataFrame) -> pl.DataFrame:
    """Visitors type one tag in several cases. The commonest spelling stands for them all."""
    value = pl.col("value")
    return values.with_columns(value.mode().min().over(value.str.to_lowercase()))
