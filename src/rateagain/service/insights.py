"""What the log says about the collection and its visitors, counted once for all who ask."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from rateagain.service.insights_activity import Activity
from rateagain.service.insights_noise import MOST_REPEATS, Steadiness
from rateagain.service.insights_opinions import Opinions
from rateagain.store import tallies
from rateagain.store.database import Head, Store, head_of

_QUICK_SECONDS = 1
_REST = 10
"""After a count that was not quick, the database is left alone for this many times as long."""


@dataclass(frozen=True)
class Figures:
    counted_at: float
    people: int
    activity: Activity
    opinions: Opinions
    steadiness: Steadiness


class Insights:
    """One thread at a time may call `figures`, and any may read `latest`."""

    def __init__(self, store: Store, clock: Callable[[], float] = time.time) -> None:
        self._store, self._clock = store, clock
        self.latest: Figures | None = None
        self._counted_for: Head | None = None
        self._rests_until = 0.0
        self.is_slow = False
        """Whether the last count took too long to wait for."""

    def figures(self) -> Figures:
        head, now = self._store.head(), self._clock()
        is_current = head._replace(model=0, keys=0) == self._counted_for
        if self.latest is not None and (is_current or (self.is_slow and now < self._rests_until)):
            return self.latest
        with self._store.reading() as connection:
            head = head_of(connection)
            figures = Figures(
                now,
                tallies.people(connection),
                Activity.of(connection, now),
                Opinions.of(tallies.opinions(connection, head.scale), head.scale),
                Steadiness.of(tallies.repeats(connection, head.scale, MOST_REPEATS)),
            )
        took = self._clock() - now
        self.is_slow, self._rests_until = took > _QUICK_SECONDS, now + (1 + _REST) * took
        self.latest, self._counted_for = figures, head._replace(model=0, keys=0)
        return figures
