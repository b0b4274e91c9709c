"""How fast visitors may write."""

import time
from collections import OrderedDict
from collections.abc import Callable

_MOST_REMEMBERED = 50_000


class RateLimit:
    """A token bucket for each name. Only the event loop calls it, so it needs no lock."""

    def __init__(
        self, burst: int, per_second: float, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._burst, self._per_second, self._clock = burst, per_second, clock
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()

    def __len__(self) -> int:
        return len(self._buckets)

    def allows(self, name: str) -> bool:
        now = self._clock()
        tokens, then = self._buckets.pop(name, (self._burst, now))
        tokens = min(tokens + (now - then) * self._per_second, self._burst)
        is_allowed = tokens >= 1
        self._buckets[name] = tokens - is_allowed, now
        if len(self._buckets) > _MOST_REMEMBERED:
            self._buckets.popitem(last=False)
        return is_allowed

    def refund(self, name: str) -> None:
        """Undo the `allows` just before."""
        tokens, then = self._buckets[name]
        self._buckets[name] = tokens + 1, then


class WriteLimits:
    def __init__(self) -> None:
        self._visitors = RateLimit(burst=120, per_second=2)
        # A thousand people on one gallery's network, each rating every ten seconds without end.
        self._addresses = RateLimit(burst=6000, per_second=100)

    def allow(self, visitor: str, address: str) -> bool:
        """A visitor who is refused uses up nothing of their neighbours' share."""
        return self._visitors.allows(visitor) and self._addresses.allows(address)
