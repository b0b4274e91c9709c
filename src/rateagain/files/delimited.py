"""Splitting text into cells, keeping the line on which each row starts."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import polars as pl

from rateagain.errors import InputError
from rateagain.files import limits
from rateagain.files.formulas import unescaped
from rateagain.files.separators import NO_SEPARATOR, SPACES, find_separator, named_separator
from rateagain.files.table import HeaderTest, Table, quoted

_EXCEL_HINT = re.compile(rb'"?sep=([^\n"])"?[,;\t]*(?=\n)', re.IGNORECASE)
_ROWS_A_BATCH = 50_000


def read_delimited(
    text: bytes, name: str, separator: str | None, is_header: HeaderTest, least_columns: int
) -> Table:
    """Every line as a row of text cells: title rows, the header and empty rows too."""
    _check_line_lengths(text, name)
    if hint := _EXCEL_HINT.match(text):
        separator, text = separator or hint[1].decode(), text[hint.end() :]
    head = _head(text)
    if separator is None:
        separator = find_separator(head, is_header, least_columns)
    else:
        separator = named_separator(separator)
    table = _split_regular(text, name, separator, head) or _split_irregular(text, name, separator)
    if b"'" in text:
        table = replace(table, cells=table.cells.select(unescaped(pl.all())))
    return table


def _head(text: bytes) -> list[str]:
    start = io.BytesIO(text)
    lines = start.readlines(2**16) + start.readlines(1)
    return [line.decode().removesuffix("\n") for line in lines[: limits.HEAD_ROWS]]


def _check_line_lengths(text: bytes, name: str) -> None:
    start = 0
    while len(text) - start > limits.LONGEST_LINE:
        end = text.rfind(b"\n", start, start + limits.LONGEST_LINE + 1)
        if end < 0:
            line = text.count(b"\n", 0, start) + 1
            raise InputError(
                f"{name}, line {line}: longer than {limits.LONGEST_LINE // 2**20} MiB. "
                "Save the table with one row a line."
            )
        start = end + 1


def _split_regular(text: bytes, name: str, separator: str, head: list[str]) -> Table | None:
    """Split at Polars' speed, if each row is one line and none is wider than those of the head."""
    has_quotes = b'"' in text
    if separator == SPACES or len(separator.encode()) > 1:
        if has_quotes or NO_SEPARATOR.encode() in text:
            return None
        text, separator = _with_one_byte_separator(text, separator), NO_SEPARATOR
        head = _head(text)
    if has_quotes and not _is_plainly_quoted(text, separator):
        return None
    widths = [line.count(separator) + 1 for line in head]
    width = max(widths)
    place = f"{name}, line {widths.index(width) + 1}"
    limits.check_shape(place, text.count(b"\n"), width, len(text))
    try:
        cells = pl.read_csv(
            text,
            has_header=False,
            separator=separator,
            quote_char='"' if has_quotes else None,
            schema={str(position): pl.String for position in range(width)},
            missing_columns="insert",
            raise_if_empty=False,
        )
    except pl.exceptions.PolarsError:
        return None
    table = Table.of_columns(name, cells.get_columns(), None, "line")
    # Trimming is a tenth of the time, and most large files have nothing to trim.
    may_be_padded = has_quotes or not text.isascii() or b" " in text
    return table.trimmed() if may_be_padded or (separator != "\t" and b"\t" in text) else table


def _with_one_byte_separator(text: bytes, separator: str) -> bytes:
    if separator != SPACES:
        return text.replace(separator.encode(), NO_SEPARATOR.encode())
    text = text.replace(b"\t", b" ")
    while b"  " in text:
        text = text.replace(b"  ", b" ")
    text = text.replace(b"\n ", b"\n").replace(b" \n", b"\n").lstrip(b" ")
    return text.replace(b" ", NO_SEPARATOR.encode())


def _is_plainly_quoted(text: bytes, separator: str) -> bool:
    """Whether quotes only enclose whole cells on one line. Polars may misread any others."""
    mark = f"\\x{ord(separator):02x}"
    pattern = rf'\A(?:(?:"(?:[^"\n]|"")*"|[^"\n{mark}]*)[\n{mark}])*\z'
    return bool(pl.Series([text.decode()]).str.contains(pattern).item())


def _split_irregular(text: bytes, name: str, separator: str) -> Table:
    rows = _rows(text.decode(), name, separator)
    schema = {"line": pl.UInt32, "cells": pl.String}
    batches = []
    # Polars takes strings far faster than lists, and the text holds no NUL.
    while batch := [(line, "\0".join(row)) for line, row in islice(rows, _ROWS_A_BATCH)]:
        batches.append(pl.DataFrame(batch, schema=schema, orient="row"))
    lines, cells = pl.concat(batches).with_columns(pl.col("cells").str.split("\0")).get_columns()
    widest = cells.list.len().arg_max() or 0
    width = len(cells[widest])
    limits.check_shape(f"{name}, line {lines[widest]}", len(lines), width, len(text))
    columns = cells.list.to_struct(fields=[str(position) for position in range(width)])
    return Table(name=name, cells=columns.struct.unnest(), lines=lines).trimmed()


def _rows(text: str, name: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Unlike the csv module, takes `::`, runs of spaces, and padding after a closing quote."""
    if separator == SPACES:
        cell = re.compile(r'[ \t]*+(?:"((?:[^"]++|"")*+)"(?=\s)|([^ \t\n]*+))[ \t]*+(\n?)')
    else:
        end = rf"{re.escape(separator)}|(\n)"
        cell = re.compile(rf'(?: *+"((?:[^"]++|"")*+)" *+|([^\n]*?))(?:{end})')
    line = first_line = 1
    row: list[str] = []
    for match in cell.finditer(text):
        enclosed, bare, ends_row = match.groups()
        if enclosed is not None:
            row.append(enclosed.replace('""', '"'))
            line += enclosed.count("\n")
        elif bare.lstrip().startswith('"') and bare.count('"') % 2:
            raise InputError(
                f"{name}, line {line}: the quote that opens {quoted(bare)} is not closed. "
                "Close it, and double any quote inside the cell."
            )
        else:
            row.append(bare)
        if ends_row:
            yield first_line, row
            line += 1
            first_line, row = line, []
