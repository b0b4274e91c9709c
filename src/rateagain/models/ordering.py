"""Rows in groups by a small key, and where each group starts."""

import numpy as np

from rateagain.data.arrays import Ints
from rateagain.kernels.compiling import kernel

FEW_KEYS = 256
"""These are sorted sooner than the groups are counted."""


@kernel
def _count(keys: Ints, counts: Ints) -> None:
    for key in keys:
        counts[key] += 1


@kernel
def _place(keys: Ints, next_place: Ints, order: Ints) -> None:
    for row in range(len(keys)):
        order[next_place[keys[row]]] = row
        next_place[keys[row]] += 1


def starts_of(keys: Ints, groups: int) -> Ints:
    """Where each group starts among rows sorted by key, and where the last one ends."""
    starts = np.zeros(groups + 1, np.int64)
    # Not `bincount`, which first copies the keys at twice their size.
    _count(np.require(keys, np.int32, ["C", "W"]), starts[1:])
    return np.cumsum(starts, out=starts)


def entries_of(starts: Ints, rows: Ints) -> Ints:
    """The places of the entries of some rows, row by row."""
    counts = starts[rows + 1] - starts[rows]
    shifts = starts[rows] - (np.cumsum(counts) - counts)
    return np.asarray(np.arange(counts.sum()) + np.repeat(shifts, counts))


def order_by(keys: Ints, groups: int) -> Ints:
    """A stable argsort, in linear time, of keys below `groups`."""
    if len(keys) <= FEW_KEYS:
        return keys.argsort(kind="stable").astype(np.int32)
    order = np.empty(len(keys), np.int32)
    _place(np.require(keys, np.int32, ["C", "W"]), starts_of(keys, groups), order)
    return order
