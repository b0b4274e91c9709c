"""Reading the log of answers."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import polars as pl
from sqlalchemy import Connection, bindparam, select

from rateagain.data.catalog import Catalog
from rateagain.data.ratings import UNMARKED, Ratings
from rateagain.data.scale import Scale
from rateagain.data.vocabulary import Vocabulary
from rateagain.store import tables
from rateagain.store.answers import storable_ids
from rateagain.store.backend import ROWS_A_BATCH
from rateagain.store.catalogs import TOPIC_IDS, catalog_of
from rateagain.store.database import Head, Store, head_of
from rateagain.store.statements import Prepared, among, read_frame

_log = tables.log.c
STANDS = _log.is_current & (_log.event != "removal")
_ANSWERS = select(_log.user, _log.item, _log.rating, _log.trial, _log.time).where(STANDS)
_STANDING = Prepared(_ANSWERS.order_by(_log.position), _log.user)
_CHANGED = Prepared(
    select(_log.user, _log.item).where(
        _log.position > bindparam("after"), _log.position <= bindparam("until")
    )
)
_recent = tables.log.alias("recent")
_REVISED = Prepared(
    select(_recent.c.user, _recent.c.item, _log.rating, _log.trial, _log.time)
    .distinct()
    .outerjoin(tables.log, (_log.user == _recent.c.user) & (_log.item == _recent.c.item) & STANDS)
    .where(_recent.c.position > bindparam("after")),
    _recent.c.user,
)


class Changes(NamedTuple):
    users: list[str]
    items: list[str]


class Standing(NamedTuple):
    user: str
    item: str
    rating: float | None
    trial: int
    time: float | None


class Snapshot(NamedTuple):
    head: Head
    ratings: Ratings
    catalog: Catalog | None
    withdrawn: frozenset[str]


def changes(store: Store, after: int, until: int) -> Changes:
    """The distinct ids in the log after one position, up to and including another."""
    users: dict[str, None] = {}
    items: dict[str, None] = {}
    for first in range(after, until, ROWS_A_BATCH):
        for user, item in store.rows(_CHANGED, after=first, until=min(first + ROWS_A_BATCH, until)):
            users[user] = items[item] = None
    return Changes(list(users), list(items))


def standing(store: Store, users: Sequence[str]) -> list[Standing]:
    """These users' standing answers, "unknown" included, in log order."""
    return list(map(Standing._make, store.rows(_STANDING, storable_ids(users))))


def revised(store: Store, users: Sequence[str], after: int) -> list[tuple[Any, ...]]:
    """As `standing`, for the pairs that changed after a position, in any order.

    A pair of which nothing stands has one row, with no trial.
    """
    return store.rows(_REVISED, storable_ids(users), after=after)


def snapshot(store: Store) -> Snapshot:
    with store.reading() as connection:
        head = head_of(connection)
        _, catalog, withdrawn = catalog_of(connection)
        answers = read_frame(
            connection, _ANSWERS.add_columns(_log.at_random).order_by(_log.position)
        )
        topics = read_frame(connection, TOPIC_IDS)["id"]
    return Snapshot(head, as_ratings(answers, head.scale, topics), catalog, withdrawn)


def as_ratings(answers: pl.DataFrame, scale: Scale, topics: pl.Series) -> Ratings:
    """From the log's columns `user`, `item`, `rating`, `trial`, `time` and `at_random`."""
    users, user = Vocabulary.encode(answers["user"])
    items, item = Vocabulary.encode(answers["item"])
    marks = answers["at_random"].cast(pl.Int8)
    return Ratings(
        users,
        items,
        user,
        item,
        value=answers["rating"].to_numpy(writable=True),
        trial=answers["trial"].cast(pl.Int32).to_numpy(writable=True),
        time=answers["time"].to_numpy() if answers["time"].count() else None,
        scale=scale,
        is_topic=items.ids.is_in(topics.implode()).to_numpy(),
        at_random=marks.fill_null(UNMARKED).to_numpy() if marks.count() else None,
    )


def events(store: Store, *, user: str | None = None) -> pl.DataFrame:
    """The log in its order, replaced answers included. `time` is in seconds since 1970."""
    query = select(*(column for column in _log if column is not _log.is_current))
    with store.reading() as connection:
        if user is not None:
            query = query.where(among(connection, _log.user, storable_ids([user])))
        return read_frame(connection, query.order_by(_log.position))


def users_until(connection: Connection, position: int) -> set[str]:
    """Who still has a row at or before this position."""
    return set(connection.scalars(select(_log.user).where(_log.position <= position).distinct()))
