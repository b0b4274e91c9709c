"""Opening a database, and its transactions."""

import json
import re
import secrets
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from typing import Any, NamedTuple, Self, TypeVar

from sqlalchemy import Connection, delete, exc, insert, select, update

from rateagain.data.scale import Scale
from rateagain.errors import InputError, UnavailableError
from rateagain.store import schema, tables
from rateagain.store.backend import Backend, driver_of
from rateagain.store.sqlite import Sqlite
from rateagain.store.statements import Prepared

Result = TypeVar("Result")

PATIENCE = 12.0
"""Seconds to wait for the write lock: enough for an import of a million ratings to end."""
_SECRET = "secret"

_HEAD = Prepared(select(tables.head))
_scale = lru_cache(maxsize=8)(Scale)  # Checking one costs more than the query does.


class NoDatabaseError(InputError):
    """Nothing is there yet."""


class Head(NamedTuple):
    """`log` is the last position written, and never falls. The next four are counters."""

    log: int
    catalog: int
    model: int
    erasures: int
    keys: int
    scale: Scale


def head_of(connection: Connection) -> Head:
    return _as_head(_HEAD.run(connection).fetchall()[0])


def _as_head(row: Sequence[Any]) -> Head:
    return Head._make((*row[:5], _scale(*row[5:])))


def bump(connection: Connection, counter: str) -> int:
    """Tell every server that something changed. Gives the counter's new value."""
    column = tables.head.c[counter]
    connection.execute(update(tables.head).values({column: column + 1}))
    return int(connection.execute(select(column)).scalar_one())


def setting_of(connection: Connection, name: str) -> Any | None:
    value = connection.scalar(select(tables.settings.c.value).where(tables.settings.c.name == name))
    return None if value is None else json.loads(value)


def put_setting(connection: Connection, name: str, value: Any) -> None:
    connection.execute(delete(tables.settings).where(tables.settings.c.name == name))
    connection.execute(insert(tables.settings).values(name=name, value=json.dumps(value)))


class Store:
    """Safe to share between threads. `str(store)` holds no password, but `location` may."""

    def __init__(self, backend: Backend, patience: float) -> None:
        self.location = backend.location
        self._backend, self.patience = backend, patience
        self._writer = threading.Lock()  # SQLite's own queue is a loop of sleeps.

    @classmethod
    def open(cls, db: str, *, create: bool = False, patience: float = PATIENCE) -> Self:
        """Open an SQLite file or a `postgresql://` URL, and bring its schema up to date."""
        store = cls(_backend_for(str(db), patience), patience)
        try:
            with store._available():
                store._upgrade(create)
        except BaseException:
            store.close()
            raise
        return store

    def _upgrade(self, create: bool) -> None:
        version = self._backend.version(create)
        if version is None and not create:
            raise NoDatabaseError(
                f"There is no database of rateagain at {self}. Check --db, or make one with "
                "`rateagain import`."
            )
        self._backend.adopt()
        if version != schema.VERSIONS[-1]:
            with self._transaction(self._backend.begin_upgrading) as connection:
                schema.version_of(connection, str(self))  # Another process may have been first.
                schema.upgrade(connection)

    def __str__(self) -> str:
        return self._backend.name

    def __repr__(self) -> str:
        return f"<Store: {self}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._backend.engine.dispose()

    def discard_if_unused(self) -> None:
        """Undo `create`."""
        with self.writing() as connection:
            if not any(head_of(connection)[:-1]):
                self._backend.discard(connection)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """One consistent snapshot."""
        with self._available(), self._transaction(self._backend.begin_reading) as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """Holds the one write lock, so that log order is commit order. Durable on exit."""
        if not self._writer.acquire(timeout=self.patience):
            raise UnavailableError(f"The database {self} is busy with a long write.")
        try:
            self._backend.require_presence()
            with self._available(), self._transaction(self._backend.begin_writing) as connection:
                yield connection
        finally:
            self._writer.release()

    def rows(self, query: Prepared, values: Sequence[Any] = (), **given: Any) -> list[Any]:
        """One query, at the least cost."""

        def fetch() -> list[Any]:
            pooled = self._backend.engine.raw_connection()
            try:
                return list(
                    query.run_on(self._backend, pooled.dbapi_connection, values, **given).fetchall()
                )
            except BaseException:
                pooled.invalidate()
                raise
            finally:
                pooled.close()

        with self._available():
            return self._reconnecting(fetch)

    def head(self) -> Head:
        return _as_head(self.rows(_HEAD)[0])

    @contextmanager
    def try_lock(self, name: str) -> Iterator[bool]:
        """Whether this caller got the lock, across processes. Its death frees it."""
        with ExitStack() as held:
            with self._available():
                is_taken = held.enter_context(self._backend.try_lock(name))
            yield is_taken

    def setting(self, name: str) -> Any | None:
        with self.reading() as connection:
            return setting_of(connection, name)

    def set_setting(self, name: str, value: Any) -> None:
        with self.writing() as connection:
            put_setting(connection, name, value)

    def secret(self) -> str:
        """Random, made once, and the same for every server on this database."""
        if self.setting(_SECRET) is None:
            with self.writing() as connection:
                if setting_of(connection, _SECRET) is None:
                    put_setting(connection, _SECRET, secrets.token_urlsafe(32))
        return str(self.setting(_SECRET))

    def scrub(self, users: Collection[str | None]) -> bool:
        """After an erasure: leave no copy of deleted rows in SQLite's files, unless it is busy.

        The file is rebuilt if it may still spell one of `users`, so name them only once the
        saved model no longer does. None is anyone. Gives whether it was done.
        """
        with self._available():
            return self._backend.scrub(users)

    @contextmanager
    def _transaction(self, beginning: str) -> Iterator[Connection]:
        def begin() -> Connection:
            connection = self._backend.engine.connect()
            try:
                driver_of(connection).execute(beginning)
            except BaseException:
                _abandon(connection)
                raise
            return connection

        connection = self._reconnecting(begin)
        try:
            connection.begin()
            yield connection
            connection.commit()
        except BaseException as error:
            if self._is_failure(error) or not isinstance(error, Exception):
                _abandon(connection)
            raise
        finally:
            connection.close()

    def _reconnecting(self, attempt: Callable[[], Result]) -> Result:
        """A pooled connection may have died while the server was away. The rest then did too."""
        try:
            return attempt()
        except Exception as error:
            if self._backend.is_failure(error):
                self._backend.engine.dispose()
            if not self._backend.is_disconnection(error):
                raise
        return attempt()

    def _is_failure(self, error: BaseException) -> bool:
        cause = error.orig if isinstance(error, exc.DBAPIError) else error
        return isinstance(cause, exc.TimeoutError) or self._backend.is_failure(cause)

    @contextmanager
    def _available(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if not self._is_failure(error):
                raise
            reason = str(getattr(error, "orig", error)).partition("\n")[0].rstrip(".")
            raise UnavailableError(f"The database {self} is unavailable: {reason}.") from error


def _abandon(connection: Connection) -> None:
    """Closing rolls back, and cannot hang as a rollback can."""
    connection.invalidate()
    connection.close()


def _backend_for(db: str, patience: float) -> Backend:
    url = re.match(r"\s*([\w+]+)://", db)
    if url is None:
        if not db.strip() or db == ":memory:" or re.search(r"^postgres(ql)?:|\bpassword=", db):
            raise InputError("--db takes the path of an SQLite file, or a postgresql:// URL.")
        return Sqlite(db, patience)
    if url[1].lower().partition("+")[0] not in ("postgresql", "postgres"):
        raise InputError(
            f"Cannot use a {url[1]}:// URL. Give an SQLite file's path, or a postgresql:// URL."
        )
    try:
        from rateagain.store.postgres import Postgres
    except ImportError:
        raise InputError(
            "PostgreSQL needs a driver. Install it with: pip install 'rateagain[postgres]'"
        ) from None
    return Postgres(db.strip(), patience)
