"""A truncated SVD of who rated what, and how much of each component is more than chance."""

from dataclasses import dataclass
from functools import reduce
from typing import Self, TypeAlias

import numpy as np

from rateagain.data.arrays import Floats, Ints
from rateagain.kernels.lanes import padded
from rateagain.kernels.threads import streamed
from rateagain.models.histories import Histories, Matrix
from rateagain.models.parts import Parts, added
from rateagain.models.products import gram_of, row_blocks, sum_rows, times

_RANK = 160
_SPARE_COLUMNS = 16
_ITERATIONS = 4
_DAMPING = 0.3
"""An entry is divided by this power of its row's and its column's count, to quieten the busy."""
_NOISE_SHARE = 0.8
"""What is left after the strong components still holds weak ones, so not all of it is noise."""

_Side: TypeAlias = tuple[Floats, Floats]
"""A row for each user or item, and the sum of the squares of its damped entries."""


def damping(counts: Ints) -> Floats:
    return np.asarray(np.maximum(counts, 1) ** -_DAMPING, np.float32)


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The strongest components of the damped 0/1 matrix, padded with columns of zeros."""

    item_vectors: Floats
    strengths: Floats
    """The singular values; 1 in the padding."""
    trust: Floats
    """The share of each component to believe, from 0 to 1."""

    @classmethod
    def of(cls, users: Parts[Matrix], user_count: int, item_counts: Ints) -> Self:
        """By randomized subspace iteration (Halko et al. 2011), always from the same start."""
        item_weight = damping(item_counts)[:, None]
        width = padded(min(_RANK + _SPARE_COLUMNS, user_count, len(item_counts)))
        random = np.random.default_rng(0)
        vectors: Floats = random.standard_normal((len(item_counts), width), np.float32)
        for _ in range(_ITERATIONS):
            vectors = users.total(_there_and_back, vectors * item_weight)
            vectors *= item_weight
            axes, lengths = _principal_axes(gram_of(vectors))
            vectors = times(vectors, axes / lengths)
        placed = users.kept(_placed, vectors * item_weight, item_weight[:, 0] ** 2)
        axes, strengths = (part[..., :_RANK] for part in _principal_axes(placed.total(_gram)))
        whole = users.total(rater_weights) * item_weight[:, 0] ** 2
        trust = _trust(strengths, axes, placed, (vectors, whole))
        return cls(times(vectors, axes), strengths, trust * axes.any(axis=0))


def _to_users(rows: Histories, vectors: Floats, power: int) -> Floats:
    sums = sum_rows(rows.starts, rows.item, vectors)
    return np.multiply(sums, damping(rows.counts)[:, None] ** power, out=sums)


def _there_and_back(part: Matrix, vectors: Floats) -> Floats:
    return sum_rows(part.by_item.starts, part.by_item.item, _to_users(part.by_user, vectors, 2))


def _placed(part: Matrix, vectors: Floats, item_squares: Floats) -> _Side:
    rows = part.by_user
    return _to_users(rows, vectors, 1), rows.sums(item_squares) * damping(rows.counts) ** 2


def _gram(side: _Side) -> Floats:
    return gram_of(side[0])


def rater_weights(part: Matrix) -> Floats:
    """For each item, the sum of its raters' squared damping."""
    return part.by_item.sums(damping(part.by_user.counts) ** 2)


def _overlaps(side: _Side, axes: Floats) -> tuple[Floats, Floats]:
    """The energy of the rows that each component lies on, and how far two lie on the same rows."""

    def of_block(some: slice) -> tuple[Floats, Floats]:
        shares = np.square(side[0][some] @ axes)
        return (side[1][some].astype("f") @ shares).astype(float), (shares.T @ shares).astype(float)

    return reduce(added, streamed(of_block, row_blocks(len(side[0]))))


def _principal_axes(gram: Floats) -> tuple[Floats, Floats]:
    """Axes, longest first, and their lengths. An axis lost in rounding is zero, with length 1."""
    squares, axes = (part[..., ::-1] for part in np.linalg.eigh(gram))
    is_real = squares > 1e-9 * squares[0]
    lengths = np.sqrt(np.where(is_real, squares, 1))
    return (axes * is_real).astype(np.float32), lengths.astype(np.float32)


def _trust(strengths: Floats, axes: Floats, users: Parts[_Side], items: _Side) -> Floats:
    """Optimal shrinkage (Gavish and Donoho 2017), with the noise that each component meets.

    Components that chance alone would give get nothing. So where people rate at random, or rate
    everything, only popularity is left.
    """
    energy = strengths**2
    trust = (np.arange(len(strengths)) == 0).astype(np.float32)
    sides = users.total(_overlaps, axes / strengths), _overlaps(items, axes)
    for _ in range(3):
        explained = trust**2 * energy
        across, down = (
            _NOISE_SHARE * np.maximum(met - shared @ explained, 0) for met, shared in sides
        )
        excess = np.maximum(energy - across - down, 0)
        trust = np.sqrt(np.maximum(excess**2 - 4 * across * down, 0)) / energy
    trust[0] = 1
    return np.asarray(trust, np.float32)
