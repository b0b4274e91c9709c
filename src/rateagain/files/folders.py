"""A folder of files that are one table, as Spark, Dask and DuckDB write them."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from rateagain.errors import InputError
from rateagain.files.column_names import Choices, plain_name, role_of
from rateagain.files.table import Table

_NOT_DATA = re.compile(r"[._].*|~\$.*|.*\.crc|thumbs\.db|desktop\.ini", re.IGNORECASE)
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class Member:
    """A file, and the folder that the user named in its place."""

    path: str
    folder: str

    def __fspath__(self) -> str:
        return self.path


def is_folder(path: str | os.PathLike[str]) -> bool:
    return os.fspath(path) != "-" and os.path.isdir(os.path.expanduser(path))  # noqa: PTH111, PTH112


def members_of(path: str | os.PathLike[str]) -> list[Member]:
    """The files in a folder and below it, with `part-2` before `part-10`."""
    folder = os.fspath(path)
    top = Path(folder).expanduser()
    if (top / "_delta_log").exists():
        raise InputError(
            f"{folder}: a Delta table, whose folder also keeps rows that were deleted. "
            "Export it to plain Parquet."
        )

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: cannot be read ({error.strerror}). Check its rights.")

    found = []
    for parent, folders, files in os.walk(top, onerror=refuse, followlinks=True):
        folders[:] = [name for name in folders if not _NOT_DATA.fullmatch(name)]
        inside = Path(folder) / Path(parent).relative_to(top)
        found += [str(inside / name) for name in files if not _NOT_DATA.fullmatch(name)]
    if not found:
        raise InputError(f"{folder}: this is a folder with no files. Check its name.")
    return [Member(file, folder) for file in sorted(found, key=_natural_order)]


def _natural_order(path: str) -> tuple[list[str | int], str]:
    pieces = re.split(r"([0-9]+)", path)
    return [int(piece) if at % 2 else piece for at, piece in enumerate(pieces)], path


def with_partitions(table: Table, chosen: Choices) -> Table:
    """Adds the columns that were moved into folders' names, as in `trial=2/part-0.parquet`."""
    if table.piece_of in (None, table.name) or table.header is None:
        return table
    header, cells = table.header, table.cells
    wanted = {plain_name(str(column)) for column in chosen.values() if column is not None}
    lacking = set(chosen) - set(map(role_of, header))
    for folder in Path(os.path.relpath(table.name, table.piece_of)).parts[:-1]:
        name, equals, value = map(unquote, folder.partition("="))
        is_needed = plain_name(name) in wanted or role_of(name) in lacking
        if equals and is_needed and name not in header:
            cell = pl.lit(None if value in ("", _NO_VALUE) else value, pl.String)
            header, cells = (*header, name), cells.with_columns(cell.alias(folder))
    return replace(table, header=header, cells=cells)
