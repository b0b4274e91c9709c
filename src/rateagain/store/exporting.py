"""The standing ratings, as a table that every command reads."""

import polars as pl

from rateagain.store.database import Store
from rateagain.store.log import snapshot

_COLUMNS = ("user", "item", "rating", "trial", "time")


def exported_ratings(store: Store) -> pl.DataFrame:
    """`user, item, rating, trial, time`, then `kind` and `at_random` where they say something."""
    ratings = snapshot(store).ratings
    frame = ratings.take(ratings.rated).to_frame()
    if ratings.time is None:
        frame = frame.with_columns(time=pl.lit(None, pl.Datetime("us", "UTC")))
    return frame.select(*_COLUMNS, pl.exclude(_COLUMNS))
