"""The several values that one cell may hold."""

import ast
import json
from dataclasses import replace
from typing import Any

import polars as pl

from rateagain.data.glances import holds_any
from rateagain.data.vocabulary import frame_of, id_column, id_text
from rateagain.files.catalogs import names
from rateagain.files.columns import ids_in
from rateagain.files.table import Table

_NAME_KEYS = ("name", "title", "label", "term", "value", "text", "url")
_LONGEST_LIST = 100_000
_LIST_START = r"""^\[\s*["'{\]]|^\{["']|^\[\d+,"""


def as_text(column: pl.Series) -> pl.Series:
    """Any column as text. Lists and records become JSON, as they would be in a CSV file."""
    if column.dtype.is_nested():
        cells = [cell and json.dumps(cell, default=str) for cell in column.to_list()]
        return pl.Series([cell or None for cell in cells], dtype=pl.String)
    if column.dtype in (pl.Binary, pl.Duration):
        return pl.Series(dtype=pl.String).extend_constant(None, len(column))
    return id_column(column)


def with_ids(table: Table, cells: pl.DataFrame, name: str) -> pl.DataFrame:
    """`cells` with the column `name` read as the ratings' ids are, so that 7.0 is 7."""
    ids = cells[name]
    has_id = ids.is_not_null()
    read = ids_in(replace(table, cells=cells).keep(has_id), cells.get_column_index(name), "item")
    if read.equals(ids):
        return cells
    return cells.with_columns(ids.clone().scatter(has_id.arg_true(), read))


def values_in(name: str, items: pl.Series, cells: pl.Series, split: str | None) -> pl.DataFrame:
    """`item` and `value`, with a row for each value in a cell."""
    lists = _lists(name, cells, split)
    values = frame_of({"item": items, "value": cells if lists is None else lists})
    values = values if lists is None else values.explode("value")
    return values.drop_nulls() if values["value"].has_nulls() else values


def _lists(name: str, cells: pl.Series, given: str | None) -> pl.Series | None:
    """Each cell as a list of values, unless none holds several."""
    if (lists := _written_lists(cells)) is not None:
        return lists
    if given is not None:
        return cells.str.split(given) if given else None
    if not holds_any(cells, "|(;,"):
        return None
    filled = cells.drop_nulls()
    if filled.str.contains("|", literal=True).sum() * 500 > len(filled):
        return cells.str.split("|")
    if filled.str.contains(r"^(?:\([^()]*\)\s*)+$").sum() * 2 > len(filled):
        # As in "(French) (Dutch)".
        inside = cells.str.replace(r"^\((.*)\)$", "${1}")
        return inside.str.replace_all(r"\)\s*\(", "|").str.split("|")
    if holds_any(filled, ";"):
        return _outside_brackets(cells, ";")
    if holds_any(filled, ",") and _commas_divide(name, filled):
        return _outside_brackets(cells, ",")
    return None


def first_value(cells: pl.Series) -> pl.Series:
    """Of pictures or links, whose own commas and semicolons divide nothing."""
    lists = _written_lists(cells)
    cells = cells if lists is None else lists.list.first()
    return cells.str.replace(r"(?s)\s*(?:\||[;,\s]\s*https?://).*", "")


def _outside_brackets(cells: pl.Series, mark: str) -> pl.Series:
    return cells.str.extract_all(rf"(?:\([^()]*\)|&#?\w+;|[^{mark}])+")


def _commas_divide(name: str, cells: pl.Series) -> bool:
    """A comma may also be part of one value: "Steen, Jan" or "Delft, Holland"."""
    if names.date_rank(name) is not None:
        return False
    if names.is_people(name):
        is_inverted = cells.str.contains(r"^[^\s,]+,|,\s*[^\s,]+$").sum()
        return names.is_list(name) and is_inverted * 2 < cells.str.contains(",").sum()
    pieces = cells.unique().str.split(",").explode().str.strip_chars()
    return names.is_list(name) or pieces.n_unique() * 2 < cells.n_unique()


def _written_lists(cells: pl.Series) -> pl.Series | None:
    """For a column of lists as JSON or Python writes them."""
    if not holds_any(cells, "[{") or not cells.str.contains(_LIST_START).any():
        return None
    is_list = cells.str.contains(r"""(?s)^\[\s*(?:["'{\d].*)?\]$|^\{["'].*\}$""")
    written = cells.filter(is_list).unique()
    # Polars takes strings far faster than lists.
    joined = ["\0".join(_values(_parsed(cell))) for cell in written]
    return cells.replace(written, pl.Series(joined, dtype=pl.String)).str.split("\0")


def _parsed(cell: str) -> Any:
    for parse in (json.loads, ast.literal_eval) if len(cell) <= _LONGEST_LIST else (json.loads,):
        try:
            return parse(cell)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return cell


def _values(parsed: Any) -> list[str]:
    found = []
    for value in parsed if isinstance(parsed, list) else [parsed]:
        if isinstance(value, dict):
            value = next((value[key] for key in _NAME_KEYS if value.get(key)), None)
        if isinstance(value, str | int | float):
            found.append(id_text(value).encode(errors="replace").decode())
    return found
