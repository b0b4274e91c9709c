"""Normal noise for the chain, looked up in a table: NumPy's takes as long as solving the rows."""

from functools import cache
from statistics import NormalDist

import numpy as np

from rateagain.data.arrays import Floats

_BITS = 11


@cache
def _quantiles() -> Floats:
    """Evenly spaced in probability, and stretched to make up for the tails past 3.5."""
    shares = (np.arange(1 << _BITS) + 0.5) / (1 << _BITS)
    quantiles = np.array(list(map(NormalDist().inv_cdf, shares.tolist())))
    return np.asarray(quantiles / quantiles.std(), np.float32)


def normal_shocks(random: np.random.Generator, rows: int, width: int) -> Floats:
    """`width` is a multiple of 4."""
    bits = random.bit_generator.random_raw((rows, width // 4)).view(np.uint16)
    return _quantiles().take(bits >> (16 - _BITS))
