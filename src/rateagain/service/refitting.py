"""When a refit is due."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from rateagain.errors import InputError
from rateagain.service.view import View
from rateagain.store.database import Head
from rateagain.store.refits import Refit

_LEAST_CHANGES = 10
_STALE_SECONDS = 3600
_LONGEST_BACK_OFF = 900


@dataclass(frozen=True)
class Refitting:
    share: float = 0.02
    """Refit when this share of the ratings, or of the ids, is new. At 0, only on request."""
    pause: float = 10.0
    """The least seconds before an automatic refit, from the last one or from the start."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not 0 <= value < math.inf:
                raise InputError(f"The refit {name} is {value}. Give a number of at least 0.")

    def reason(self, view: View, head: Head, recent: Sequence[Refit], started: float) -> str | None:
        """Why to refit now, for a server that `started` then. `recent` has the newest first."""
        failures = len(list(takewhile(lambda refit: refit.state == "failed", recent)))
        pause = max(self.pause, min(4**failures, _LONGEST_BACK_OFF) if failures else 0)
        last = max([started, *(refit.finished or 0 for refit in recent)])
        if not self.share or time.time() < last + pause:
            return None
        fitted = view.fitted
        origin, changes = fitted.origin, fitted.changes_until(head)
        if not origin.ratings:
            return "the first ratings came" if changes else None
        if changes >= max(self.share * origin.ratings, _LEAST_CHANGES):
            return f"{changes:,} ratings changed"
        if head.scale != fitted.recommender.scale:
            return "the scale changed"
        known = len(fitted.recommender.collection.ids)
        if len(view.recommender.collection.ids) - known >= max(self.share * known, _LEAST_CHANGES):
            return "the catalogue grew"
        is_stale = time.time() > (origin.time or 0) + _STALE_SECONDS
        if is_stale and (changes or head.catalog != origin.catalog):
            return "the model is over an hour old"
        return None
