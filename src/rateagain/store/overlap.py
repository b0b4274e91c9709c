"""Which rows of a file the log has already, and which simply follow what it has.

Both frames have a column `pair`, with the file's numbers for user and item.
"""

import polars as pl

from rateagain.data.trials import CORRECTION_SECONDS

_TIME, _TRIAL = pl.col("time"), pl.col("trial")
_IS_UNKNOWN = pl.col("rating").is_null()
_ANSWER = ["pair", "rating", "instant", "is_asked"]


def without_copies(rows: pl.DataFrame, stored: pl.DataFrame) -> pl.DataFrame:
    """An answer that was replaced since still counts, so an old file cannot bring it back.

    A timed answer is known by its time, since every file may number trials for itself.
    """
    keys = [
        # A workbook keeps only milliseconds.
        ((_TIME * 1e6).round().cast(pl.Int64) // 1000).alias("instant"),
        pl.col("at_random").is_not_null().alias("is_asked"),
    ]
    stored = stored.filter(pl.col("event") != "removal").with_columns(keys)
    rows = rows.with_columns(keys)
    untimed = rows.filter(_TIME.is_null()).join(
        stored, on=["pair", "trial", "rating"], how="anti", nulls_equal=True
    )
    twins = stored.drop_nulls("time").group_by(_ANSWER).agg(twins=pl.len(), twin_trial=_TRIAL.max())
    timed = rows.drop_nulls("time").join(twins, on=_ANSWER, how="left", nulls_equal=True)
    # With dates for times, two trials can look alike, and then only their number tells.
    is_copy = (
        pl.when("is_asked")
        .then(pl.col("twin_trial") >= _TRIAL)
        .otherwise(_place_among(timed, _ANSWER) <= pl.col("twins"))
        .fill_null(False)
    )
    timed = timed.with_columns(is_copy=is_copy)
    is_shifted = (pl.col("twins") == 1) & (pl.col("twin_trial") != _TRIAL) & ~pl.col("is_asked")
    if not timed.filter("is_copy", "states_trial", is_shifted).is_empty():
        timed = timed.with_columns(pl.col("states_trial") & pl.col("is_asked"))
    new = pl.concat([untimed, timed.filter(~pl.col("is_copy")).select(rows.columns)])
    return new.drop("instant", "is_asked").sort("row")


def following_on(rows: pl.DataFrame, current: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The plain re-ratings, with their trials, and the rows of the pairs that need more thought."""
    last = current.group_by("pair").agg(
        newest=_TIME.max(), last_trial=_TRIAL.max(), is_simple=~_IS_UNKNOWN.any()
    )
    is_later = (pl.col("newest") + CORRECTION_SECONDS < _TIME).fill_null(
        _TIME.is_not_null() | pl.col("states_trial")
    )
    is_next = ~pl.col("states_trial") | (pl.col("last_trial") < _TRIAL)
    follows = (pl.col("is_simple") & ~_IS_UNKNOWN & is_later & is_next).fill_null(False)
    # Stated and counted trials of one pair could collide.
    joined = rows.join(last, on="pair", how="left", maintain_order="left")
    stating = joined.filter("states_trial")["pair"].implode()
    is_mixed = ~pl.col("states_trial") & pl.col("pair").is_in(stating)
    is_tangled = pl.col("pair").is_in(joined.filter(~follows | is_mixed)["pair"].implode())
    plain = joined.filter(~is_tangled)
    counted = pl.col("last_trial") + _place_among(plain, ["pair"])
    trial = pl.when("states_trial").then(_TRIAL).otherwise(counted).cast(pl.Int64)
    return plain.with_columns(trial=trial).select(rows.columns), rows.filter(is_tangled)


def correcting(rows: pl.DataFrame, current: pl.DataFrame) -> pl.DataFrame:
    """The plain corrections, each with the `position` that it replaces.

    They are alone in their pair on both sides, and neither side has a time.
    """
    is_plain = pl.col("pair").is_unique() & _TIME.is_null() & ~_IS_UNKNOWN
    replaced = current.filter(is_plain).select("pair", "trial", "position")
    return rows.filter(is_plain).join(replaced, on=["pair", "trial"], maintain_order="left")


def _place_among(rows: pl.DataFrame, keys: list[str]) -> pl.Expr:
    """From 1, by trial. A window is slow for a million groups, and most files need none."""
    return pl.lit(1) if rows["pair"].is_unique().all() else _TRIAL.rank("ordinal").over(keys)
