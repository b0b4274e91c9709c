"""How sure a recommendation is, in plain words."""

from collections.abc import Mapping
from statistics import NormalDist
from typing import Any, NamedTuple

from rateagain.data.scale import Scale
from rateagain.models.model import NORMAL_REACH

FEW_RATINGS = 3
"""With fewer, whatever the interval says, it speaks more of other people than of this one."""


class Confidence(NamedTuple):
    words: str
    strength: int
    """From 0 to 3."""


def confidence(row: Mapping[str, Any], scale: Scale, ratings: int, is_untried: bool) -> Confidence:
    """For a row of predictions, made for someone with that many ratings."""
    if not ratings or row["basis"] in ("new-user", "new-both"):
        return Confidence("Not personal yet", 0)
    chance = chance_of_a_like(row, scale)
    if chance < 0.35:
        return Confidence("A long shot", 0)
    if ratings < FEW_RATINGS:
        return Confidence("An early guess", 1)
    if chance < 0.6:
        return Confidence("You might like it", 1)
    # Nobody has rated an untried work, so at most its topics are known.
    if chance < 0.8 or is_untried:
        return Confidence("Likely for you", 2)
    return Confidence("Very likely for you", 3)


def chance_of_a_like(row: Mapping[str, Any], scale: Scale) -> float:
    # An end of the scale may have clipped one side of the interval.
    margin = max(row["prediction"] - row["low"], row["high"] - row["prediction"], 1e-9)
    return 1 - NormalDist(row["prediction"], margin / NORMAL_REACH).cdf(scale.like_boundary)
