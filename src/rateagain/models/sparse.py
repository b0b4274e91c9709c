"""A sparse matrix in the form that kernels take."""

from typing import Any, NamedTuple, Self

import numpy as np

from rateagain.data.arrays import Floats, Ints, sums_by
from rateagain.models.histories import Histories
from rateagain.models.ordering import entries_of, order_by, starts_of

FLAT = 1e-6
"""Added to a squared length, so that what rounding leaves of zeros has no direction."""


class Runs(NamedTuple):
    """Adjacent pairs that have the same row."""

    rows: Ints
    starts: Ints

    @classmethod
    def of(cls, row: Ints) -> Self:
        firsts = np.flatnonzero(np.diff(row, prepend=-1))
        return cls(row[firsts].astype(np.int64), np.append(firsts, len(row)))


class Sparse(NamedTuple):
    starts: Ints
    """Row r owns the entries from `starts[r]` to `starts[r + 1]`; int64."""
    members: Ints
    """int32."""
    values: Floats
    """float32."""

    @classmethod
    def of(cls, row: Ints, member: Ints, value: Floats | Ints, rows: int) -> "Sparse":
        """From distinct entries in any order. A row's members ascend."""
        order = order_by(member, int(member.max(initial=0)) + 1)
        order = order[order_by(row[order], rows)]
        return cls(starts_of(row, rows), member[order].astype(np.int32), value[order].astype("f"))

    @classmethod
    def of_ratings(cls, histories: Histories) -> "Sparse":
        return cls(histories.starts, histories.item, histories.value)

    @property
    def owners(self) -> Ints:
        """The row of each entry."""
        return np.repeat(np.arange(len(self.starts) - 1, dtype=np.int32), np.diff(self.starts))

    def transposed(self, members: int) -> "Sparse":
        order = order_by(self.members, members)
        return Sparse(starts_of(self.members, members), self.owners[order], self.values[order])

    def as_scipy(self, members: int) -> Any:
        from scipy.sparse import csr_array

        return csr_array((self.values, self.members, self.starts), (len(self.starts) - 1, members))

    def check(self) -> None:
        """Raises `ValueError` if a kernel would read outside the entries."""
        starts = self.starts
        if starts[0] != 0 or starts[-1] != len(self.members) or (starts[1:] < starts[:-1]).any():
            raise ValueError("The rows of a sparse matrix do not add up to its entries")

    def inverse_lengths(self, members: int) -> Floats:
        """For each member, one over the length of the vector of its values."""
        squares = sums_by(self.members, self.values * self.values, members)
        return np.asarray(1 / np.sqrt(squares + FLAT), np.float32)

    def take(self, rows: Ints) -> "Sparse":
        starts = np.append(0, np.cumsum(self.starts[rows + 1] - self.starts[rows]))
        entries = entries_of(self.starts, rows)
        return Sparse(starts, self.members[entries], self.values[entries])
