"""Denoising each shard where it lies."""

from collections.abc import Iterator
from operator import attrgetter

import numpy as np
import polars as pl

from rateagain.cluster.reading import Shards
from rateagain.cluster.tasks import in_order
from rateagain.data.blocks import blocks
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
    tasks = (
        parts.on(index, Denoised.frame, rows)
        for index, (kept, *_) in enumerate(counts)
        for rows in blocks(max(kept, 1))
    )
    return in_order(parts.client, tasks)
