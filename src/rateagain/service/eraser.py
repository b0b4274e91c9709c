"""Seeing an erasure through: the rows, then the model, then what the files still hold."""

import time
from threading import Lock

from rateagain.errors import UnavailableError
from rateagain.service.keeper import Keeper
from rateagain.store.database import Store
from rateagain.store.erasing import erase_user

_PAUSE_SECONDS = 0.25
_SCRUBBED = "scrubbed"
"""The setting that holds the head's `erasures` as of the last time that the files were clean."""


class Eraser:
    def __init__(self, store: Store, keeper: Keeper) -> None:
        self._store, self._keeper, self._lock = store, keeper, Lock()
        is_clean = store.head().erasures <= (store.setting(_SCRUBBED) or 0)
        self._owed: set[str | None] = set() if is_clean else {None}
        """Whom the files may still spell. None is anyone whose erasure a crash cut short."""

    def erase(self, user: str) -> int:
        with self._lock:
            before = self._store.head().erasures
            count = erase_user(self._store, user)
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
            if self._owed:
                # The saved model must have forgotten them first.
                erasures = self._keeper.refresh().erasures
                if not self._store.scrub(self._owed):
                    return False
                self._store.set_setting(_SCRUBBED, erasures)
                self._owed.clear()
        return True
