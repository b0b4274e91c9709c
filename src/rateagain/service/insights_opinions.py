"""What people love, and what they disagree on."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import polars as pl

from rateagain.data.scale import Scale

LEAST_RATERS = 3
GUESSES = 10
"""A concept's mean and spread start from this many raters' worth of its kind's."""
_LEAST_CAMP = 0.15
"""Each side needs this share of the raters, or one dissenter would make a favourite divisive."""
_LISTED = 6


class Opinion(NamedTuple):
    item: str
    raters: int
    mean: float
    """As rated. The order of a list rests on shrunk figures."""
    likes: int
    dislikes: int


class Lists(NamedTuple):
    loved: list[Opinion]
    divisive: list[Opinion]


@dataclass(frozen=True)
class Opinions:
    items: Lists
    topics: Lists
    deviation: float | None
    """The error of always guessing the mean."""

    @classmethod
    def of(cls, tally: pl.DataFrame, scale: Scale) -> Self:
        """From `tallies.opinions`."""
        raters, total, squares = tally.select("raters", "total", "squares").sum().row(0)
        deviation = math.sqrt(max(squares / raters - (total / raters) ** 2, 0)) if raters else None
        kinds = (_lists(tally.filter(is_topic=each), scale) for each in (False, True))
        return cls(next(kinds), next(kinds), deviation)


def _lists(tally: pl.DataFrame, scale: Scale) -> Lists:
    raters, total = pl.col("raters"), pl.col("total")
    scatter, freedom = pl.col("squares") - total**2 / raters, raters - 1
    shown = tally.with_columns(
        mean=total / raters,
        love=(total + GUESSES * total.sum() / raters.sum()) / (raters + GUESSES),
        spread=(scatter + GUESSES * scatter.sum() / freedom.sum()) / (freedom + GUESSES),
    ).filter(raters >= LEAST_RATERS, is_withdrawn=False)

    def best(figure: str, condition: pl.Expr) -> list[Opinion]:
        ranked = shown.filter(condition).sort(-pl.col(figure).round(9), -raters, "item")
        return list(map(Opinion._make, ranked.head(_LISTED).select(Opinion._fields).rows()))

    return Lists(
        loved=best("love", pl.col("mean") > scale.middle),
        divisive=best("spread", pl.min_horizontal("likes", "dislikes") >= _LEAST_CAMP * raters),
    )
