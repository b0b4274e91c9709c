"""Ids, which are text, and the row numbers that stand for them inside the library."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from numbers import Integral, Real
from typing import Self

import numpy as np
import polars as pl

from rateagain.data.arrays import Floats, Ints, Mask
from rateagain.data.glances import is_ascii, is_plainly_tidy

ABSENT = -1
"""The number of an id that a vocabulary does not hold."""

_NO_BREAK_SPACE = "\u00a0"
_PLAIN_IDS = frozenset({str, int})
_NUMPY_INTEGERS = (pl.Int32, pl.Int64, pl.UInt32)
_FREE_CODES = 1 << 16
"""A table this long takes less time than planning a join."""


def id_text(value: object) -> str:
    """One id as text: 7, 7.0 and "7" are the same id, and "007" is another.

    Invisible differences are removed: padding, no-break spaces, and how accents are coded.
    """
    if type(value) is int or (type(value) is str and value.isascii()):
        return str(value).strip()
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value.strip()).replace(_NO_BREAK_SPACE, " ")
    if isinstance(value, Integral) or (isinstance(value, Real) and float(value).is_integer()):
        return str(int(value))  # type: ignore[call-overload]
    return str(value)


def id_column(values: pl.Series) -> pl.Series:
    """`id_text` for a whole column. Empty cells stay null."""
    if values.dtype.is_float():
        values = values.fill_nan(None)
        whole = values.cast(pl.Int64, strict=False)
        is_whole = (whole == values).fill_null(False)
        return whole.cast(pl.String).zip_with(is_whole, values.cast(pl.String))
    text = values.cast(pl.String)
    if values.dtype.is_integer() or is_plainly_tidy(text):
        return text
    if is_ascii(text := text.str.strip_chars()):
        return text
    return text.str.normalize("NFC").str.replace_all(_NO_BREAK_SPACE, " ", literal=True)


def picked(column: pl.Series, rows: Ints | Mask) -> pl.Series:
    """`column.gather(rows)`, without the query plan that takes longer than a short list does."""
    if len(rows) == 1 or (len(rows) and not np.count_nonzero(rows)):
        return column.new_from_index(int(rows[0]), len(rows))
    return column[as_rows(rows)]


def as_rows(rows: Ints | Mask) -> pl.Series:
    """The kind of index that a series takes soonest."""
    return pl.Series("", rows.astype(np.uint32))


def frame_of(columns: Mapping[str, pl.Series | Floats | Ints]) -> pl.DataFrame:
    """`pl.DataFrame(columns)`, without the checks that take longer than a short list does."""
    first, *others = [
        column.alias(name) if isinstance(column, pl.Series) else pl.Series(name, column)
        for name, column in columns.items()
    ]
    return first.to_frame().hstack(others)


class Vocabulary:
    """Distinct ids, numbered from 0."""

    def __init__(self, ids: pl.Series) -> None:
        self.ids = ids
        self._count = len(ids)

    @classmethod
    def encode(cls, column: pl.Series) -> tuple[Self, Ints]:
        """The vocabulary of a column without nulls, and each row's number in it.

        Ids are sorted, whole numbers by value, so that row order never changes a result.
        """
        coded = _coded(column)
        distinct = column.unique() if coded is None else coded[0]
        ids = id_column(distinct).alias("id")
        if coded is not None and column.dtype.is_integer():  # Their codes are in order.
            numbers: Ints = np.arange(len(ids), dtype=np.int32)
        else:
            ids, numbers = _in_order(ids)
        vocabulary = cls(ids)
        if coded is None:
            return vocabulary, _look_up(column, distinct, numbers)
        _, codes, is_used = coded
        table = np.zeros(len(is_used), np.int32)
        table[is_used] = numbers
        return vocabulary, table.take(codes)

    def __len__(self) -> int:
        return self._count

    def numbers(self, column: pl.Series) -> Ints:
        """Each row's number, or `ABSENT`."""
        return self.numbers_as_written(id_column(column))

    def numbers_as_written(self, ids: pl.Series) -> Ints:
        """`numbers` for what has been through `id_column`."""
        return _look_up(ids, self.ids, np.arange(len(self), dtype=np.int32))

    def numbers_of(self, ids: Iterable[str]) -> Ints:
        """`numbers` for a few ids, in a time that does not grow with the vocabulary."""
        return np.array([self._index.get(text, ABSENT) for text in ids], dtype=np.int32)

    def numbers_if_held(self, ids: Sequence[object]) -> Ints | None:
        """Quicker still, for the usual case: every id is here, just as it is written."""
        if _PLAIN_IDS.issuperset(map(type, ids)):
            try:
                return np.fromiter(map(self._index.__getitem__, map(str, ids)), np.int32, len(ids))
            except KeyError:
                pass
        return None

    def lacking(self, ids: Iterable[str]) -> list[str]:
        return [text for text in ids if text not in self._index]

    def take(self, numbers: Ints) -> pl.Series:
        return picked(self.ids, numbers)

    def only(self, numbers: Ints) -> tuple[Self, Ints]:
        """The ids that `numbers` use, and what the numbers are among those."""
        is_used = np.zeros(len(self), np.bool_)
        is_used[numbers] = True
        renumbered = np.cumsum(is_used, dtype=np.int32) - 1
        # Built anew, since picked text would keep all the rest alive, also in a pickle.
        ids = self.take(np.flatnonzero(is_used)) + ""
        return type(self)(ids), renumbered[numbers]

    @cached_property
    def _index(self) -> dict[str, int]:
        return {text: number for number, text in enumerate(self.ids.to_list())}


class RawIds(Vocabulary):
    """Ids as they were written, in no order. Quicker, for a piece that will be encoded again."""

    @classmethod
    def encode(cls, column: pl.Series) -> tuple[Self, Ints]:
        if (coded := _coded(column)) is None:
            distinct = column.unique()
            numbers = _look_up(column, distinct, np.arange(len(distinct), dtype=np.int32))
            return cls(id_column(distinct)), numbers
        distinct, codes, is_used = coded
        return cls(distinct.cast(pl.String)), (np.cumsum(is_used, dtype=np.int32) - 1).take(codes)


def _in_order(ids: pl.Series) -> tuple[pl.Series, Ints]:
    """The distinct ids, sorted, and where each of `ids` is among them."""
    value = ids.cast(pl.Int64, strict=False)
    keys = {"value": value, "id": ids} if value.count() else {"id": ids}
    rows = frame_of(keys).with_row_index("row").sort(list(keys), nulls_last=True)
    ids, is_new = rows["id"], np.ones(len(ids), np.bool_)
    is_new[1:] = (ids.slice(1) != ids.head(-1)).to_numpy()
    numbers = np.empty(len(ids), np.int32)
    numbers[rows["row"].to_numpy()] = np.cumsum(is_new) - 1
    return ids if is_new.all() else ids.filter(is_new), numbers


def _coded(column: pl.Series) -> tuple[pl.Series, Ints, Mask] | None:
    """The distinct ids in order of their codes, each row's code, and which codes are in use.

    A table of small codes is several times faster than a join. A small whole number is its own.
    """
    if column.dtype == pl.String:
        column = column.cast(pl.Categorical(pl.Categories.random()))
    elif column.dtype not in _NUMPY_INTEGERS:
        return None
    codes = (column if column.dtype.is_integer() else column.to_physical()).to_numpy()
    most = int(codes.max(initial=0))
    if column.dtype.is_integer() and (most > len(codes) + _FREE_CODES or codes.min(initial=0) < 0):
        return None
    is_used = np.zeros(most + 1, np.bool_)
    is_used[codes] = True
    if isinstance(column.dtype, pl.Categorical):
        distinct = column.dtype.categories.to_series().head(most + 1)
        return (
            distinct if is_used.all() else distinct.filter(is_used),
            codes,
            is_used,
        )
    return pl.Series(np.flatnonzero(is_used)), codes, is_used


def _look_up(column: pl.Series, keys: pl.Series, numbers: Ints) -> Ints:
    table = frame_of({"key": keys, "number": numbers})
    found = column.to_frame("key").join(table, on="key", how="left", maintain_order="left")
    number = found["number"]
    return (number.fill_null(ABSENT) if number.has_nulls() else number).to_numpy()
