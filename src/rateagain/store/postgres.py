"""A database on a PostgreSQL server. Importing this needs the extra `postgres`."""

import hashlib
import io
import math
from collections.abc import Collection, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import polars as pl
import psycopg
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import (
    ARRAY,
    BigInteger,
    ColumnElement,
    Connection,
    Select,
    Table,
    Text,
    any_,
    bindparam,
    select,
    text,
    tuple_,
)

from rateagain.errors import InputError
from rateagain.store import schema
from rateagain.store.backend import ROWS_A_BATCH, Backend, Rows, driver_of

_UPGRADE_LOCK = 0x72617465
_FAILURES = (
    psycopg.OperationalError,
    psycopg.InterfaceError,
    psycopg.InternalError,
    psycopg.errors.InsufficientPrivilege,
    psycopg.errors.InvalidSchemaName,
)
_MOST_CONNECTING_SECONDS = 5
_GRACE = 1.25
"""A server that is only waiting for a lock says so before it is taken for frozen."""
_BULK_SILENCE_SECONDS = 600
_CONNECTING = {
    "application_name": "rateagain",
    "client_encoding": "utf8",
    "keepalives_idle": "30",
}
_SESSION = {
    "idle_in_transaction_session_timeout": "5min",  # Frees the lock of a writer that froze.
    "tcp_keepalives_idle": "30",  # And that of one whose machine vanished.
    "tcp_keepalives_interval": "10",
    "tcp_keepalives_count": "3",
    "plan_cache_mode": "force_custom_plan",  # A plan for the empty log would scan the full one.
    "random_page_cost": "1.1",
    "jit": "off",
    "extra_float_digits": "3",
}
_DURABLE = """
    SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') = 'off'
"""


class _Impatient(psycopg.Connection[Any]):
    """The server's own time-outs cannot help when it is the server that froze."""

    most_silence = 5.0

    def wait(self, gen: Any, interval: float = 0.1, timeout: float | None = None) -> Any:
        try:
            return super().wait(gen, interval, timeout or self.most_silence)
        except psycopg.errors._WaitTimeout:
            self.pgconn.finish()
            raise psycopg.errors.ConnectionTimeout("the server does not answer") from None


class Postgres(Backend):
    refusals = (psycopg.IntegrityError, psycopg.DataError)
    begin_reading = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
    begin_writing = "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT 1 FROM head FOR UPDATE"
    begin_upgrading = (
        f"BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock({_UPGRADE_LOCK})"
    )

    def __init__(self, url: str, patience: float) -> None:
        self.location, self._patience = url, patience
        timeout = str(min(math.ceil(patience), _MOST_CONNECTING_SECONDS))
        self._given = _CONNECTING | {"connect_timeout": timeout} | _parsed(url)
        user, host, port, name = map(self._given.get, ("user", "host", "port", "dbname"))
        place = f"{f'{user}@' if user else ''}{host or ''}{f':{port}' if port else ''}"
        self.name = f"postgresql://{place}/{name or ''}"
        self._connect(
            "postgresql+psycopg://",
            creator=self._open,
            pool_size=8,
            max_overflow=12,
            pool_timeout=patience,
            use_native_hstore=False,
        )

    def _open(self) -> _Impatient:
        opened = _Impatient.connect(autocommit=True, **self._given)  # type: ignore[arg-type]
        opened.most_silence = _GRACE * self._patience
        session = _SESSION | {"lock_timeout": f"{self._patience * 1000:.0f}"}
        settings = "".join(f"SET {name} = '{value}';" for name, value in session.items())
        opened.execute(settings + _DURABLE)
        return opened

    def is_failure(self, error: BaseException | None) -> bool:
        return isinstance(error, _FAILURES)

    def is_disconnection(self, error: Exception) -> bool:
        has_waited = psycopg.errors.ConnectionTimeout, psycopg.errors.LockNotAvailable
        return self.is_failure(error) and not isinstance(error, has_waited)

    def version(self, create: bool) -> str | None:
        with self.engine.connect() as connection:
            encoding = driver_of(connection).info.parameter_status("server_encoding")
            if encoding not in ("UTF8", "SQL_ASCII"):
                raise InputError(
                    f"{self.name} is encoded in {encoding}, which cannot hold every id. "
                    "Make a database with `createdb --encoding UTF8`."
                )
            connection.exec_driver_sql(self.begin_reading)
            return schema.version_of(connection, self.name)

    def adopt(self) -> None:
        """Its settings belong to the session."""

    def discard(self, connection: Connection) -> None:
        schema.reflected(connection).drop_all(connection)

    def require_presence(self) -> None:
        """A server that is gone says so itself."""

    @contextmanager
    def try_lock(self, name: str) -> Iterator[bool]:
        # A connection of its own, since closing it is the one release that cannot fail.
        holder = self._open()
        try:
            key = int.from_bytes(hashlib.sha256(name.encode()).digest()[:4], signed=True)
            taking = "SELECT pg_try_advisory_lock('head'::regclass::oid::int, %s)"
            [[is_taken]] = holder.execute(taking, [key]).fetchall()
            try:
                yield is_taken
            finally:
                _release_now(holder)
        finally:
            holder.close()

    def scrub(self, traces: Collection[str | None]) -> bool:
        """Left to the server's autovacuum."""
        return True

    @staticmethod
    def among(columns: Sequence[ColumnElement[Any]], listed: dict[str, Any]) -> ColumnElement[bool]:
        if len(columns) == 1:
            kind = BigInteger() if columns[0].type.python_type is int else Text()
            return columns[0] == any_(bindparam("first", listed["first"], type_=ARRAY(kind)))
        arrays = text("unnest(CAST(:first AS text[]), CAST(:second AS text[]))")
        return tuple_(*columns).in_(select(text("*")).select_from(arrays.bindparams(**listed)))

    @staticmethod
    def listed(values: Sequence[Any], width: int) -> dict[str, Any]:
        if width == 1:
            return {"first": list(values)}
        return {"first": [each[0] for each in values], "second": [each[1] for each in values]}

    def insert(self, connection: Connection, table: Table, rows: Rows) -> None:
        with driver_of(connection).cursor().copy(f'COPY "{table.name}" FROM STDIN') as copy:
            for row in rows:
                copy.write_row(row)

    def insert_frame(self, connection: Connection, table: Table, frame: pl.DataFrame) -> None:
        names, driver = '", "'.join(frame.columns), driver_of(connection)
        is_large = len(frame) >= ROWS_A_BATCH
        rebuilt = table.indexes if is_large and _may_reindex(driver, table, len(frame)) else set()
        for index in rebuilt:
            index.drop(connection)
        for part in frame.iter_slices(ROWS_A_BATCH):
            written = io.BytesIO()
            part.write_csv(written, include_header=False, quote_style="non_numeric")
            with driver.cursor().copy(f'COPY "{table.name}" ("{names}") FROM STDIN CSV') as copy:
                copy.write(written.getbuffer())
        for index in rebuilt:
            index.create(connection)
        if is_large:
            driver.execute(f'ANALYZE "{table.name}"')

    @contextmanager
    def in_bulk(self, connection: Connection) -> Iterator[None]:
        driver = driver_of(connection)
        usual, driver.most_silence = driver.most_silence, _BULK_SILENCE_SECONDS
        try:
            yield
        finally:
            driver.most_silence = usual

    def frames(
        self, connection: Connection, query: Select[Any], schema: pl.Schema
    ) -> Generator[pl.DataFrame, None, None]:
        compiled = query.compile(self.engine)
        with driver_of(connection).cursor("frames", binary=True) as cursor:
            cursor.execute(str(compiled), compiled.params)
            while rows := cursor.fetchmany(ROWS_A_BATCH // 5):
                yield pl.DataFrame(rows, schema, orient="row")


def _may_reindex(driver: _Impatient, table: Table, rows: int) -> bool:
    """Building an index is four times faster than filling one, but would block a server's reads."""
    query = """
        SELECT reltuples < 2 * %s AND pg_has_role(relowner, 'USAGE') AND NOT EXISTS (
            SELECT FROM pg_stat_activity WHERE datname = current_database()
            AND application_name = current_setting('application_name') AND pid <> pg_backend_pid()
        ) FROM pg_class WHERE oid = %s::regclass
    """
    return bool(driver.execute(query, [rows, table.name]).fetchall()[0][0])


def _release_now(holder: _Impatient) -> None:
    """The server notices a closed connection a moment later, which the next taker could feel."""
    with suppress(psycopg.Error):
        holder.execute("SELECT pg_advisory_unlock_all()")


def _parsed(url: str) -> dict[str, str]:
    scheme, _, rest = url.partition("://")
    # libpq would take the rest of such a password for the host or the database, and print it.
    is_ambiguous = rest.count("@") > 1 or ("@" in rest and "/" in rest.partition("@")[0])
    if not is_ambiguous:
        with suppress(psycopg.Error, UnicodeError):
            return {name: str(v) for name, v in conninfo_to_dict(f"postgresql://{rest}").items()}
    raise InputError(
        f"Cannot read the {scheme}:// URL. Write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
        "with any @, / or % in a name or a password as %40, %2F or %25."
    )
