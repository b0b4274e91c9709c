"""A long text file, some lines at a time. Each block is read under the file's own header."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from rateagain.files import limits
from rateagain.files.content import GZIP_MARK, damaged_gzip, regular_file
from rateagain.files.json_tables import is_json
from rateagain.files.reading import Reading
from rateagain.files.several import cells_where_fitting
from rateagain.files.table import Table

LONG = 128 * 2**20
BLOCK = 32 * 2**20
_SAMPLE = 2**16


def text_size(source: Any) -> tuple[int, int]:
    """About how many bytes and lines a file of delimited text has. Zeros for anything else."""
    if (file := regular_file(source)) is not None:
        with suppress(OSError, zlib.error), file.open("rb") as stream:  # Reading will say why.
            start, size = stream.read(_SAMPLE), file.stat().st_size
            if start.startswith(GZIP_MARK):
                unpacker = zlib.decompressobj(31)
                text = unpacker.decompress(start, 16 * _SAMPLE)
                start, size = text, size * len(text) // (len(start) - len(unpacker.unconsumed_tail))
            if b"\n" in start and b"\0" not in start and not is_json(start):
                return size, size * start.count(b"\n") // len(start)
    return 0, 0


def is_long_text(source: Any) -> bool:
    return text_size(source)[0] > LONG


def tables_of_text(name: str, piece_of: str, reading: Reading) -> Iterator[Table]:
    header, above_header, lines_before = b"", 0, 0
    for block in _blocks(Path(name).expanduser(), name):
        text = header + block
        grid = cells_where_fitting(text, name, *reading.for_cells[:4], piece_of=piece_of)
        height, line = header.count(b"\n"), pl.first().cast(pl.Int64)
        shift = lines_before - height
        moved = line + pl.when(line > height).then(shift).otherwise(above_header)
        grid = replace(grid, lines=grid.lines.to_frame().select(moved).to_series())
        tables = [reading.with_header(table) for table in reading.bodies(grid)]
        if not lines_before or len(tables) > 1:  # An appended sheet brings a new header.
            header, above_header = _header_lines(text, grid, tables[-1], shift)
        lines_before += block.count(b"\n")
        yield from tables


def _header_lines(text: bytes, grid: Table, body: Table, shift: int) -> tuple[bytes, int]:
    """The lines from the row that heads `body` up to its first, and how many lie above them."""
    if body.header is None or not len(body):
        return b"", 0
    above = grid.keep(grid.lines < body.lines[0]).cells.rows()
    row = max(at for at, cells in enumerate(above) if set(body.header) - {""} <= set(cells))
    first, stop = grid.lines[row] - shift - 1, body.lines[0] - shift - 1
    return b"\n".join(text.split(b"\n", stop)[first:stop]) + b"\n", first + shift


def _blocks(file: Path, name: str) -> Iterator[bytes]:
    with file.open("rb") as raw:
        is_packed = raw.peek(2).startswith(GZIP_MARK)
        stream: io.BufferedIOBase = gzip.GzipFile(fileobj=raw) if is_packed else raw
        try:
            while block := stream.read(BLOCK):
                limits.check_unpacked(name, file.stat().st_size, stream.tell())
                yield block + _rest_of_row(stream, block.count(b'"'))
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise damaged_gzip(name, error) from None


def _rest_of_row(stream: io.BufferedIOBase, quotes: int) -> bytes:
    """A quoted cell may hold line breaks."""
    rest = bytearray()
    while len(rest) <= limits.LONGEST_LINE and (line := stream.readline(limits.LONGEST_LINE + 1)):
        rest += line
        if not (quotes := quotes + line.count(b'"')) % 2:
            break
    return bytes(rest)
