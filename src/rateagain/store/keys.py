"""The keys that open the API and the curator's pages."""

import hashlib
import hmac
import math
import secrets
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from sqlalchemy import Connection, delete, insert, select

from rateagain.errors import UnavailableError
from rateagain.store import tables
from rateagain.store.database import Store, bump

_LEASE_SECONDS = 0.5
"""A server trusts what it read for this long, and a replacement waits as long before it returns."""


class Keys:
    """The stored key, of which only a hash is kept, and an `extra` one that is never stored."""

    def __init__(self, store: Store, extra: str | None = None) -> None:
        self._store = store
        self._extra = (_digest(extra),) if extra else ()
        self._digests: tuple[str, ...] = self._extra
        self._read_at = -math.inf

    def knows(self, key: str) -> bool:
        """By what `refresh` last read."""
        return _is_among(_digest(key), self._digests)

    @property
    def is_stale(self) -> bool:
        return time.monotonic() - self._read_at > _LEASE_SECONDS

    def refresh(self) -> None:
        """While the database is away, the keys that were last read stay in force."""
        if self.is_stale:
            started = time.monotonic()
            with suppress(UnavailableError), self._store.reading() as connection:
                self._digests = (*self._extra, *_stored(connection))
            self._read_at = started

    def fingerprint(self, key: str) -> str:
        """A name for the key that may go in a cookie: it is no help in guessing it."""
        return self._signed(_digest(key))

    def is_current(self, fingerprint: str) -> bool:
        self.refresh()
        return fingerprint.isascii() and _is_among(fingerprint, map(self._signed, self._digests))

    def make_first(self) -> str | None:
        """A new key if there is none at all. It cannot be recovered, so show it."""
        if self._extra:
            return None
        with self._store.reading() as connection:
            if _stored(connection):
                return None
        with self._store.writing() as connection:
            key = None if _stored(connection) else _renew(connection)
        self._read_at = -math.inf
        return key

    def replace(self) -> str:
        """A new stored key. By the time it is returned, no server accepts the old one."""
        with self._store.writing() as connection:
            key = _renew(connection)
        time.sleep(_LEASE_SECONDS)
        return key

    def _signed(self, digest: str) -> str:
        return hmac.new(self._secret, f"key {digest}".encode(), "sha256").hexdigest()

    @cached_property
    def _secret(self) -> bytes:
        return self._store.secret().encode()


def _digest(key: str) -> str:
    # A stored key is 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(key.encode(errors="surrogatepass")).hexdigest()


def _is_among(given: str, known: Iterable[str]) -> bool:
    return any(hmac.compare_digest(given, each) for each in known)


def _stored(connection: Connection) -> list[str]:
    return list(connection.scalars(select(tables.keys.c.digest)))


def _renew(connection: Connection) -> str:
    key = f"ra_{secrets.token_urlsafe(32)}"
    connection.execute(delete(tables.keys))
    connection.execute(insert(tables.keys).values(digest=_digest(key), created=time.time()))
    bump(connection, "keys")
    return key
