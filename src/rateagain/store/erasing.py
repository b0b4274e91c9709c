"""Erasing a user, and knowing their old answers in a file without keeping their id."""

import hashlib
import secrets
import time

import numpy as np
from sqlalchemy import Connection, delete, func, insert, select

from rateagain.data.arrays import Mask
from rateagain.data.ratings import Ratings
from rateagain.store import schema, tables
from rateagain.store.answers import VISITOR_PREFIX, storable_ids
from rateagain.store.database import Store, bump, put_setting, setting_of

SALT = "erasure_salt"
"""The setting that makes the digests of erased ids this store's own."""

_log, _erased = tables.log.c, tables.erased


def erase_user(store: Store, user: str) -> int:
    """Delete their rows in every table with a column `user`. Gives the number in the log.

    The files hold copies until `Store.scrub`.
    """
    counts = {}
    for own in storable_ids([user]):
        with store.writing() as connection:
            latest = connection.scalar(select(func.max(_log.time)).where(_log.user == own))
            for table in reversed(schema.reflected(connection).sorted_tables):
                if "user" in table.c:
                    deleted = connection.execute(delete(table).where(table.c.user == own))
                    counts[table.name] = deleted.rowcount
            # A file may hold someone of whom the store has nothing, but no such visitor.
            if any(counts.values()) or not own.startswith(VISITOR_PREFIX):
                # A wrong clock may have dated an answer in the future.
                _remember(connection, own, until=max(time.time(), latest or 0))
            if any(counts.values()):
                bump(connection, "erasures")
    return counts.get(tables.log.name, 0)


def erased_rows(connection: Connection, ratings: Ratings) -> Mask:
    """The answers of erased users, but for those that are dated after the erasure."""
    if (salt := setting_of(connection, SALT)) is None:
        return np.zeros(len(ratings), np.bool_)
    erased = dict(connection.execute(select(_erased.c.digest, _erased.c.until)).all())
    by_user = [erased.get(_digest(salt, user), np.nan) for user in ratings.users.ids]
    until = np.array(by_user, np.float64)[ratings.user]
    is_later = np.False_ if ratings.time is None else ratings.time > until
    return ~np.isnan(until) & ~is_later


def _remember(connection: Connection, user: str, until: float) -> None:
    if (salt := setting_of(connection, SALT)) is None:
        put_setting(connection, SALT, salt := secrets.token_hex(16))
    digest = _digest(salt, user)
    is_own = _erased.c.digest == digest
    until = max(until, connection.scalar(select(_erased.c.until).where(is_own)) or 0)
    connection.execute(delete(_erased).where(is_own))
    connection.execute(insert(_erased).values(digest=digest, until=until))


def _digest(salt: str, user: str) -> str:
    return hashlib.blake2b(user.encode(), key=salt.encode(), digest_size=16).hexdigest()
