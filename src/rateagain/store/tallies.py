"""Sums over the whole log. The database does the adding, so few rows reach our memory."""

import polars as pl
from sqlalchemy import BigInteger, Connection, Double, case, cast, func, select, tuple_

from rateagain.data.ratings import Ratings
from rateagain.data.scale import Scale
from rateagain.store import tables
from rateagain.store.catalogs import TOPIC_IDS
from rateagain.store.database import Store
from rateagain.store.log import STANDS, as_ratings
from rateagain.store.statements import read_frame

HOUR, DAY = 3600, 86_400
_SIMULATED = "simulated-"
"""Starts the ids of simulated users."""

_log = tables.log.c
_IS_RATING = STANDS & _log.rating.is_not(None)
_TOPICS = TOPIC_IDS.subquery()
"""To be joined: PostgreSQL would search a long list after IN once for every row."""


def raters_by_concept(store: Store) -> dict[str, int]:
    query = select(_log.item, func.count(_log.user.distinct())).where(_IS_RATING)
    with store.reading() as connection:
        return dict(connection.execute(query.group_by(_log.item)).all())


def activity(connection: Connection, by_hour_from: float, until: float) -> pl.DataFrame:
    """`start, event, is_topic, is_simulated, answers`, for each day, and lately each hour.

    `start` is in seconds since 1970, and null for answers with no time or one after `until`.
    """
    second = cast(_log.time, BigInteger)
    start = case(
        (_log.time < by_hour_from, second // DAY * DAY),
        (_log.time <= until, second // HOUR * HOUR),
    )
    # Not LIKE, which ignores case on SQLite alone.
    is_simulated = func.substr(_log.user, 1, len(_SIMULATED)) == _SIMULATED
    rows = (
        select(
            cast(start, BigInteger).label("start"),
            _log.event,
            _TOPICS.c.id.is_not(None).label("is_topic"),
            is_simulated.label("is_simulated"),
        )
        .outerjoin_from(tables.log, _TOPICS, _TOPICS.c.id == _log.item)
        .subquery()
    )
    return read_frame(connection, select(*rows.c, func.count().label("answers")).group_by(*rows.c))


def people(connection: Connection) -> int:
    """How many have answered."""
    users = select(_log.user).distinct().subquery()
    return connection.execute(select(func.count()).select_from(users)).scalar_one()


def opinions(connection: Connection, scale: Scale) -> pl.DataFrame:
    """`item, raters, total, squares, likes, dislikes, is_topic, is_withdrawn` for each concept.

    Someone who rated it several times counts once, with their mean.
    """
    means = select(_log.item, func.avg(_log.rating, type_=Double).label("rating")).where(_IS_RATING)
    each = means.group_by(_log.user, _log.item).subquery().c
    disliked = scale.low + scale.high - scale.liked
    sums = (
        select(
            each.item,
            func.count().label("raters"),
            func.sum(each.rating).label("total"),
            func.sum(each.rating * each.rating).label("squares"),
            func.count().filter(each.rating >= scale.liked).label("likes"),
            func.count().filter(each.rating <= disliked).label("dislikes"),
        )
        .group_by(each.item)
        .subquery()
    )
    withdrawn = tables.withdrawn
    marks = (
        _TOPICS.c.id.is_not(None).label("is_topic"),
        withdrawn.c.id.is_not(None).label("is_withdrawn"),
    )
    joined = sums.outerjoin(_TOPICS, _TOPICS.c.id == sums.c.item).outerjoin(
        withdrawn, withdrawn.c.id == sums.c.item
    )
    return read_frame(connection, select(*sums.c, *marks).select_from(joined))


def repeats(connection: Connection, scale: Scale, most: int) -> Ratings:
    """Every rating of the pairs that the latest `most` re-ratings belong to."""
    later = select(_log.user, _log.item).where(_IS_RATING, _log.trial > 1)
    latest = later.order_by(_log.position.desc()).limit(most).subquery()
    query = select(_log.user, _log.item, _log.rating, _log.trial, _log.time, _log.at_random).where(
        _IS_RATING, tuple_(_log.user, _log.item).in_(select(latest))
    )
    return as_ratings(read_frame(connection, query), scale, pl.Series(dtype=pl.String))
