"""Work on a long log some rows at a time, so that no step needs a second copy of it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rateagain.data.arrays import Ints

ROWS_A_BLOCK = 1 << 21
_MOST_GROUPS = 64
"""Each group costs a quick pass over all rows."""


def blocks(rows: int) -> Iterator[slice]:
    return (slice(first, first + ROWS_A_BLOCK) for first in range(0, rows, ROWS_A_BLOCK))


def rows_by_users(user: Ints, users: int) -> Iterator[Ints | slice]:
    """The rows of the first few users, then of the next few, and so on. Rows keep their order."""
    groups = min(-(-len(user) // ROWS_A_BLOCK), _MOST_GROUPS)
    if groups < 2:
        yield slice(None)
        return
    counts = np.zeros(users, np.int64)
    for block in blocks(len(user)):
        counts += np.bincount(user[block], minlength=users)
    group_of = ((np.cumsum(counts) - counts) * groups // len(user)).astype(np.uint8)
    group = np.empty(len(user), np.uint8)
    for block in blocks(len(user)):
        group[block] = group_of.take(user[block])
    for number in np.unique(group_of[counts > 0]):
        yield np.concatenate(
            [np.flatnonzero(group[block] == number) + block.start for block in blocks(len(user))]
        )


def constant(value: np.generic, rows: int) -> NDArray[Any]:
    """A column with one value. A long one is read-only, and takes no memory."""
    return np.broadcast_to(value, rows) if rows > ROWS_A_BLOCK else np.full(rows, value)


def taken(column: NDArray[Any], rows: NDArray[Any] | slice) -> NDArray[Any]:
    """`column[rows]`, which keeps a `constant` free."""
    if column.strides != (0,) or not len(column) or isinstance(rows, slice):
        return column[rows]
    return constant(column[0], int(np.count_nonzero(rows)) if rows.dtype == bool else len(rows))


class Growing:
    """A column that is put together from pieces, which need not be kept."""

    def __init__(self, dtype: type[np.generic]) -> None:
        self._dtype = dtype
        self._bytes = bytearray()  # It grows in place, where NumPy would copy.

    def __len__(self) -> int:
        return len(self._bytes) // np.dtype(self._dtype).itemsize

    def add(self, piece: NDArray[Any]) -> None:
        self._bytes += np.ascontiguousarray(piece, self._dtype).data

    def finish(self) -> NDArray[Any]:
        """Hands the rows over, and is empty again."""
        column, self._bytes = np.frombuffer(self._bytes, self._dtype), bytearray()
        return column
