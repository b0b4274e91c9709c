"""Seeing an erasure through: the rows, then the model, then what the files still hold."""

import time
from threading import Lock

from rateagain.errors import UnavailableError
from rateagain.service.keeper import Keeper
from rateagain.store import log
from rateagain.store.database import Store

_PAUSE_SECONDS = 0.25


class Eraser:
    def __init__(self, store: Store, keeper: Keeper) -> None:
        self._store, self._keeper, self._lock = store, keeper, Lock()
        self._owed: set[str | None] = {None} if store.head().erasures else set()
        """Whom the files may still spell. None is anyone whose erasure a crash cut short."""

    def erase(self, user: str) -> int:
        before = self._store.head().erasures
        count = log.erase_user(self._store, user)
        if self._store.head().erasures > before:
            self._owed.add(user)
        self._keeper.refresh()
        deadline = time.monotonic() + self._store.patience
        while not self.finish():
            if time.monotonic() > deadline:
                raise UnavailableError(
                    "The user is erased, but a long read, such as a backup or an export, keeps old "
                    "copies in the database's files. They go when it ends. Ask again to be sure."
                )
            time.sleep(_PAUSE_SECONDS)
        return count

    def finish(self) -> bool:
        """Whether the files are now clean of everyone who was erased."""
        with self._lock:
            for user in list(self._owed):
                self._keeper.refresh()  # The saved model must have forgotten them first.
                if not self._store.scrub(user):
                    return False
                self._owed.remove(user)
        return True
