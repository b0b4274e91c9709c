"""Measuring and removing noise, for files and frames."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from rateagain.arguments import whole_number
from rateagain.cluster.tasks import Client
from rateagain.data.blocks import blocks
from rateagain.data.scale import Scale
from rateagain.files.ratings import RatingsSource, read_ratings
from rateagain.noise.denoise import check_rule, denoise_ratings
from rateagain.noise.measures import measure
from rateagain.noise.result import Noise
from rateagain.progress import log


def denoise(
    source: RatingsSource,
    rule: str = "mildest",
    gamma: float | None = None,
    scale: Scale | str | tuple[float, ...] | None = None,
    client: Client = None,
) -> pl.DataFrame:
    """Columns `user, item, rating`, with one row a pair. The counts go to the log.

    Args:
        rule: `mildest` (Algorithm 1 of Amatriain et al. 2009), `mean`, `latest` or `first`.
        gamma: The largest difference that is a mild disagreement. Default: a quarter of the scale.
        scale: `"LOW:HIGH[:STEP]"`. Inferred if left out; its middle decides what is mild.
        client: A Dask client, whose workers read `source`, a folder of Parquet files.
    """
    return pl.concat(denoised_batches(source, rule, gamma, client, scale=scale))


def denoised_batches(
    source: RatingsSource, rule: str, gamma: float | None, client: Client = None, **reading: Any
) -> Iterator[pl.DataFrame]:
    """`denoise` in pieces, with the options of `read_ratings`."""
    check_rule(rule, gamma)
    if client is not None:
        # They bring Numba, which a small file does without.
        from rateagain.cluster.denoising import denoised_frames
        from rateagain.cluster.reading import read_shards

        return denoised_frames(read_shards(client, source, **reading), rule, gamma)
    denoised = denoise_ratings(read_ratings(source, **reading), rule, gamma)
    log.info("%s", denoised.summary)
    return map(denoised.frame, blocks(max(denoised.kept, 1)))


def measure_noise(
    source: RatingsSource, *, seed: int = 0, scale: Scale | str | tuple[float, ...] | None = None
) -> Noise:
    """How far people agree with their own earlier ratings. `seed` is for the bootstrap."""
    seed = whole_number("seed", seed, least=0)
    return measure(read_ratings(source, scale=scale), seed)
