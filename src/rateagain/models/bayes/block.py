"""The rows of one side that one process holds, in shards for its cores."""

from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple, Self

import numpy as np

from rateagain.data.arrays import Floats, Mask
from rateagain.kernels.memory import aligned_zeros
from rateagain.kernels.threads import even_slices, in_parallel
from rateagain.models.bayes.shard import Given, Shard, as_design
from rateagain.models.bayes.shocks import normal_shocks
from rateagain.models.histories import Histories
from rateagain.models.parts import added
from rateagain.models.products import gram_of

_ROW_COST = 40
"""Solving a row takes about as long as gathering this many ratings."""
_SHARD_COST = 400_000
_LEAST_SHARED_COST = 20_000


class Drawn(NamedTuple):
    means: Floats
    design: Floats
    squared_errors: Floats
    cross: Floats
    """`features.T @ draws`"""
    squares: Floats
    """`draws.T @ draws`"""
    randoms: list[np.random.Generator]
    """They come back, so that a block keeps no state and can be made again after a crash."""


@dataclass(frozen=True, eq=False)
class Block:
    """Rows without ratings would only slow the chain, so they stay out."""

    rows: Histories
    features: Floats
    shards: list[slice]

    @classmethod
    def of(cls, rows: Histories, is_other_live: Mask, features: Floats) -> Self:
        is_live, live = rows.counts > 0, rows.without_empty(is_other_live)
        cost = live.starts + _ROW_COST * np.arange(len(live) + 1)
        most = np.clip(cost[-1] / 1.9, _LEAST_SHARED_COST, _SHARD_COST)
        # Most often only the last row, the newcomers', is left out, and that needs no copy.
        features = features[: len(live)] if is_live[: len(live)].all() else features[is_live]
        return cls(live, features, even_slices(cost, most))

    def summary(self) -> tuple[int, int, Floats]:
        return len(self.rows), len(self.shards), gram_of(self.features)

    def draw(self, given: Given, precision: Floats, randoms: list[np.random.Generator]) -> Drawn:
        shape = len(self.rows), given.design.shape[1]
        means, design, errors = (
            np.empty(shape, np.float32),
            aligned_zeros(*shape),
            np.empty(shape[0]),
        )

        def draw(index: int) -> tuple[Floats, Floats]:
            some = self.shards[index]
            shard = Shard.of(self.rows, self.features, some)
            shocks = normal_shocks(randoms[index], len(shard.features), shape[1])
            means[some], draws, errors[some] = shard.solve(given, precision[some], shocks)
            as_design(draws, design[some])
            return (shard.features.T @ draws).astype(float), (draws.T @ draws).astype(float)

        cross, squares = reduce(added, in_parallel(draw, range(len(self.shards))))
        return Drawn(means, design, errors, cross, squares, randoms)
