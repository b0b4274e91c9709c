"""Making a database that is kept only if its first use succeeds."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from rateagain.errors import UnavailableError
from rateagain.store.database import NoDatabaseError, Store


@contextmanager
def opened_or_made(db: str) -> Iterator[Store]:
    try:
        store, is_new = Store.open(db), False
    except NoDatabaseError:
        store, is_new = Store.open(db, create=True), True
    with store:
        try:
            yield store
        except BaseException:
            if is_new:
                with suppress(UnavailableError):
                    store.discard_if_unused()
            raise
