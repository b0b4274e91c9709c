"""Stochastic gradient descent that gives the same result on any number of threads.

Users and items are each cut into stripes. The cells on one diagonal of that grid have no user and
no item in common, so threads can take them in any order (Gemulla et al. 2011).
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from rateagain.data.arrays import Floats, Ints
from rateagain.kernels.compiling import kernel, step
from rateagain.kernels.lanes import LANES, PAD, load, padded, prefetch, spread, store
from rateagain.kernels.memory import aligned_zeros
from rateagain.kernels.threads import in_parallel
from rateagain.models.ordering import order_by, starts_of
from rateagain.models.products import row_product
from rateagain.models.svd.settings import SvdSettings, penalty

_FIRST_LENGTH = 0.2
"""Of a row's random factors."""
_USUAL_COUNT = 100
"""A row with this many ratings moves at the learning rate."""
_PACES = 0.25, 3.0
_CELL_RATINGS = 50_000
"""Enough work to be worth handing to a thread."""
_AHEAD = 8
"""Ratings. Once the factors outgrow the cache, waiting for them would take most of the time."""
_ONE = np.float32(1)
FACTOR_PACE, BIAS_PACE, FACTOR_DECAY, BIAS_DECAY = range(4)


class Side(NamedTuple):
    """What is learnt of the users, or of the items."""

    factors: Floats
    biases: Floats
    steps: Floats
    """For each row, what multiplies the learning rate: in its steps, and in its penalties."""

    @classmethod
    def start(
        cls, counts: Ints, settings: SvdSettings, pull: float, random: np.random.Generator
    ) -> Self:
        factors = aligned_zeros(len(counts), padded(settings.factors))
        draws = random.standard_normal((len(counts), settings.factors), np.float32)
        lengths = _FIRST_LENGTH / math.sqrt(settings.factors) * (counts > 0)
        factors[:, : settings.factors] = draws * lengths.astype(np.float32)[:, None]
        counts = np.maximum(counts, 1)
        # A row with few ratings gets few steps, so they must be longer for it to arrive.
        pace = np.clip(np.sqrt(_USUAL_COUNT / counts), *_PACES)
        on_factors = penalty(settings.regularization, settings.prior, counts)
        decays = np.column_stack([on_factors / counts, pull / counts])
        # One step must not carry a heavily penalized row past zero.
        paces = pace[:, None] / np.maximum(pace[:, None] * decays * settings.learning_rate, 1)
        steps = np.column_stack([paces, paces * decays])
        return cls(factors, np.zeros(len(counts), np.float32), steps.astype(np.float32))


@step
def _fetch(side: Side, row: np.int64) -> None:
    width = side.factors.shape[1]
    for left in range(0, width, PAD):
        prefetch(side.factors, row * width + left)
    prefetch(side.steps, row * side.steps.shape[1])
    prefetch(side.biases, row)


@kernel
def descend(
    user: Ints, item: Ints, value: Floats, users: Side, items: Side, rate: np.float32
) -> None:
    """One step for each rating, in order."""
    width = users.factors.shape[1]
    for rating in range(len(value)):
        soon = min(rating + _AHEAD, len(value) - 1)
        _fetch(users, np.int64(user[soon]))
        _fetch(items, np.int64(item[soon]))
        u, i = np.uint32(user[rating]), np.uint32(item[rating])
        user_bias, item_bias = users.biases[u], items.biases[i]
        taste = row_product(users.factors, np.int64(u), items.factors, np.int64(i))
        error = rate * (value[rating] - user_bias - item_bias - taste)
        users.biases[u] += error * users.steps[u, BIAS_PACE] - (
            rate * users.steps[u, BIAS_DECAY] * user_bias
        )
        items.biases[i] += error * items.steps[i, BIAS_PACE] - (
            rate * items.steps[i, BIAS_DECAY] * item_bias
        )
        user_move = error * users.steps[u, FACTOR_PACE]
        item_move = error * items.steps[i, FACTOR_PACE]
        user_keeps = spread(_ONE - rate * users.steps[u, FACTOR_DECAY])
        item_keeps = spread(_ONE - rate * items.steps[i, FACTOR_DECAY])
        for left in range(0, width, LANES):
            user_at, item_at = np.int64(u) * width + left, np.int64(i) * width + left
            own, other = load(users.factors, user_at), load(items.factors, item_at)
            store(users.factors, user_at, own * user_keeps + other * user_move)
            store(items.factors, item_at, other * item_keeps + own * item_move)


@dataclass(frozen=True, eq=False)
class Grid:
    """Ratings, cell by cell. Each cell ends with its hidden ones."""

    stripes: int
    starts: Ints
    """Two for each cell: of its open ratings, and of its hidden ones."""
    user: Ints
    item: Ints
    value: Floats

    @classmethod
    def of(cls, user: Ints, item: Ints, value: Floats, hidden: int) -> Self:
        """From shuffled ratings, of which the first few are hidden."""
        stripes = max(2 * int(math.sqrt(len(value) / _CELL_RATINGS) / 2), 1)
        keys = 2 * (_stripe(user, stripes) * stripes + _stripe(item, stripes))
        keys[:hidden] += 1
        order = order_by(keys, 2 * stripes**2)
        return cls(stripes, starts_of(keys, 2 * stripes**2), user[order], item[order], value[order])

    def sweep(self, users: Side, items: Side, rate: float, with_hidden: bool) -> None:
        def visit(cell: int) -> None:
            own = slice(self.starts[2 * cell], self.starts[2 * cell + 1 + with_hidden])
            descend(self.user[own], self.item[own], self.value[own], users, items, np.float32(rate))

        size = self.stripes
        for shift in range(size):
            in_parallel(visit, [row * size + (row + shift) % size for row in range(size)])


def _stripe(rows: Ints, stripes: int) -> Ints:
    """For each rating, its row's stripe. Stripes are runs of rows with about equal work."""
    counts = np.bincount(rows)
    return ((np.cumsum(counts) - counts) * stripes // len(rows)).astype(np.int32).take(rows)
