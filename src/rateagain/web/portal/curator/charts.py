"""The geometry of a chart of stacked bars. It is in percent, so that text keeps its size."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from rateagain.service.insights_activity import Period

_NAMES = {"hour": "%d %b, %H:00", "day": "%d %b", "month": "%b %Y", "year": "%Y"}
_LABELS = 4
_FILLED = 0.76


class Block(NamedTuple):
    event: str
    top: float
    height: float


class Bar(NamedTuple):
    name: str
    counts: dict[str, int]
    left: float
    blocks: list[Block]
    label: str | None
    """For the axis, which has room for only a few."""


class Chart(NamedTuple):
    bars: list[Bar]
    width: float
    """Of a bar."""
    lines: list[tuple[int, float]]
    """Each grid line's value, and its distance from the top."""
    total: int
    busiest: Bar


def chart_of(periods: Sequence[Period], unit: str) -> Chart:
    totals = [sum(period.counts.values()) for period in periods]
    step = _step_for(max(totals))
    steps = max(-(-max(totals) // step), 1)
    most, room, every = step * steps, 100 / len(periods), -(-len(periods) // _LABELS)
    bars = []
    for place, (start, counts) in enumerate(periods):
        blocks, top = [], 100.0
        for event, answers in counts.items():
            if answers:
                top -= 100 * answers / most
                blocks.append(Block(event, round(top, 2), round(100 * answers / most, 2)))
        name = start.strftime(_NAMES[unit]).removeprefix("0")
        label = name.rpartition(", ")[2] if place % every == every // 2 else None
        bars.append(Bar(name, counts, round((place + (1 - _FILLED) / 2) * room, 2), blocks, label))
    lines = [(step * line, round(100 - 100 * line / steps, 2)) for line in range(steps + 1)]
    return Chart(
        bars, round(_FILLED * room, 2), lines, sum(totals), bars[totals.index(max(totals))]
    )


def _step_for(highest: int) -> int:
    """A round number, of which four at most reach `highest`."""
    steps = (int(digit * 10**power) for power in count() for digit in (1, 2, 5))
    return next(step for step in steps if 4 * step >= highest)
