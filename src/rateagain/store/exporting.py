"""The standing ratings, as a table that every command reads."""

from collections.abc import Generator
from contextlib import closing
from itertools import chain

import polars as pl
from sqlalchemy import ColumnElement, Connection, select

from rateagain.store import tables
from rateagain.store.backend import backend_of
from rateagain.store.catalogs import TOPIC_IDS
from rateagain.store.database import Store
from rateagain.store.log import STANDS
from rateagain.store.statements import read_frame, schema_of

_log = tables.log.c
_RATED = select(_log.user, _log.item, _log.rating, _log.trial, _log.time).where(
    STANDS, _log.rating.is_not(None)
)
_TIME = (pl.col("time") * 1e6).round().cast(pl.Int64).cast(pl.Datetime("us", "UTC"))


def exported_frames(store: Store) -> Generator[pl.DataFrame, None, None]:
    """`user, item, rating, trial, time`, then `kind` and `at_random` where they say something."""
    with store.reading() as connection:
        query, columns = _RATED.order_by(_log.position), [pl.exclude("time", "at_random"), _TIME]
        topics = read_frame(connection, TOPIC_IDS)["id"]
        if len(topics) and _is_any(connection, _log.item.in_(TOPIC_IDS)):
            is_topic = pl.col("item").is_in(topics.implode())
            columns += [
                pl.when(is_topic).then(pl.lit("topic")).otherwise(pl.lit("item")).alias("kind")
            ]
        if _is_any(connection, _log.at_random.is_not(None)):
            query = query.add_columns(_log.at_random)
            columns += [pl.col("at_random")]
        schema = schema_of(query.selected_columns)
        with closing(backend_of(connection).frames(connection, query, schema)) as parts:
            for part in chain([next(parts, pl.DataFrame(schema=schema))], parts):
                yield part.select(columns)


def _is_any(connection: Connection, condition: ColumnElement[bool]) -> bool:
    return connection.execute(_RATED.where(condition).limit(1)).first() is not None
