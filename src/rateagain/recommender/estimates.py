"""The columns that every answer shares: the prediction, its interval, and what it rests on."""

import numpy as np
import polars as pl

from rateagain.data.arrays import Floats, Ints
from rateagain.data.scale import Scale
from rateagain.data.vocabulary import picked
from rateagain.kernels.compiling import kernel
from rateagain.models.model import Forecast

NEW_ITEM = 2
"""In a code of `basis`, where a new user adds 1."""

_BASES = pl.Series(["personal", "new-user", "new-item", "new-both"])
_FIRST_RANKS = pl.Series(np.arange(1, 1001))


@kernel
def _fill_intervals(mean: Floats, margin: Floats, low: float, high: float, out: Floats) -> None:
    count = len(mean)
    for row in range(count):
        for column, side in enumerate((0.0, -1.0, 1.0)):
            out[column * count + row] = min(max(mean[row] + side * margin[row], low), high)


def intervals(forecast: Forecast, scale: Scale, **more: Floats) -> dict[str, pl.Series]:
    """`prediction, low, high` and `more`. They are cut from one series, as each new one is slow."""
    count, names = len(forecast.mean), ("prediction", "low", "high", *more)
    cells = np.empty(count * len(names))
    _fill_intervals(*forecast, float(scale.low), float(scale.high), cells)
    for place, column in enumerate(more.values(), 3):
        cells[place * count : (place + 1) * count] = column
    whole = pl.Series("", cells)
    return {name: whole.slice(place * count, count) for place, name in enumerate(names)}


def basis_names(codes: Ints) -> pl.Series:
    return picked(_BASES, codes)


def ranks_to(count: int) -> pl.Series:
    return _FIRST_RANKS.slice(0, count) if count <= 1000 else pl.Series(np.arange(1, count + 1))
