"""Putting ratings, a catalogue and a scale into a store: all of it, or nothing."""

from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection

from rateagain.data.catalog import Catalog
from rateagain.data.ratings import Ratings
from rateagain.data.scale import Scale
from rateagain.errors import InputError
from rateagain.files.pictures import with_pictures
from rateagain.files.ratings import read_ratings
from rateagain.store.answers import TIMES
from rateagain.store.backend import backend_of
from rateagain.store.catalog_updates import require_storable, storable, updated
from rateagain.store.catalogs import CatalogChange, catalog_of, without_withdrawn, write_catalog
from rateagain.store.database import Store, head_of, put_setting
from rateagain.store.merging import Merged, Merger
from rateagain.store.scales import declare_scale, first_scale, fixed_scale, put_scale
from rateagain.words import counted

IMAGES = "images"
"""The setting that holds the folder of local pictures."""

_NOUNS = {
    "rating": "rating",
    "rerating": "re-rating",
    "correction": "correction",
    "unknown": '"unknown" answer',
}


@dataclass(frozen=True)
class Imported:
    ratings: Merged | None
    catalog: CatalogChange | None
    withdrawn: int
    """How many of the catalogue's items and topics were skipped."""
    scale: Scale
    earlier_scale: Scale | None

    def lines(self) -> list[str]:
        lines = []
        if (ratings := self.ratings) is not None:
            added = [counted(n, noun) for e, noun in _NOUNS.items() if (n := ratings.added[e])]
            lines.append(f"Added {', '.join(added) or '0 ratings'}.")
            if ratings.copies:
                lines.append(f"Skipped {counted(ratings.copies, 'row')} already in the store.")
            if ratings.outdated:
                lines.append(
                    f"Skipped {counted(ratings.outdated, 'row')} overruled by a stored answer that "
                    "is newer, or has a time where the row has none."
                )
            if ratings.erased:
                lines.append(
                    f"Skipped {counted(ratings.erased, 'row')} of users who were erased. "
                    "--with-erased would bring them back."
                )
        if (catalog := self.catalog) is not None:
            restored = f" {catalog.restored:,} had been withdrawn." * (catalog.restored > 0)
            lines.append(
                f"Added {catalog.added:,} items and topics to the catalogue, and changed "
                f"{catalog.changed:,}.{restored}"
            )
        if self.withdrawn:
            lines.append(
                f"Skipped {self.withdrawn:,} that had been withdrawn. "
                "`rateagain import --with-withdrawn` would bring them back."
            )
        was = "" if self.earlier_scale in (None, self.scale) else f" It was {self.earlier_scale}."
        return [*lines, f"The scale is {self.scale}.{was}"]


def import_into(
    store: Store,
    ratings: Ratings | None = None,
    catalog: Catalog | None = None,
    *,
    scale: Scale | None = None,
    images: Path | None = None,
    with_withdrawn: bool = False,
    with_erased: bool = False,
) -> Imported:
    """One transaction. `scale` declares or widens; `images` is a folder of the works' pictures."""
    merger = None
    if ratings is not None:
        _require_storable(ratings)
        with store.reading() as connection, backend_of(connection).in_bulk(connection):
            merger = Merger(connection, ratings, skips_erased=not with_erased)
    given = None if catalog is None else storable(catalog)
    with store.writing() as connection, backend_of(connection).in_bulk(connection):
        earlier = fixed_scale(connection)
        if scale is not None:
            declare_scale(connection, scale)
        elif earlier is None and ratings is not None:
            put_scale(connection, first_scale(ratings))
        scale = head_of(connection).scale
        if ratings is not None:
            read_ratings(ratings, scale=scale)  # Refuses a rating that is off the scale.
        change, withdrawn = None, 0
        if given is not None and not with_withdrawn:
            given, withdrawn = without_withdrawn(connection, given)
        if given or images:
            change = _put_catalog(connection, given, images)
        merged = None if merger is None else merger.write(connection)
    return Imported(merged, change, withdrawn, scale, earlier)


def _put_catalog(
    connection: Connection, given: Catalog | None, images: Path | None
) -> CatalogChange:
    stored = catalog_of(connection)
    whole = stored.catalog
    if given is not None:
        whole = updated(whole, given, is_partial=True)
    if whole is None:
        raise InputError("There is no catalogue to find pictures for. Give --catalog too.")
    if images is not None:
        whole = with_pictures(whole, images)
        put_setting(connection, IMAGES, str(images.expanduser().resolve()))
    return write_catalog(connection, stored, whole)


def _require_storable(ratings: Ratings) -> None:
    require_storable(ratings.users.ids, "user")
    require_storable(ratings.items.ids, "item")
    if ratings.time is not None and ((ratings.time < TIMES[0]) | (ratings.time > TIMES[1])).any():
        raise InputError("A time lies outside the years 1 to 9999. Correct it.")
