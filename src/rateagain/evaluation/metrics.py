"""How good predictions and lists are. A figure that is undefined is None."""

from typing import TypeAlias

import numpy as np
import polars as pl

from rateagain.data.arrays import Floats
from rateagain.data.scale import Scale

Figures: TypeAlias = dict[str, float | None]


def rmse(predicted: pl.DataFrame, truth: Floats) -> float:
    return float(np.sqrt(np.mean((predicted["prediction"].to_numpy() - truth) ** 2)))


def rating_metrics(predicted: pl.DataFrame, truth: Floats, scale: Scale) -> Figures:
    """From a frame with `prediction`, `low` and `high`, row for row with `truth`."""
    prediction, low, high = (predicted[name].to_numpy() for name in ("prediction", "low", "high"))
    mae = float(np.abs(prediction - truth).mean())
    return {
        "rmse": rmse(predicted, truth),
        "mae": mae,
        "nmae": mae / scale.span if scale.span else None,
        "interval_coverage": float(np.mean((low <= truth) & (truth <= high))),
    }


def liked_pairs(ratings: pl.DataFrame, scale: Scale) -> pl.DataFrame:
    """The `user` and `item` of the pairs whose trials average to a like."""
    means = ratings.group_by("user", "item", maintain_order=True).agg(pl.col("rating").mean())
    return means.filter(pl.col("rating") >= scale.liked).drop("rating")


def list_metrics(lists: pl.DataFrame, liked: pl.DataFrame, n: int, items: int) -> Figures:
    """Means over the users in `liked`, for lists with `user`, `rank` and `item`."""
    if liked.is_empty():
        return dict.fromkeys(("ndcg", "precision", "recall", "catalog_coverage"))
    found = liked.join(lists, on=("user", "item"), how="left", maintain_order="left")
    users = found.group_by("user", maintain_order=True).agg(
        liked=pl.len(), hits=pl.col("rank").count(), gain=(1 / (pl.col("rank") + 1).log(2)).sum()
    )
    likes, hits, gain = (users[name].to_numpy() for name in ("liked", "hits", "gain"))
    places = np.minimum(likes.astype(np.int64), n)
    best_gain = np.cumsum(1 / np.log2(np.arange(2, places.max() + 2)))[places - 1]
    return {
        "ndcg": float(np.mean(gain / best_gain)),
        "precision": float(np.mean(hits / n)),
        "recall": float(np.mean(hits / likes)),
        "catalog_coverage": lists["item"].n_unique() / items,
    }
