"""What is known of a user or an item before any rating's value is: the inputs to its prior."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, NamedTuple, Self, TypeAlias

import numpy as np

from rateagain.data.arrays import Floats, Ints
from rateagain.kernels.compiling import kernel, step
from rateagain.kernels.lanes import LANES, load, store
from rateagain.models.histories import Histories, Matrix
from rateagain.models.products import row_blocks, row_product, sum_rows
from rateagain.models.spectrum import damping
from rateagain.models.training import Corpus

_FAINT_RATINGS = 6
"""A direction made from this few ratings is half trusted."""
_LEAST_CUT_OFF = 5
"""Data with no shorter row was cut off there, so a shorter one has most likely only just begun."""
_PROMPTED = 0.5
"""Such a beginning also tells less by what it holds, which is partly what the person was shown."""
LEADING = 2
"""The constant and the count come before the direction."""
Constants: TypeAlias = tuple[float, int, int, float]
"""The numbers of `Features`, as kernels take them."""


@step
def strangeness(count: int, fewest: int) -> float:
    """From 1 for an empty row down to 0 for one as long as the data's shortest."""
    return max(1 - count / fewest, 0.0)


@step
def describe_row(
    directions: Floats, row: int, count: int, constants: Constants, out: Floats
) -> None:
    faint, fewest, most, typical_log_count = constants
    out[0] = 1
    # Nothing was learnt about counts outside those that the data had.
    out[1] = math.log(min(max(count, fewest), most)) - typical_log_count
    shrink = 1 / math.sqrt(row_product(directions, row, directions, row) + faint)
    if fewest >= _LEAST_CUT_OFF:
        out[1] *= 1 - strangeness(count, fewest)
        shrink *= 1 - _PROMPTED * strangeness(count, fewest)
    for cell in range(0, directions.shape[1], LANES):
        store(out, LEADING + cell, load(directions[row], cell) * shrink)


@kernel
def _describe_all(directions: Floats, counts: Ints, constants: Constants, out: Floats) -> None:
    for row in range(len(counts)):
        describe_row(directions, row, counts[row], constants, out[row])


class Described(NamedTuple):
    columns: Floats
    bands: Ints
    """Columns in one band share the strength of their prior."""


@dataclass(frozen=True, eq=False)
class Features:
    """A constant, the log of the row's count, and the direction of what it holds.

    The direction is the sum of the row's entries in `basis`, scaled to about unit length. It gives
    the gain of SVD++ (Koren 2008) at a small part of its cost.
    """

    basis: Annotated[Floats, "float32: items components"]
    faint: float
    fewest: int
    most: int
    typical_log_count: float

    @classmethod
    def of(
        cls, counts: Ints, basis: Floats, energy: float, faint_entries: float = _FAINT_RATINGS
    ) -> Self:
        """For rows with these `counts`, whose entries in `basis` have this `energy_of` in all."""
        if not counts.any():
            return cls(basis, faint=1.0, fewest=1, most=1, typical_log_count=0.0)
        counts = counts[counts > 0]
        one_rating = energy / counts.sum()
        return cls(
            basis=basis,
            faint=float(faint_entries * one_rating),
            fewest=int(counts.min()),
            most=int(counts.max()),
            typical_log_count=float(np.log(counts).mean()),
        )

    @cached_property
    def constants(self) -> Constants:
        return self.faint, self.fewest, self.most, self.typical_log_count

    def describe(self, rows: Histories) -> Floats:
        described = np.empty((len(rows), LEADING + self.basis.shape[1]), np.float32)
        for some in row_blocks(len(rows)):
            direction = sum_rows(rows.starts[some.start : some.stop + 1], rows.item, self.basis)
            described[some] = self.from_directions(direction, rows.counts[some])
        return described

    def from_directions(self, direction: Floats, counts: Ints) -> Floats:
        described = np.empty((len(counts), LEADING + direction.shape[1]), np.float32)
        _describe_all(direction, counts.astype(np.int64), self.constants, described)
        return described


def energy_of(basis: Floats, uses: Ints) -> float:
    """The sum of the squared lengths of the rows of `basis`, each as often as it is used."""
    return float(np.einsum("ij,ij->i", basis, basis).astype(np.float64) @ uses)


def both_features(corpus: Corpus) -> tuple[Features, Described]:
    """The maker of users' features, and the features of all items."""
    spectrum, counts = corpus.spectrum, corpus.item_counts
    basis = spectrum.item_vectors * damping(counts)[:, None]
    basis /= np.sqrt(spectrum.strengths)
    directions, energy = corpus.users.total(_item_directions, basis, spectrum.strengths)
    of_items = Features.of(counts, basis[:0], energy).from_directions(directions, counts)
    return Features.of(corpus.census.counts, basis, energy_of(basis, counts)), banded(of_items)


def _item_directions(part: Matrix, item_basis: Floats, strengths: Floats) -> tuple[Floats, float]:
    by_user, by_item = part.by_user, part.by_item
    basis = sum_rows(by_user.starts, by_user.item, item_basis)
    basis *= damping(by_user.counts)[:, None] ** 2
    basis /= strengths
    return sum_rows(by_item.starts, by_item.item, basis), energy_of(basis, by_user.counts)


def octaves(columns: int) -> Ints:
    """Bands of 1, 2, 4, 8... columns, as a spectrum's components weaken."""
    return np.log2(np.arange(1, columns + 1)).astype(np.int64)


def banded(columns: Floats) -> Described:
    return Described(
        columns, np.r_[np.arange(LEADING), LEADING + octaves(columns.shape[1] - LEADING)]
    )


def joined(blocks: list[Described]) -> Described:
    if len(blocks) == 1:
        return blocks[0]
    firsts = np.cumsum([0] + [block.bands.max() + 1 for block in blocks[:-1]])
    bands = [block.bands + first for block, first in zip(blocks, firsts, strict=True)]
    return Described(np.hstack([block.columns for block in blocks]), np.concatenate(bands))
