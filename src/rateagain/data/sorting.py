"""Sorting rows by several whole numbers, many times faster than `numpy.lexsort`."""

from functools import cached_property

import numpy as np
import polars as pl

from rateagain.data.arrays import Ints, Mask

_BITS = 63
_BLOCK = 1 << 16
"""Rows that stay in the cache while their keys are packed."""


class Sorted:
    """Rows ordered by the first key, then the next, then their number. No key is negative.

    Plain numbers sort fastest, so a row's keys and number are packed into one. Reading a key
    back from that is also much quicker than fetching it from the row.
    """

    def __init__(self, *keys: Ints) -> None:
        self._keys = keys
        count = len(keys[0])
        self._widths = [int(key.max(initial=0)).bit_length() for key in keys]
        self._widths.append(count.bit_length())
        self._packed: Ints | None = None
        if sum(self._widths) <= _BITS:
            self._packed = np.zeros(count, np.int64)
            for first in range(0, count, _BLOCK):
                block = self._packed[first : first + _BLOCK]
                parts = [key[first : first + _BLOCK] for key in keys]
                parts.append(np.arange(first, first + len(block)))
                for part, width in zip(parts, self._widths, strict=True):
                    block <<= width
                    block |= part
            if count > _BLOCK:
                self._packed = pl.Series(self._packed).sort().to_numpy()
            else:  # Too few to be worth waking Polars' threads.
                self._packed.sort()

    @cached_property
    def rows(self) -> Ints:
        if self._packed is not None:
            return self._packed & ((1 << self._widths[-1]) - 1)
        if len(self._keys) == 1:
            return np.argsort(self._keys[0], kind="stable")
        rows = Sorted(*self._keys[1:]).rows
        return rows[Sorted(self._keys[0][rows]).rows]

    def keys_at(self, places: Ints, leading: int) -> list[Ints]:
        """The `leading` keys at some places of the order."""
        if self._packed is None:
            return [key[self.rows[places]] for key in self._keys[:leading]]
        packed = self._packed[places]
        found = [np.empty(len(places), key.dtype) for key in self._keys[:leading]]
        for position, key in enumerate(found):
            shift, mask = sum(self._widths[position + 1 :]), (1 << self._widths[position]) - 1
            # A narrow `key` keeps only the low bits, and those are the ones we want.
            np.right_shift(packed, shift, out=key, casting="unsafe")
            key &= mask
        return found

    def ties(self, leading: int) -> Mask:
        """For each place but the last, whether the next has the same `leading` keys."""
        ties = np.ones(max(len(self._keys[0]) - 1, 0), np.bool_)
        if self._packed is None:
            for key in self._keys[:leading]:
                ties &= np.diff(key[self.rows]) == 0
            return ties
        lower_bits = (1 << sum(self._widths[leading:])) - 1
        for first in range(0, len(ties), _BLOCK):
            block = self._packed[first : first + _BLOCK + 1]
            ties[first : first + _BLOCK] = (block[1:] ^ block[:-1]) <= lower_bits
        return ties


def places_in_runs(counts: Ints) -> Ints:
    """0, 1, 0, 1, 2 for runs of two and three."""
    return np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
