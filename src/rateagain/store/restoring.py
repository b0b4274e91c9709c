"""Filling a store from a dump of another."""

import polars as pl
from sqlalchemy import Connection, Table, delete, select

from rateagain.errors import InputError
from rateagain.store import tables
from rateagain.store.backend import backend_of
from rateagain.store.database import Store, bump, head_of
from rateagain.store.dumps import SETTINGS, Dump, content_of, content_tables, damaged
from rateagain.store.pairs import advance
from rateagain.store.scales import put_scale
from rateagain.store.statements import insert_frame, read_frame, schema_of

_LASTING = ["user", "item", "event", "rating", "time"]


def restore(store: Store, dump: Dump) -> bool:
    """False if the store has it all already. One that holds anything else is refused."""
    with store.writing() as connection, backend_of(connection).in_bulk(connection):
        content = content_tables(connection)
        frames = _matched(dump, content)
        filled = (table for table in content if table.name != tables.settings.name)
        if any(connection.execute(content_of(table).limit(1)).first() for table in filled):
            if _contains(connection, content, frames):
                return False
            raise InputError(
                f"{dump.name} is a whole store, and {store} already holds other data. Import it "
                "into a new database. To add its ratings to this one, export them without --all."
            )
        # A running server has seen the positions so far, even if their rows were erased.
        offset = head_of(connection).log
        frames["log"] = frames["log"].with_columns(pl.col("position") + offset)
        frames["settings"] = frames["settings"].filter(pl.col("name").is_in(SETTINGS))
        connection.execute(delete(tables.settings).where(tables.settings.c.name.in_(SETTINGS)))
        try:
            for table in content:
                insert_frame(connection, table, frames[table.name])
        except backend_of(connection).refusals as error:
            raise damaged(dump.name, error) from None
        put_scale(connection, dump.scale)
        advance(connection, offset + dump.last)
        bump(connection, "catalog")
    return True


def _matched(dump: Dump, content: list[Table]) -> dict[str, pl.DataFrame]:
    """A frame for every table. A dump of an older schema lacks the newer ones."""
    frames = {table.name: pl.DataFrame(schema=schema_of(table.c)) for table in content}
    for name, frame in dump.tables.items():
        if name not in frames or frame.schema != frames[name].schema:
            raise damaged(dump.name, ValueError(f"its table {name!r} is not as expected"))
    frames |= dump.tables
    if frames["log"].select((pl.col("position") > dump.last).any()).item():
        raise damaged(dump.name, ValueError("its log runs past its last position"))
    return frames


def _contains(
    connection: Connection, content: list[Table], frames: dict[str, pl.DataFrame]
) -> bool:
    """Whether the store has every answer and every key of the dump. It may have moved on since."""
    for table in content:
        keys = _LASTING if table.name == tables.log.name else table.primary_key.columns.keys()
        if keys and table.name not in (tables.settings.name, tables.withdrawn.name):
            known = read_frame(connection, select(*(table.c[name] for name in keys)))
            if table.name == tables.concepts.name:
                known = pl.concat([known, read_frame(connection, select(tables.withdrawn))])
            if len(frames[table.name].join(known, on=keys, how="anti", nulls_equal=True)):
                return False
    return True
