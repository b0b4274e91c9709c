"""The names of a catalogue table's columns, also when the file gives none."""

import polars as pl

from rateagain.data.vocabulary import frame_of
from rateagain.errors import InputError
from rateagain.files.catalogs import limits, names
from rateagain.files.catalogs.cells import as_text
from rateagain.files.catalogs.options import ROLES, Options
from rateagain.files.catalogs.parts import NotACatalogError
from rateagain.files.column_names import plain_name
from rateagain.files.layout import with_first_row_as_header
from rateagain.files.table import HeaderTest, Row, Table, is_number

TITLE_YEAR = r"\(((?:18|19|20)\d\d)(?:[-\u2013]\d{0,4})?\)\s*$"
FILM_GENRES = (
    *("unknown", "Action", "Adventure", "Animation", "Children's", "Comedy", "Crime"),
    *("Documentary", "Drama", "Fantasy", "Film-Noir", "Horror", "Musical", "Mystery"),
    *("Romance", "Sci-Fi", "Thriller", "War", "Western"),
)
"""The flag columns of MovieLens 100K's `u.item`, in order."""

_U_ITEM = ("id", "title", "release date", "video release date", "url", *FILM_GENRES)
_OTHER_NAMES = names.word_set("property predicate relation topic kind")


def header_test(options: Options) -> HeaderTest:
    chosen = {plain_name(str(name)) for name in [*options.named, *(options.header or ())]}
    chosen |= _OTHER_NAMES

    def is_known(cell: str) -> bool:
        if plain_name(cell) in chosen:
            return True
        # A whole line, split at the wrong separator, must not pass for a name.
        return any(names.is_plainly(cell, role) for role in ROLES)

    def is_header(row: Row) -> bool:
        cells = [cell.strip() for cell in row if cell]
        known = sum(is_known(cell) for cell in cells if len(cell) < 40 and not is_number(cell))
        return known > (1 if any(map(is_number, cells)) else 0)

    return is_header


def named_columns(table: Table, options: Options) -> tuple[Table, pl.DataFrame]:
    """The table's body, and its cells as text under distinct names."""
    limits.check_fields(table.name, table.width)
    if table.header is None and options.header is None and _starts_with_names(table):
        table = with_first_row_as_header(table)
    if len(table) and table.is_sheet:
        table = table.skip(as_text(table.column(0)).eq_missing("```"), "that closed a code fence")
    if not len(table):
        raise NotACatalogError(f"{table.name}: there are no rows. Export the catalogue again.")
    columns = [as_text(column) for column in table.cells]
    header = table.header or options.header or _usual_header(table, columns, options)
    if len(header) != table.width:
        raise InputError(
            f"{table.name}: {table.width} columns, but --header names {len(header)}. Name them all."
        )
    named: dict[str, pl.Series] = {}
    for position, (name, column) in enumerate(zip(header, columns, strict=True), 1):
        # Polars would take a name between ^ and $ for a pattern.
        name = " ".join(name.split()).strip("^*") or f"column {position}"
        named[f"{name} ({position})" if name in named else name] = column
    return table, frame_of(named)


def _starts_with_names(table: Table) -> bool:
    """Whether the first row is words that no column repeats, as a header in any language is."""
    if not table.is_sheet or len(table) < 2:
        return False
    return all(
        not any(map(str.isdigit, column[0] or "")) and not (column[1:] == column[0]).any()
        for column in table.cells
        if column[0] is not None
    )


def _usual_header(table: Table, columns: list[pl.Series], options: Options) -> tuple[str, ...]:
    numbered = tuple(f"column {position}" for position in range(1, table.width + 1))
    if len(columns) == len(_U_ITEM) and all(c.is_in(["0", "1"]).all() for c in columns[5:]):
        return _U_ITEM
    if len(columns) > 1 and _is_mostly(columns[0].is_unique()):
        titles = columns[1]
        if len(columns) == 3 and _is_mostly(titles.str.contains(TITLE_YEAR)):
            return ("id", "title", "genres")
        if titles.n_unique() * 2 > len(titles) and _is_mostly(titles.str.contains(r"\pL")):
            return ("id", "title", *numbered[2:])
    if "id" in options.roles:
        return numbered
    raise NotACatalogError(
        f"{table.name}, {table.unit} {table.lines[0]}: this is no header of a catalogue. Add one, "
        "such as id,title,artist or item,property,topic, or give the names with --header."
    )


def _is_mostly(mask: pl.Series) -> bool:
    return mask.sum() * 2 > len(mask)
