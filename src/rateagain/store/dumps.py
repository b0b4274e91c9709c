"""A whole store as one file of JSON lines, for backups and for moving to another database.

The first line names the scale and the tables, with their columns and lengths. Each further line
is a row of the next table.
"""

import gzip
import io
import json
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, cast

import polars as pl
from sqlalchemy import Connection, Select, Table, func, or_, select

from rateagain.data.scale import Scale
from rateagain.errors import InputError
from rateagain.files.atomic import replacing
from rateagain.files.content import GZIP_MARK, STANDARD_INPUT
from rateagain.files.sources import name_of
from rateagain.store import schema, tables
from rateagain.store.backend import ROWS_A_BATCH, backend_of
from rateagain.store.database import Store, head_of
from rateagain.store.erasing import SALT
from rateagain.store.importing import IMAGES
from rateagain.store.scales import IS_DECLARED
from rateagain.store.statements import schema_of

SETTINGS = [IMAGES, IS_DECLARED, SALT]
"""The others are the secret, or belong to the model."""

_MARK = b'{"rateagain": "whole store"'
_NOT_CONTENT = {schema.VERSION_TABLE, "head", "keys", "model_parts", "refits"}
_DTYPES = {str(each): each for each in (pl.String, pl.Int64, pl.Float64, pl.Boolean)}
_DAMAGE = (
    *(AttributeError, KeyError, TypeError, ValueError, pl.exceptions.PolarsError),
    *(EOFError, gzip.BadGzipFile, zlib.error),
)


@dataclass(frozen=True)
class Dump:
    name: str
    last: int
    """The log's last position, which an erasure may have left without a row."""
    scale: Scale
    tables: dict[str, pl.DataFrame]


def content_tables(connection: Connection) -> list[Table]:
    """Those that others refer to come first."""
    return [
        table
        for table in schema.reflected(connection).sorted_tables
        if table.name not in _NOT_CONTENT
    ]


def content_of(table: Table) -> Select[Any]:
    rows = select(table)
    if table.name != tables.settings.name:
        return rows
    return rows.where(or_(*(table.c.name == name for name in SETTINGS)))


def write_dump(store: Store, path: str | None) -> None:
    """To a file, packed if it ends in `.gz`, or to standard output."""
    with store.reading() as connection, _created(path) as stream:
        head, content = head_of(connection), content_tables(connection)
        listed = {table.name: _described(connection, table) for table in content}
        scale = [head.scale.low, head.scale.high, head.scale.step]
        facts = {"schema": schema.VERSIONS[-1], "last": head.log, "scale": scale, "tables": listed}
        stream.write(json.dumps({"rateagain": "whole store", **facts}).encode() + b"\n")
        for table in content:
            query = content_of(table).order_by(*table.primary_key or table.c)
            for frame in backend_of(connection).frames(connection, query, schema_of(table.c)):
                stream.write(frame.write_ndjson().encode())
        stream.flush()


def _described(connection: Connection, table: Table) -> dict[str, Any]:
    rows = connection.scalar(select(func.count()).select_from(content_of(table).subquery()))
    return {"rows": rows, "columns": {name: str(kind) for name, kind in schema_of(table.c).items()}}


@contextmanager
def _created(path: str | None) -> Iterator[BinaryIO]:
    if path is None:
        yield sys.stdout.buffer
        return
    with replacing(path, is_private=True) as temporary, temporary.open("wb") as stream:
        if path.lower().endswith(".gz"):
            with gzip.GzipFile("", "wb", 3, stream) as packed:
                yield cast(BinaryIO, packed)
        else:
            yield stream


@contextmanager
def _opened(path: str) -> Iterator[BinaryIO]:
    if path == STANDARD_INPUT:
        yield sys.stdin.buffer
        return
    with Path(path).expanduser().open("rb") as stream:
        is_packed = stream.peek().startswith(GZIP_MARK)
        yield cast(BinaryIO, gzip.GzipFile(fileobj=stream)) if is_packed else stream


def is_dump(path: str) -> bool:
    """Uses up nothing of a pipe. If the file cannot be read, the reader of ratings says why."""
    with suppress(OSError, EOFError, ValueError, RuntimeError, zlib.error):
        if path == STANDARD_INPUT or Path(path).expanduser().is_file():
            with _opened(path) as stream:
                can_peek = isinstance(stream, io.BufferedReader | gzip.GzipFile)
                return can_peek and bool(stream.peek(len(_MARK)).startswith(_MARK))  # type: ignore[attr-defined]
    return False


def read_dump(path: str) -> Dump:
    name = name_of(path)
    try:
        with _opened(path) as stream:
            facts = json.loads(stream.readline())
            if facts["schema"] not in schema.VERSIONS:
                raise InputError(f"{name} is from a newer version of rateagain. Upgrade rateagain.")
            frames = {table: _read_table(stream, **its) for table, its in facts["tables"].items()}
            if stream.read().strip():
                raise ValueError("it has too many lines")
            return Dump(name, int(facts["last"]), Scale(*facts["scale"]), frames)
    except InputError:
        raise
    except _DAMAGE as error:
        raise damaged(name, error) from None


def damaged(name: str, error: Exception) -> InputError:
    cause = str(error).partition("\n")[0][:200]
    return InputError(f"{name} is damaged or incomplete ({cause}). Export it again.")


def _read_table(stream: BinaryIO, rows: int, columns: dict[str, str]) -> pl.DataFrame:
    types = pl.Schema({column: _DTYPES[kind]() for column, kind in columns.items()})
    parts = [pl.DataFrame(schema=types)]
    for first in range(0, rows, ROWS_A_BATCH):
        if not (lines := b"".join(islice(stream, min(ROWS_A_BATCH, rows - first)))):
            break
        parts.append(pl.read_ndjson(lines, schema=types))
    if len(whole := pl.concat(parts)) != rows:
        raise ValueError("it ends too soon")
    return whole
