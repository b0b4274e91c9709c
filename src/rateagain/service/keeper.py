"""Keeping the served model in step with the store: loading, swapping, saving and forgetting."""

from dataclasses import replace
from threading import RLock

from sqlalchemy import Connection

from rateagain.errors import InputError
from rateagain.progress import log as journal
from rateagain.progress import without_warnings
from rateagain.service.fitted import Fitted
from rateagain.service.follower import Follower
from rateagain.service.view import View
from rateagain.store import log
from rateagain.store.catalogs import StoredCatalog, stored_catalog
from rateagain.store.database import Head, Store, head_of
from rateagain.store.saved_models import drop_model, save_model, saved_model

_FEW_CONCEPTS = 1000
_FEW_RATINGS = 20_000
"""Below both, a view is made so quickly that a request can wait for it."""


class Keeper:
    def __init__(self, store: Store) -> None:
        self._store, self._lock = store, RLock()
        self._follower: Follower | None = None
        self._version = -1
        """That of the saved model which `fitted` is, or stands in for."""
        self._load()

    def current(self) -> Follower:
        """Up to date with every rating that has been acknowledged."""
        follower, head = self._follower, self._store.head()
        if follower is not None:
            follower.catch_up(head)
            is_small = len(follower.view.recommender.collection.ids) < _FEW_CONCEPTS
            is_small &= head.log < _FEW_RATINGS
            is_off_scale = head.scale != follower.view.recommender.scale
            if not (is_off_scale or (is_small and _is_behind(follower, head))):
                return follower
        return self.refresh()

    def refresh(self) -> Follower:
        """Take in a new model, catalogue, scale or erasure. Requests go on meanwhile."""
        with self._lock, without_warnings():
            head = self._store.head()
            if head.model != self._version:
                self._load()
            if head.erasures > self._erasures:
                self._forget()
            follower = self._follower
            if follower is not None and follower.view.fitted is self.fitted:
                follower.catch_up(head)
                if not _is_behind(follower, head):
                    follower.erasures = self._erasures
                    return follower
            self._follower = self._following(self.fitted, self._erasures)
            return self._follower

    def publish(self, fitted: Fitted) -> None:
        """Save a new model and serve it, once it has shown that it can answer."""
        with without_warnings():
            follower = self._following(fitted, fitted.origin.erasures)
            follower.view.warm_the_rest()
        with self._lock:
            packed = fitted.packed()
            with self._store.writing() as connection:
                head, clean = head_of(connection), fitted
                if head.erasures > fitted.origin.erasures:
                    clean = _without_erased(fitted, connection)
                version = save_model(connection, *(packed if clean is fitted else clean.packed()))
            self.fitted, self._version, self._erasures = clean, version, head.erasures
            if not _is_behind(follower, head):  # An item withdrawn meanwhile must not come back.
                self._follower = follower
            self.refresh()

    def _load(self) -> None:
        head, saved = self._store.head(), saved_model(self._store)
        fitted = None
        try:
            fitted = None if saved is None else Fitted.opened(saved.about, saved.content)
        except InputError as error:
            journal.error("%s It is dropped, and will be fitted again.", error)
            # Nobody could be erased from it.
            with self._store.writing() as connection:
                head, saved = head._replace(model=drop_model(connection)), None
        self.fitted = fitted or Fitted.blank(head.scale)
        self._version = head.model if saved is None else saved.version
        self._erasures = self.fitted.origin.erasures

    def _forget(self) -> None:
        """Take erased users out of the model, here and in the database."""
        while True:
            with self._store.reading() as connection:
                erasures = head_of(connection).erasures
                clean = _without_erased(self.fitted, connection)
            if clean is self.fitted:
                break
            packed = replace(clean, origin=clean.origin._replace(erasures=erasures)).packed()
            with self._store.writing() as connection:
                is_ours = head_of(connection).model == self._version
                version = save_model(connection, *packed) if is_ours else None
            if version is not None:
                self.fitted, self._version = clean, version
                break
            self._load()
        self._erasures = erasures

    def _following(self, fitted: Fitted, erasures: int) -> Follower:
        head = self._store.head()
        since = log.changes(self._store, fitted.origin.log, head.log)
        view = View.of(fitted, self._catalog(head), head.scale, since.items)
        view.warm()
        return Follower(self._store, view, erasures, since, head.log)

    def _catalog(self, head: Head) -> StoredCatalog:
        if self._follower is not None and self._follower.view.stored.version == head.catalog:
            return self._follower.view.stored
        return stored_catalog(self._store)


def _is_behind(follower: Follower, head: Head) -> bool:
    view = follower.view
    return (
        follower.lacks_ids
        or head.catalog > view.stored.version
        or head.scale != view.recommender.scale
    )


def _without_erased(fitted: Fitted, connection: Connection) -> Fitted:
    return fitted.among(log.users_until(connection, fitted.origin.log))
