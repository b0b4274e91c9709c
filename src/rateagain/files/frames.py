"""Tables that are already in memory: Polars, pandas, Arrow, and lists of rows."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import polars as pl

from rateagain.data.glances import is_plainly_finite
from rateagain.data.vocabulary import id_text
from rateagain.errors import InputError
from rateagain.files import limits
from rateagain.files.table import Table, quoted

PARQUET_FAULTS = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError)


def damaged_parquet(name: str) -> InputError:
    return InputError(f"{name}: damaged or incomplete Parquet. Copy the file again.")


def table_of_object(source: Any) -> Table:
    name = "the data frame"
    if isinstance(source, pl.LazyFrame):
        source = source.collect()
    if isinstance(source, pl.DataFrame):
        return table_of_frame(source, name)
    if _is_pandas(source):
        return _table_of_pandas(source, name)
    if is_frame(source):
        return table_of_frame(pl.DataFrame(source), name)
    if _is_row(source) and not hasattr(source, "read"):
        return table_of_records(list(source), "the list", "row")
    raise InputError(
        f"Cannot read a table from a {type(source).__name__}. Give the path of a file, "
        "a pandas or Polars frame, an Arrow table or a list of rows."
    )


def is_frame(source: object) -> bool:
    if isinstance(source, pl.LazyFrame) or _is_pandas(source):
        return True
    return hasattr(source, "__arrow_c_stream__") and hasattr(source, "schema")


def _is_pandas(source: object) -> bool:
    return hasattr(source, "iloc") and hasattr(source, "columns")


def table_of_frame(frame: pl.DataFrame, name: str) -> Table:
    return _table(name, frame.get_columns(), frame.columns, "row")


def table_of_records(records: Sequence[Any], name: str, unit: str) -> Table:
    """From mappings, whose keys become the header, or from rows or single values."""
    header = None
    if records and all(isinstance(record, Mapping) for record in records):
        keys = list(dict.fromkeys(key for record in records for key in record))
        limits.check_shape(name, len(records), len(keys), sum(map(len, records)) * 8)
        header = [str(key) for key in keys]
        columns = [_text_column(record.get(key) for record in records) for key in keys]
    else:
        rows = [tuple(record) if _is_row(record) else (record,) for record in records]
        for number, row in enumerate(rows, 1):
            if len(row) != len(rows[0]):
                raise InputError(
                    f"{name}, {unit} {number}: {quoted(records[number - 1])} is not shaped like "
                    f"the first {unit}. Give them all the same fields."
                )
        columns = [_text_column(column) for column in zip(*rows, strict=True)]
    return _table(name, columns, header, unit)


def _is_row(record: object) -> bool:
    return isinstance(record, Iterable) and not isinstance(record, str | bytes | Mapping)


def _table(name: str, columns: list[pl.Series], header: list[str] | None, unit: str) -> Table:
    return Table.of_columns(name, [_plain(column) for column in columns], header, unit).trimmed()


def _plain(column: pl.Series) -> pl.Series:
    dtype = column.dtype
    if dtype.is_numeric():
        return (
            column.fill_nan(None) if dtype.is_float() and not is_plainly_finite(column) else column
        )
    if dtype == pl.Object:
        return _text_column(column.to_list())
    return column.cast(pl.String) if dtype in (pl.Categorical, pl.Enum, pl.Null) else column


def _table_of_pandas(frame: Any, name: str) -> Table:
    # After `pivot` or `set_index`, the ids are in the index.
    is_named = any(level is not None and level not in frame for level in frame.index.names)
    if is_named or frame.index.dtype.kind not in "iu":
        header = [level or "" for level in frame.index.names] + list(frame.columns)
        frame = frame.reset_index(allow_duplicates=True)
    else:
        header = list(frame.columns)
    columns = [_column_of_pandas(column) for _, column in frame.items()]
    is_numbered = header == list(range(len(header)))
    return _table(name, columns, None if is_numbered else list(map(id_text, header)), "row")


def _column_of_pandas(column: Any) -> pl.Series:
    try:
        return pl.Series(column.rename(""))
    except (ImportError, TypeError, ValueError, OverflowError):
        # Mixed types, or pandas without PyArrow.
        return _text_column(column.astype(object).where(column.notna(), None))


def _text_column(values: Iterable[object]) -> pl.Series:
    return pl.Series([_text(value) for value in values], dtype=pl.String)


def _text(value: object) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, dict | list):
        return json.dumps(value, default=str)
    return None if value != value else id_text(value)
