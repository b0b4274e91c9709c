"""Parquet in pieces, which can be read one after another or on different machines."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import polars as pl

from rateagain.errors import InputError
from rateagain.files.answers import Answers
from rateagain.files.content import read_content, regular_file
from rateagain.files.folders import Member, with_partitions
from rateagain.files.frames import PARQUET_FAULTS, damaged_parquet, table_of_frame
from rateagain.files.reading import Reading
from rateagain.files.several import listed
from rateagain.files.table import Table

MOST_ROWS = 2_000_000


@dataclass(frozen=True)
class Chunk:
    """Some rows of one file."""

    path: str
    """Absolute, for a process that has another working folder."""
    name: str
    """The file, as the user would call it."""
    first: int
    rows: int
    piece_of: str
    """The file or folder that the user named."""


def chunks_of(
    source: str | os.PathLike[str] | Sequence[str | os.PathLike[str]], most_rows: int = MOST_ROWS
) -> list[Chunk]:
    """A Parquet file, a list of them or a folder, cut up by its metadata alone.

    An empty file gives one chunk with no rows.
    """
    return [chunk for file in listed(source) for chunk in _chunks_of_file(file, most_rows)]


def read_chunk(chunk: Chunk, **options: Any) -> Answers:
    """A chunk's answers, checked as by `read_ratings`. `joined` makes `Ratings` of several."""
    reading = Reading.of(**options)
    if reading.sheet is not None and not reading.has_others:
        raise InputError(f"{chunk.name}: not a workbook, so it has no sheets. Leave out --sheet.")
    return reading.answers(table_of_chunk(chunk, reading))


def is_parquet(source: object) -> bool:
    if (file := regular_file(source)) is not None:
        with suppress(OSError), file.open("rb") as stream:  # Reading it will say what is wrong.
            return stream.read(5) in (b"PAR1\x15", b"PAR1\x00")
    return False


def table_of_chunk(chunk: Chunk, reading: Reading) -> Table:
    with _scanning(chunk.path, chunk.name) as scan:
        head = table_of_frame(pl.DataFrame(schema=scan.collect_schema()), chunk.name)
        # Such as the text of reviews, which can be many times the rest.
        idle = [pl.lit(None, pl.Boolean).alias(name) for name in reading.idle_columns(head)]
        frame = scan.slice(chunk.first, chunk.rows).with_columns(idle).collect()
    table = table_of_frame(frame.rechunk(), chunk.name)
    table = replace(table, lines=table.lines + chunk.first, piece_of=chunk.piece_of)
    return with_partitions(table, reading.chosen)


def _chunks_of_file(file: Any, most_rows: int) -> list[Chunk]:
    if not isinstance(file, str | os.PathLike):
        raise InputError(
            f"Only Parquet files can be read in pieces, not a {type(file).__name__}. "
            "Give a file, a list of files or a folder."
        )
    name = os.fspath(file)
    if not is_parquet(name):
        if name != "-" and not os.path.exists(os.path.expanduser(name)):  # noqa: PTH110, PTH111
            read_content(name, name)  # It says why.
        raise InputError(
            f"{name}: not a Parquet file, and only those can be read in pieces. Convert it."
        )
    path = str(Path(name).expanduser().absolute())
    with _scanning(path, name) as scan:
        rows = scan.select(pl.len()).collect().item()
    count = max(1, -(-rows // most_rows))
    cuts = [rows * number // count for number in range(count + 1)]
    piece_of = file.folder if isinstance(file, Member) else name
    return [Chunk(path, name, first, stop - first, piece_of) for first, stop in pairwise(cuts)]


@contextmanager
def _scanning(path: str, name: str) -> Iterator[pl.LazyFrame]:
    try:
        yield pl.scan_parquet(path, glob=False, hive_partitioning=False)
    except FileNotFoundError:
        raise InputError(
            f"{name}: no such file. Every machine that reads it must have it at {path}."
        ) from None
    except PARQUET_FAULTS:
        raise damaged_parquet(name) from None
