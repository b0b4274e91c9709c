"""What SQLite and PostgreSQL do differently."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Generator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, ClassVar

import polars as pl
from sqlalchemy import ColumnElement, Connection, Engine, Select, Table, create_engine

Rows = Sequence[Sequence[Any]]

ROWS_A_BATCH = 50_000


class Backend(ABC):
    location: str
    name: str
    """Safe to print."""
    engine: Engine

    refusals: ClassVar[tuple[type[Exception], ...]]
    """The driver's errors for a row that does not fit its table."""
    begin_reading: ClassVar[str]
    begin_writing: ClassVar[str]
    begin_upgrading: ClassVar[str]

    @abstractmethod
    def is_failure(self, error: BaseException | None) -> bool:
        """Whether the driver tells of the database's state, and not of a wrong statement."""

    @abstractmethod
    def is_disconnection(self, error: Exception) -> bool:
        """Whether a new connection could well succeed at once."""

    @abstractmethod
    def version(self, create: bool) -> str | None:
        """`schema.version_of`, without changing a byte of a database that exists."""

    @abstractmethod
    def adopt(self) -> None:
        """Lasting settings, for a database that is known to be ours."""

    @abstractmethod
    def discard(self, connection: Connection) -> None:
        """Remove the database, which holds nothing."""

    @abstractmethod
    def require_presence(self) -> None:
        """Raise `UnavailableError` if a write would succeed and yet be lost."""

    @abstractmethod
    def try_lock(self, name: str) -> AbstractContextManager[bool]: ...

    @abstractmethod
    def scrub(self, traces: Collection[str | None]) -> bool:
        """Remove what the files still hold of deleted rows. False if they are in use."""

    @staticmethod
    @abstractmethod
    def among(columns: Sequence[ColumnElement[Any]], listed: dict[str, Any]) -> ColumnElement[bool]:
        """Whether one column, or a pair of text columns, is among the `listed` values."""

    @staticmethod
    @abstractmethod
    def listed(values: Sequence[Any], width: int) -> dict[str, Any]:
        """The parameters of `among`. Their number does not grow with the list."""

    @abstractmethod
    def insert(self, connection: Connection, table: Table, rows: Rows) -> None:
        """Add rows that have every column, in the table's order."""

    @abstractmethod
    def insert_frame(self, connection: Connection, table: Table, frame: pl.DataFrame) -> None: ...

    def in_bulk(self, connection: Connection) -> AbstractContextManager[None]:
        """Spend memory and patience on a transaction that touches much of the log."""
        return nullcontext()

    @abstractmethod
    def frames(
        self, connection: Connection, query: Select[Any], schema: pl.Schema
    ) -> Generator[pl.DataFrame, None, None]:
        """The result in parts, for which memory is all that is needed at a time."""

    def _connect(self, url: Any, **options: Any) -> None:
        # The driver starts no transaction of its own, so only `begin_` statements do.
        self.engine = create_engine(
            url,
            isolation_level="AUTOCOMMIT",
            hide_parameters=True,
            pool_use_lifo=True,
            execution_options={"backend": self},
            **options,
        )


def backend_of(connection: Connection) -> Backend:
    backend: Backend = connection.get_execution_options()["backend"]
    return backend


def driver_of(connection: Connection) -> Any:
    return connection.connection.dbapi_connection
