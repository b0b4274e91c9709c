"""Denoising each shard where it lies."""

from collections.abc import Iterator
from operator import attrgetter

import numpy as np
import polars as pl

from rateagain.cluster.reading import Shards
from rateagain.noise.denoise import Denoised, denoise_ratings, usual_gamma
from rateagain.progress import log

_COUNTS = "kept", "agreements", "mild", "strong", "dropped"


def denoised_frames(shards: Shards, rule: str, gamma: float | None) -> Iterator[pl.DataFrame]:
    """A few million rows at a time, in one machine's order."""
    scale = shards.outline.scale
    gamma = usual_gamma(scale, shards.levels) if gamma is None else gamma
    parts = shards.renumbered(shards.outline).parts.kept(denoise_ratings, rule, gamma)
    counts = parts.each(attrgetter(*_COUNTS))
    totals = dict(zip(_COUNTS, np.sum(counts, axis=0).tolist(), strict=True))
    log.info("%s", Denoised(shards.outline, rule, gamma, **totals).summary)
    return (frame for _, frame in parts.in_blocks(Denoised.frame, [kept for kept, *_ in counts]))
