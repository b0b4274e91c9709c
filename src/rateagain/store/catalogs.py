"""Keeping the catalogue, and the ids that were withdrawn from it."""

from collections.abc import Iterable
from typing import NamedTuple
from weakref import WeakKeyDictionary

import polars as pl
from sqlalchemy import Column, Connection, Table, delete, exists, select, union_all

from rateagain.data.catalog import LINK_COLUMNS, Catalog
from rateagain.store import tables
from rateagain.store.answers import storable_ids
from rateagain.store.catalog_updates import storable, updated, without
from rateagain.store.database import Store, bump, head_of
from rateagain.store.statements import among, insert_frame, read_frame

_concepts, _links, _withdrawn = tables.concepts, tables.links, tables.withdrawn

_marked = tables.rated_topics.c.id
TOPIC_IDS = select(
    union_all(
        select(_concepts.c.id).where(_concepts.c.kind == "topic"),
        select(_marked).where(~exists().where(_concepts.c.id == _marked)),
    ).subquery()
)
"""The catalogue's topics, and what ratings files called topics outside it."""


class StoredCatalog(NamedTuple):
    version: int
    catalog: Catalog | None
    withdrawn: frozenset[str]


class CatalogChange(NamedTuple):
    """Numbers of concepts."""

    added: int
    changed: int
    restored: int


_last_read: WeakKeyDictionary[Store, StoredCatalog] = WeakKeyDictionary()
"""Spares a server's next change from reading a large catalogue under the write lock."""


def stored_catalog(store: Store) -> StoredCatalog:
    with store.reading() as connection:
        _last_read[store] = found = catalog_of(connection)
    return found


def catalog_of(connection: Connection) -> StoredCatalog:
    concepts = read_frame(connection, select(_concepts)).sort("id")
    links = read_frame(connection, select(_links)).sort(LINK_COLUMNS)
    return StoredCatalog(
        head_of(connection).catalog,
        Catalog(concepts, links) if len(concepts) else None,
        frozenset(connection.scalars(select(_withdrawn.c.id))),
    )


def put_catalog(store: Store, catalog: Catalog) -> None:
    """A given item's fields and links are replaced, and topics are merged."""
    given, known = storable(catalog), _last_read.get(store)
    with store.writing() as connection:
        if known is None or known.version != head_of(connection).catalog:
            known = catalog_of(connection)
        write_catalog(connection, known, updated(known.catalog, given))


def write_catalog(connection: Connection, stored: StoredCatalog, whole: Catalog) -> CatalogChange:
    """Write where `whole`, which lacks no stored concept, differs from what is stored."""
    old = stored.catalog or Catalog(whole.concepts.clear(), whole.links.clear())
    differing = whole.concepts.join(
        old.concepts, on=old.concepts.columns, how="anti", nulls_equal=True
    )
    pairs = (whole.links, old.links), (old.links, whole.links)
    relinked = pl.concat([one.join(other, on=LINK_COLUMNS, how="anti") for one, other in pairs])
    owners = relinked["item"].unique()
    _delete(connection, _concepts, "id", differing["id"])
    insert_frame(connection, _concepts, differing)
    _delete(connection, _links, "item", owners)
    insert_frame(connection, _links, whole.links.filter(pl.col("item").is_in(owners.implode())))
    restored = differing["id"].filter(differing["id"].is_in(list(stored.withdrawn)))
    _delete(connection, _withdrawn, "id", restored)
    touched = pl.concat([differing["id"], owners]).n_unique()
    if touched:
        bump(connection, "catalog")
    added = len(whole.concepts) - len(old.concepts)
    return CatalogChange(added, touched - added, len(restored))


def withdraw_items(store: Store, ids: Iterable[str]) -> int:
    """Take these out of the catalogue for good; their ratings stay. Gives how many were known."""
    with store.writing() as connection:

        def found_in(column: Column[str], wanted: set[str]) -> set[str]:
            query = select(column).where(among(connection, column, list(wanted))).distinct()
            return set(connection.scalars(query)) if wanted else set()

        wanted = set(storable_ids(ids))
        wanted -= found_in(_withdrawn.c.id, wanted)
        known = found_in(_concepts.c.id, wanted)
        known |= found_in(tables.log.c.item, wanted - known)
        if known:
            gone = pl.Series("id", sorted(known))
            for table, name in (_concepts, "id"), (_links, "item"), (_links, "topic"):
                _delete(connection, table, name, gone)
            insert_frame(connection, _withdrawn, gone.to_frame())
            bump(connection, "catalog")
    return len(known)


def without_withdrawn(connection: Connection, catalog: Catalog) -> tuple[Catalog, int]:
    """The rest, without the topics that only they had, and how many were withdrawn."""
    rest = without(catalog, read_frame(connection, select(_withdrawn))["id"])
    orphans = catalog.links.join(rest.links, on="topic", how="anti")["topic"]
    return without(rest, orphans), len(catalog.concepts) - len(rest.concepts)


def _delete(connection: Connection, table: Table, column: str, ids: pl.Series) -> None:
    if len(ids):
        connection.execute(delete(table).where(among(connection, table.c[column], ids.to_list())))
