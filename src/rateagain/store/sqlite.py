"""A database in one file."""

import json
import os
import sqlite3
import subprocess
import sys
import time
from collections.abc import Collection, Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl
from sqlalchemy import (
    ColumnElement,
    Connection,
    NullPool,
    QueuePool,
    Select,
    Table,
    bindparam,
    create_engine,
    func,
    literal_column,
    select,
    tuple_,
)
from sqlalchemy.exc import DBAPIError

from rateagain.errors import InputError, UnavailableError
from rateagain.store import schema
from rateagain.store.backend import ROWS_A_BATCH, Backend, Rows, driver_of

_PRAGMAS = "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON;"
_MOST_IDLE_WAL_BYTES = 1 << 24
_BULK_CACHE_KB = 200_000
_ROWS_A_STATEMENT = 64
_QUICKLY_REBUILT_BYTES = 1 << 24
_MOST_CLEANING_WAIT_MS = 100
_SEARCH = (
    "import mmap, sys; file = open(sys.argv[1], 'rb'); "
    "content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ); "
    "sys.exit(content.find(sys.stdin.buffer.read()) >= 0)"
)


class Sqlite(Backend):
    refusals = (sqlite3.IntegrityError,)
    begin_reading = "BEGIN"
    begin_writing = begin_upgrading = "BEGIN IMMEDIATE"

    def __init__(self, path: str, patience: float) -> None:
        self.name = path
        self.location = os.path.realpath(Path(path).expanduser())
        self._path, self._patience = Path(self.location), patience
        self._connect(
            "sqlite://",
            creator=lambda: self._open("rw"),
            paramstyle="named",
            poolclass=QueuePool,
            pool_size=8,
            max_overflow=-1,
        )

    def _open(self, mode: str) -> sqlite3.Connection:
        address = f"{self._path.as_uri()}?mode={mode}"
        opened = sqlite3.connect(address, timeout=self._patience, uri=True, check_same_thread=False)
        try:
            opened.executescript(f"{_PRAGMAS} PRAGMA journal_size_limit = {_MOST_IDLE_WAL_BYTES};")
        except sqlite3.Error:
            opened.close()
            raise
        return opened

    def is_failure(self, error: BaseException | None) -> bool:
        return type(error) in (sqlite3.OperationalError, sqlite3.DatabaseError)

    def is_disconnection(self, error: Exception) -> bool:
        return False

    def version(self, create: bool) -> str | None:
        try:
            if create:
                with suppress(FileExistsError):
                    self._path.touch(0o600, exist_ok=False)
            self._identity = self._path.stat()
        except OSError as error:
            if not create and isinstance(error, FileNotFoundError):
                return None
            raise InputError(
                f"Cannot open {self.name}: {error.strerror}. Check the path."
            ) from None
        if not self._path.is_file():
            raise InputError(f"{self.name} is a folder or a device. Name a file, such as site.db.")
        # A writer would fold another program's log into its file; a reader would leave one behind.
        mode = "ro" if Path(f"{self.location}-wal").exists() else "rw"
        probe = create_engine("sqlite://", creator=lambda: self._open(mode), poolclass=NullPool)
        try:
            with probe.connect() as connection:
                return schema.version_of(connection, self.name)
        except DBAPIError as error:
            if getattr(error.orig, "sqlite_errorcode", None) != sqlite3.SQLITE_NOTADB:
                raise
        raise InputError(
            f"{self.name} is not a database, and was left untouched. --db takes an SQLite file or "
            "a postgresql:// URL; a ratings file goes without it."
        )

    def adopt(self) -> None:
        deadline = time.monotonic() + self._patience
        with self.engine.connect() as connection:
            while True:
                try:
                    driver_of(connection).execute("PRAGMA journal_mode = WAL").fetchall()
                    return
                except sqlite3.OperationalError as error:  # This pragma does not wait for locks.
                    if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                        raise
                time.sleep(0.01)

    def discard(self, connection: Connection) -> None:
        for suffix in "", "-wal", "-shm":
            Path(f"{self.location}{suffix}").unlink(missing_ok=True)

    def require_presence(self) -> None:
        with suppress(OSError):
            if os.path.samestat(self._path.stat(), self._identity):
                return
        raise UnavailableError(
            f"The database {self.name} was moved, replaced or deleted. Put it back, or restart."
        )

    @contextmanager
    def try_lock(self, name: str) -> Iterator[bool]:
        from filelock import FileLock, Timeout

        lock = FileLock(f"{self.location}-{name}.lock", mode=0o600, thread_local=False)
        try:
            with suppress(Timeout):
                lock.acquire(blocking=False)
        except OSError as error:
            raise UnavailableError(f"Cannot lock {lock.lock_file}: {error.strerror}.") from None
        try:
            yield lock.is_locked
        finally:
            lock.release()

    def scrub(self, traces: Collection[str | None]) -> bool:
        # `secure_delete` misses the copies that splitting a page leaves in its free space. Only a
        # rebuild removes those, which in a large file is worth it only if there is one.
        is_empty = self._empty_wal()
        if is_empty and any(map(self._may_hold, traces)):
            with self.engine.connect() as connection:
                connection.exec_driver_sql("VACUUM")
            return self._empty_wal()
        return is_empty

    def _empty_wal(self) -> bool:
        with closing(self._open("rw")) as own:
            # It keeps writers out for as long as it waits for readers.
            own.execute(f"PRAGMA busy_timeout = {_MOST_CLEANING_WAIT_MS}")
            return not own.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

    def _may_hold(self, trace: str | None) -> bool:
        if trace is None or self._path.stat().st_size <= _QUICKLY_REBUILT_BYTES:
            return True
        # In another process: closing the file in this one would release SQLite's locks on it.
        search = [sys.executable, "-I", "-S", "-c", _SEARCH, self.location]
        return subprocess.run(search, input=trace.encode(), check=False).returncode != 0

    @staticmethod
    def among(columns: Sequence[ColumnElement[Any]], listed: dict[str, Any]) -> ColumnElement[bool]:
        value: ColumnElement[Any] = literal_column("value")
        each = func.json_each(bindparam("listed", listed["listed"]))
        if len(columns) == 1:
            return columns[0].in_(select(value).select_from(each))
        parts = (func.json_extract(value, literal_column(f"'$[{at}]'")) for at in range(2))
        return tuple_(*columns).in_(select(*parts).select_from(each))

    @staticmethod
    def listed(values: Sequence[Any], width: int) -> dict[str, Any]:
        return {"listed": json.dumps(values)}

    def insert(self, connection: Connection, table: Table, rows: Rows) -> None:
        driver_of(connection).executemany(_inserting(table, table.c.keys(), 1), rows)

    def insert_frame(self, connection: Connection, table: Table, frame: pl.DataFrame) -> None:
        if frame.is_empty():
            return
        # The driver binds None and bool several times slower than numbers.
        frame = frame.select(column.name for column in frame if column.count())
        frame = frame.with_columns(pl.col(pl.Boolean).cast(pl.Int8))
        whole = len(frame) - len(frame) % _ROWS_A_STATEMENT
        for part, count in (frame[:whole], _ROWS_A_STATEMENT), (frame[whole:], 1):
            cells = chain.from_iterable(part.iter_rows(buffer_size=ROWS_A_BATCH // 10))
            statements = zip(*[cells] * (count * frame.width), strict=True)
            driver_of(connection).executemany(_inserting(table, frame.columns, count), statements)

    @contextmanager
    def in_bulk(self, connection: Connection) -> Iterator[None]:
        driver = driver_of(connection)
        [[usual]] = driver.execute("PRAGMA cache_size").fetchall()
        driver.execute(f"PRAGMA cache_size = -{_BULK_CACHE_KB}")  # An index grows at random places.
        try:
            yield
        finally:
            with suppress(sqlite3.Error):  # The connection may have gone with the transaction.
                driver.execute(f"PRAGMA cache_size = {usual}")

    def frames(
        self, connection: Connection, query: Select[Any], schema: pl.Schema
    ) -> Generator[pl.DataFrame, None, None]:
        compiled = query.compile(self.engine)
        cursor = driver_of(connection).execute(str(compiled), compiled.params)
        try:
            while rows := cursor.fetchmany(ROWS_A_BATCH // 10):
                yield pl.DataFrame(rows, schema, orient="row")
        finally:
            cursor.close()


def _inserting(table: Table, columns: Sequence[str], rows: int) -> str:
    names, row = '", "'.join(columns), f"({', '.join('?' * len(columns))})"
    # The whole transaction is undone on an error, so no statement needs a journal of its own.
    return f'INSERT OR FAIL INTO "{table.name}" ("{names}") VALUES {", ".join([row] * rows)}'
