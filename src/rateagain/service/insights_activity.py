"""How many answers came, when, and of which kind."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple, Self

import polars as pl
from sqlalchemy import Connection

from rateagain.store import tallies
from rateagain.store.tallies import DAY

EVENTS = ("rating", "rerating", "correction", "unknown", "removal")


class Span(NamedTuple):
    """A stretch of time that ends now."""

    unit: str
    """hour, day, month or year."""
    units: int


SPANS = {
    "hours": Span("hour", 48),
    "days": Span("day", 30),
    "season": Span("day", 90),
    "months": Span("month", 24),
    "years": Span("year", 40),
}
_DURATIONS = {"hour": "h", "day": "d", "month": "mo", "year": "y"}
_LEAST_YEARS = 5


class Period(NamedTuple):
    start: datetime
    counts: dict[str, int]
    """For each of `EVENTS`."""


@dataclass(frozen=True, eq=False)
class Activity:
    tally: pl.DataFrame
    """As `tallies.activity`, with `start` as a time in UTC."""

    @classmethod
    def of(cls, connection: Connection, now: float) -> Self:
        # Whole days, so that none is split between a day's row and hours' rows.
        by_hour_from = (now // DAY - 2) * DAY
        tally = tallies.activity(connection, by_hour_from, until=now + DAY)
        return cls(tally.with_columns(pl.from_epoch("start").dt.replace_time_zone("UTC")))

    def count(self, **conditions: object) -> int:
        """The answers with these values of `event`, `is_topic` and `is_simulated`."""
        return int(self.tally.filter(True, **conditions)["answers"].sum())

    @property
    def undated(self) -> int:
        return int(self.tally.filter(pl.col("start").is_null())["answers"].sum())

    def fitting_span(self, now: float) -> str:
        """The shortest that holds every dated answer."""
        for name, span in SPANS.items():
            if self.tally.filter(pl.col("start") < _starts(span, now)[0]).is_empty():
                return name
        return "years"

    def periods(self, span: Span, is_topic: bool, now: float) -> list[Period]:
        """The oldest first, empty ones included."""
        starts = _starts(span, now)
        dated = self.tally.drop_nulls("start").with_columns(
            pl.col("start").dt.truncate(_step(span))
        )
        if span.unit == "year":
            first = dated["start"].append(starts[-_LEAST_YEARS:]).min()
            starts = starts.filter(starts >= first)
        periods = {start: Period(start, dict.fromkeys(EVENTS, 0)) for start in starts}
        own = dated.filter(pl.col("start").is_in(starts.implode()), is_topic=is_topic)
        for start, event, answers in own.select("start", "event", "answers").iter_rows():
            periods[start].counts[event] += answers
        return list(periods.values())


def _step(span: Span, units: int = 1) -> str:
    return f"{units}{_DURATIONS[span.unit]}"


def _starts(span: Span, now: float) -> pl.Series:
    last = pl.lit(datetime.fromtimestamp(now, UTC)).dt.truncate(_step(span))
    first = last.dt.offset_by(_step(span, 1 - span.units))
    return pl.select(start=pl.datetime_range(first, last, _step(span))).to_series()
