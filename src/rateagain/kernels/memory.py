"""Arrays laid out for SIMD."""

import math
import threading

import numpy as np

from rateagain.data.arrays import Floats

_CACHE_LINE = 64


def aligned_zeros(*shape: int) -> Floats:
    """A float32 array that starts on a cache line, so that no SIMD load straddles two."""
    size = 4 * math.prod(shape)
    memory = np.zeros(size + _CACHE_LINE, np.uint8)
    skip = -memory.ctypes.data % _CACHE_LINE
    return memory[skip : skip + size].view(np.float32).reshape(shape)


class Scratch(threading.local):
    """Each thread's own `aligned_zeros`, kept for a kernel that leaves them fit to use again."""

    _kept: Floats = np.zeros((), np.float32)

    def __call__(self, *shape: int) -> Floats:
        if self._kept.shape != shape:
            self._kept = aligned_zeros(*shape)
        return self._kept


def aligned(array: Floats) -> Floats:
    copy = aligned_zeros(*array.shape)
    copy[...] = array
    return copy
