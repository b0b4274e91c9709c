"""Following the log, so that a rating counts at once, whichever server took it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from threading import Lock

import numpy as np
import polars as pl

from rateagain.data.arrays import Floats
from rateagain.data.ratings import Ratings
from rateagain.data.vocabulary import ABSENT, Vocabulary
from rateagain.recommender.recommender import Recommender
from rateagain.service.view import View
from rateagain.store import log
from rateagain.store.database import Head, Store

_NO_ANSWERS = np.zeros((0, 4))
_ITEM, _TRIAL = 0, 2
_USERS_AT_A_TIME = 100
"""So that one request about thousands does not hold up the others."""


class Follower:
    """Knows whose ratings differ from those in one view's model, and reads theirs from the store.

    A new view gets a new follower, which starts from its model's place in the log. That is why a
    swap can miss no rating.
    """

    def __init__(
        self, store: Store, view: View, erasures: int, since: log.Changes, until: int
    ) -> None:
        """`since` are the changes from the fit `until` a position in the log."""
        self.view = view
        self.erasures = erasures
        """The model holds nobody who was erased up to this count."""
        self.lacks_ids = False
        self._store, self._lock, self._position = store, Lock(), until
        self._changed = set(since.users)
        self._answers: dict[str, Floats] = {}
        """For some of the changed, as `Fitted.answers` gives them."""
        self._seen_erasures = erasures

    def catch_up(self, head: Head) -> None:
        with self._lock:
            if head.erasures > self._seen_erasures:
                self._answers.clear()
                self._seen_erasures = head.erasures
            if head.log > self._position:
                users, items = log.changes(self._store, self._position, head.log)
                self._changed.update(users)
                for user in users:
                    self._answers.pop(user, None)
                self.lacks_ids |= bool(self.view.recommender.collection.ids.lacking(items))
                self._position = head.log

    def recommenders(self, users: Iterable[str]) -> list[tuple[Recommender, list[str]]]:
        """Each distinct user, with a recommender that knows all their ratings."""
        is_trusted, own = self._is_trusted, self.view.recommender
        same: list[str] = []
        changed: list[str] = []
        for user in dict.fromkeys(users):
            (same if is_trusted and user not in self._changed else changed).append(user)
        found = [(own, same)] if same else []
        if changed:
            found.append((own.hosting(self.ratings(changed)), changed))
        return found

    def ratings(self, users: Sequence[str]) -> Ratings:
        """The standing answers of some distinct users, numbered as the view numbers items."""
        blocks: list[Floats] = []
        for first in range(0, len(users), _USERS_AT_A_TIME):
            with self._lock:
                blocks += self._answers_of(users[first : first + _USERS_AT_A_TIME])
        item, value, trial, time = np.concatenate(blocks).T
        user = np.repeat(np.arange(len(users), dtype=np.int32), [len(block) for block in blocks])
        known = self.view.recommender.ratings
        return Ratings(
            *(Vocabulary(pl.Series("id", users, pl.String)), known.items),
            *(user, item.astype(np.int32), value.copy(), trial.astype(np.int32), time.copy()),
            *(known.scale, known.is_topic),
        )

    @property
    def _is_trusted(self) -> bool:
        """Until it is known who was erased, nobody's history in the model can be trusted."""
        return self.erasures >= self._seen_erasures

    def _answers_of(self, users: Sequence[str]) -> list[Floats]:
        fitted, found = self.view.fitted, self._answers
        if not self._is_trusted:
            found = self._revised(dict.fromkeys(users, _NO_ANSWERS), after=0)
        elif stale := [user for user in users if user in self._changed and user not in found]:
            found |= self._revised(
                {user: fitted.answers(user) for user in stale}, fitted.origin.log
            )
        return [found[user] if user in found else fitted.answers(user) for user in users]

    def _revised(self, before: dict[str, Floats], after: int) -> dict[str, Floats]:
        """Some users' answers at one position in the log, brought up to now."""
        rows, changes = log.revised(self._store, list(before), after), defaultdict(list)
        numbers = self.view.recommender.collection.ids.numbers_of(row[1] for row in rows)
        for (user, _, *rest), number in zip(rows, numbers.tolist(), strict=True):
            if number != ABSENT:
                changes[user].append((number, *rest))
        now = dict(before)
        for user, changed in changes.items():
            old, new = before[user], np.array(changed, np.float64)
            stays = ~np.isin(old[:, _ITEM], new[:, _ITEM])
            now[user] = np.concatenate([old[stays], new[~np.isnan(new[:, _TRIAL])]])
        return now
