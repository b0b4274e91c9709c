"""One rating for each (user, item), by the paper's rule or a plainer one."""

import math
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import polars as pl

from rateagain.data import blocks
from rateagain.data.arrays import Floats
from rateagain.data.ratings import Ratings
from rateagain.data.scale import Scale
from rateagain.data.vocabulary import frame_of
from rateagain.errors import InputError, not_one_of
from rateagain.noise.mildest import mildest
from rateagain.noise.pairs import Pairs
from rateagain.words import counted

RULES = ("mildest", "mean", "latest", "first")


@dataclass(frozen=True, eq=False)
class Denoised:
    """Counts are of pairs. A repeated pair is an agreement, or a mild or strong disagreement."""

    ratings: Ratings
    """One row a pair, ordered by user and item, in trial 1, with the time of its latest rating."""
    rule: str
    gamma: float
    agreements: int
    mild: int
    """The ratings differ, by at most gamma."""
    strong: int
    """Two of the ratings differ by more. A third may still settle it."""
    dropped: int
    kept: int

    def frame(self, rows: slice = slice(None)) -> pl.DataFrame:
        ratings = self.ratings
        return frame_of(
            {
                "user": ratings.users.take(ratings.user[rows]),
                "item": ratings.items.take(ratings.item[rows]),
                "rating": ratings.value[rows],
            }
        )

    @property
    def pairs(self) -> int:
        return self.kept + self.dropped

    @property
    def repeated(self) -> int:
        return self.agreements + self.mild + self.strong

    @property
    def share_dropped(self) -> float:
        """Of all rated pairs, repeated or not."""
        return self.dropped / max(self.pairs, 1)

    @property
    def summary(self) -> str:
        if not self.repeated:
            if self.pairs == 1:
                return "The only pair was not rated twice, so its rating stands."
            return f"None of the {self.pairs:,} pairs was rated twice, so every rating stands."
        were = "was" if self.repeated == 1 else "were"
        return (
            f"Rule {self.rule}, gamma {self.gamma:g}, scale {self.ratings.scale}. "
            f"Of {counted(self.pairs, 'pair')}, {self.repeated:,} {were} rated again.\n"
            f"Agreements: {self.agreements:,}. "
            f"Mild disagreements: {self.mild:,}. Strong disagreements: {self.strong:,}. "
            f"Dropped: {self.dropped:,} ({self.share_dropped:.1%} of all pairs)."
        )


def default_gamma(scale: Scale) -> float:
    """A quarter of the range, rounded up to a whole step, but always less than the range."""
    if scale.step is None:
        return scale.span / 4
    steps = round(scale.span / scale.step)
    return float(f"{scale.step * max(0, min(math.ceil(steps / 4), steps - 1)):.12g}")


def usual_gamma(scale: Scale, values: Floats) -> float:
    """Declaring the scale as 1:7, with no step, must not change what is a mild disagreement."""
    if scale.step is None and len(values := values[~np.isnan(values)]):
        used = Scale.infer(np.append(values, (scale.low, scale.high)))
        scale = replace(used, step=1) if used.step and used.step % 1 == 0 else used
    return default_gamma(scale)


def check_rule(rule: str, gamma: float | None = None) -> None:
    if rule not in RULES:
        raise not_one_of("rule", rule, RULES)
    if gamma is not None and not (isinstance(gamma, Real) and 0 <= gamma < math.inf):
        raise InputError(
            f"gamma is {gamma!r}. Give the largest difference between two ratings that is still "
            "a mild disagreement: a number of at least 0."
        )


def denoise_ratings(
    ratings: Ratings, rule: str = "mildest", gamma: float | None = None
) -> Denoised:
    """Only `mildest` drops pairs; for the other rules `gamma` serves the counts alone.

    An "unknown" is no rating: it leaves the pair's ratings standing, and is not in the result.
    """
    check_rule(rule, gamma)
    gamma = usual_gamma(ratings.scale, ratings.value) if gamma is None else float(gamma)
    parts = (_denoised(some, rule, gamma) for some in ratings.by_users())
    if len(ratings) <= blocks.ROWS_A_BLOCK:
        return next(parts)
    names = ("user", "item", "value", "time")[: 3 if ratings.time is None else 4]
    columns = {name: blocks.Growing(getattr(ratings, name).dtype.type) for name in names}
    tally, scale = np.zeros(5, np.int64), ratings.scale
    for part in parts:
        for name, column in columns.items():
            column.add(getattr(part.ratings, name))
        tally += part.agreements, part.mild, part.strong, part.dropped, part.kept
        scale = part.ratings.scale if part.ratings.scale.step is None else scale
    whole: dict[str, Any] = {name: column.finish() for name, column in columns.items()}
    trial = blocks.constant(np.int32(1), len(whole["value"]))
    denoised = replace(part.ratings, **whole, trial=trial, scale=scale)
    return Denoised(denoised, rule, gamma, *tally.tolist())


def _denoised(ratings: Ratings, rule: str, gamma: float) -> Denoised:
    pairs, scale = Pairs.of(ratings), ratings.scale
    value, tally = mildest(pairs, gamma)
    if rule == "mean":
        value = pairs.means
        if not scale.holds(value).all():
            scale = replace(scale, step=None)
    elif rule != "mildest":
        value = pairs.values[pairs.starts[:-1] if rule == "first" else pairs.starts[1:] - 1]
    stands = ~np.isnan(value)
    value = value[stands]
    denoised = replace(
        ratings,
        user=pairs.user[stands],
        item=pairs.item[stands],
        value=value,
        trial=np.ones(len(value), np.int32),
        time=None if ratings.time is None else ratings.time[pairs.latest[stands]],
        at_random=None,
        states_trial=None,
        scale=scale,
    )
    agreements, mild, strong = tally.tolist()
    return Denoised(
        denoised, rule, gamma, agreements, mild, strong, len(pairs) - len(value), len(value)
    )
