"""Any file or frame as a `Table`. Knows formats and layout, and nothing about ratings."""

import io
import logging
import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Protocol, TypeAlias

import polars as pl

from rateagain.errors import InputError
from rateagain.files.content import STANDARD_INPUT, WESTERN, as_utf8, read_content, without_fence
from rateagain.files.delimited import read_delimited
from rateagain.files.frames import PARQUET_FAULTS, damaged_parquet, table_of_frame, table_of_object
from rateagain.files.json_tables import is_json, read_json
from rateagain.files.layout import find_body, without_empty_rows
from rateagain.files.table import HeaderTest, Table
from rateagain.files.workbooks import is_workbook, read_workbook


class ArrowStream(Protocol):
    """A pandas frame or an Arrow table, named without importing either library."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


TableSource: TypeAlias = (
    str | os.PathLike[str] | pl.DataFrame | pl.LazyFrame | ArrowStream | Iterable[Any]
)


def read_table(
    source: TableSource,
    is_header: HeaderTest,
    *,
    least_columns: int = 2,
    separator: str | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
) -> Table:
    """The rows of `source` that hold something. The content decides the format, not the name.

    `is_header` knows the caller's column names; a text file with no such row has no header.
    `least_columns` is how many the caller needs, which helps to find the separator.
    """
    cells = read_cells(source, is_header, least_columns, separator, encoding, sheet)
    return body_of(cells, is_header)


def read_cells(
    source: TableSource,
    is_header: HeaderTest,
    least_columns: int,
    separator: str | None,
    encoding: str | None,
    sheet: str | int | None,
) -> Table:
    """`read_table`, before the header and the body of a sheet are found."""
    if not isinstance(source, str | os.PathLike):
        return table_of_object(source)
    path = os.fspath(source)
    name = name_of(path)
    data = read_content(path, name)
    return cells_of_content(data, name, is_header, least_columns, separator, encoding, sheet)


def body_of(cells: Table, is_header: HeaderTest) -> Table:
    return find_body(cells, is_header) if cells.is_sheet else without_empty_rows(cells)


def name_of(path: str) -> str:
    return "standard input" if path == STANDARD_INPUT else path


def table_of_content(
    data: bytes, name: str, is_header: HeaderTest, *how: Any, **more: Any
) -> Table:
    """`read_table` for bytes in memory, with the arguments of `cells_of_content`."""
    return body_of(cells_of_content(data, name, is_header, *how, **more), is_header)


def cells_of_content(
    data: bytes,
    name: str,
    is_header: HeaderTest,
    least_columns: int,
    separator: str | None,
    encoding: str | None,
    sheet: str | int | None,
    guess_level: int = logging.WARNING,
    piece_of: str | None = None,
) -> Table:
    """`read_cells` for bytes in memory. A guessed encoding is logged at `guess_level`."""
    if is_workbook(data):
        return replace(read_workbook(data, name, sheet, is_header, least_columns), is_sheet=True)
    if sheet is not None:
        raise InputError(f"{name}: not a workbook, so it has no sheets. Leave out --sheet.")
    if data.startswith(b"PAR1") and b"\0" in data:
        return _read_parquet(data, name)
    data, found_encoding = as_utf8(data, name, encoding)
    data = without_fence(data)
    if separator is None and is_json(data):
        table = read_json(data, name, is_header)
    else:
        grid = read_delimited(data, name, separator, is_header, least_columns)
        table = replace(grid, is_sheet=True)
    table = replace(table, piece_of=piece_of)
    if encoding is None and found_encoding == WESTERN:
        table.note("read the text as Latin-1. If ids look garbled, give --encoding.", guess_level)
    return table


def _read_parquet(data: bytes, name: str) -> Table:
    try:
        return table_of_frame(pl.read_parquet(io.BytesIO(data)), name)
    except PARQUET_FAULTS:
        raise damaged_parquet(name) from None
