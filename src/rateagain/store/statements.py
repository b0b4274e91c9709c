"""Running Core statements where SQLAlchemy's own cost a row, or a call, would dominate."""

from collections.abc import Sequence
from typing import Any

import polars as pl
from sqlalchemy import ColumnElement, Connection, Delete, Select, Table, Update

from rateagain.store.backend import Backend, backend_of, driver_of

_DTYPES = {str: pl.String, int: pl.Int64, float: pl.Float64, bool: pl.Boolean}


class Prepared:
    """A statement that is compiled once for each kind of database, and run on the bare driver.

    With `among`, it holds only for the rows whose columns are among the values given to a run.
    """

    def __init__(
        self, statement: Select[Any] | Update | Delete, *among: ColumnElement[Any]
    ) -> None:
        self._statement, self._among = statement, among
        self._compiled: dict[type[Backend], tuple[str, dict[str, Any]]] = {}

    def run(self, connection: Connection, values: Sequence[Any] = (), **given: Any) -> Any:
        """The driver's cursor."""
        return self.run_on(backend_of(connection), driver_of(connection), values, **given)

    def run_on(
        self, backend: Backend, driver: Any, values: Sequence[Any] = (), **given: Any
    ) -> Any:
        sql, constants = self._compiled.get(type(backend)) or self._compile(backend)
        if self._among:
            given |= backend.listed(values, len(self._among))
        return driver.execute(sql, constants | given)

    def _compile(self, backend: Backend) -> tuple[str, dict[str, Any]]:
        statement = self._statement
        if self._among:
            statement = statement.where(
                backend.among(self._among, backend.listed([], len(self._among)))
            )
        compiled = statement.compile(backend.engine)
        self._compiled[type(backend)] = str(compiled), dict(compiled.params)
        return self._compiled[type(backend)]


def schema_of(columns: Any) -> pl.Schema:
    return pl.Schema({column.name: _DTYPES[column.type.python_type]() for column in columns})


def read_frame(connection: Connection, query: Select[Any]) -> pl.DataFrame:
    schema = schema_of(query.selected_columns)
    parts = backend_of(connection).frames(connection, query, schema)
    return pl.concat([pl.DataFrame(schema=schema), *parts])


def among(
    connection: Connection, column: ColumnElement[Any], values: Sequence[Any]
) -> ColumnElement[bool]:
    """`column.in_(values)` for a list of any length. One statement can hold one of these."""
    backend = backend_of(connection)
    return backend.among([column], backend.listed(values, 1))


def insert_frame(connection: Connection, table: Table, frame: pl.DataFrame) -> None:
    backend_of(connection).insert_frame(connection, table, frame)
