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
            _require_contained(connection, frames, str(store), dump.name)
            return False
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


def _require_contained(
    connection: Connection, frames: dict[str, pl.DataFrame], store: str, dump: str
) -> None:
    log = read_frame(connection, select(*(tables.log.c[name] for name in _LASTING)))
    ids = select(tables.concepts.c.id), select(tables.withdrawn)
    known = pl.concat([read_frame(connection, query) for query in ids])
    if len(frames["log"].join(log, on=_LASTING, how="anti", nulls_equal=True)) or len(
        frames["concepts"].join(known, on="id", how="anti")
    ):
        raise InputError(
            f"{dump} is a whole store, and {store} already holds other data. Import it into a new "
            "database. To add its ratings to this one, export them from there without --all."
        )
