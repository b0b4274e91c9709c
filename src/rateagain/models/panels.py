"""A tall matrix laid out for its product with a few vectors, which BLAS would wake threads for."""

from typing import NamedTuple

import numpy as np

from rateagain.data.arrays import Floats, Ints
from rateagain.kernels.compiling import kernel, step
from rateagain.kernels.lanes import LANES, PAD, load, load_one, padded, spread, store
from rateagain.kernels.memory import aligned_zeros


@step
def panel_start(row: int, rank: int) -> int:
    return row // PAD * PAD * rank + row % PAD


@step
def fill_products(panels: Floats, vector: Floats, at: int, stride: int, out: Floats) -> None:
    """The product of each row with the cells of `vector` from `at` on."""
    rank = panels.shape[1]
    for left in range(0, len(panels) * PAD, LANES):
        panel, sums = panel_start(left, rank), spread(0.0)
        for cell in range(rank):
            sums = sums + load_one(vector, at + cell * stride) * load(panels, panel + cell * PAD)
        store(out, left, sums)


@kernel
def _fill_products_with(panels: Floats, row: int, products: Floats) -> None:
    fill_products(panels, panels, panel_start(row, panels.shape[1]), PAD, products)


class Panels(NamedTuple):
    cells: Floats
    """[panel, column, row of the panel]: a column of `PAD` rows fills SIMD registers."""
    height: int

    @classmethod
    def of(cls, rows: Floats) -> "Panels":
        height, rank = rows.shape
        cells = aligned_zeros(padded(height) // PAD, rank, PAD)
        for place in range(PAD):
            cells[: len(rows[place::PAD]), :, place] = rows[place::PAD]
        return cls(cells, height)

    def rows(self, numbers: Ints) -> Floats:
        return self.cells[numbers // PAD, :, numbers % PAD]

    def products_with(self, row: int) -> Floats:
        products = np.empty(len(self.cells) * PAD, np.float32)
        _fill_products_with(self.cells, range(self.height)[row], products)
        return products[: self.height]
