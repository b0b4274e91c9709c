"""The commands that fill and empty a database."""

from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from rateagain.cli.options import Reading
from rateagain.cli.output import Output, refuse_overwriting
from rateagain.cli.scale_file import pass_scale_on, scale_beside
from rateagain.cli.stored import Database
from rateagain.errors import InputError
from rateagain.progress import log
from rateagain.words import counted, first_of

if TYPE_CHECKING:
    from rateagain.data.catalog import Catalog

_MOST_NAMED = 20
_TABLES = (".csv", ".tsv", ".parquet", ".xlsx")


@dataclass(frozen=True)
class Collecting:
    catalogs: Annotated[
        list[str] | None,
        typer.Option("--catalog", metavar="FILE", help="Items and topics. Repeatable."),
    ] = None
    images: Annotated[
        str | None,
        typer.Option("--images", metavar="DIR", help="A folder with pictures of the items."),
    ] = None
    museum: Annotated[
        Literal["chicago"] | None,
        typer.Option(
            "--museum",
            metavar="chicago",
            case_sensitive=False,
            help="Fetch its public-domain works from its API.",
        ),
    ] = None
    museum_limit: Annotated[
        int, typer.Option("--museum-limit", metavar="N", min=1, help="The most works to fetch.")
    ] = 1000
    museum_address: Annotated[
        str | None,
        typer.Option(
            "--museum-address",
            metavar="URL",
            envvar="RATEAGAIN_MUSEUM_ADDRESS",
            help="In place of the museum's own API.",
        ),
    ] = None

    def read(self) -> "Catalog | None":
        from rateagain.files.catalogs.read import read_catalog

        found = [read_catalog(self.catalogs)] if self.catalogs else []
        if self.museum is not None:
            from rateagain.files.catalogs.chicago import ADDRESS, fetch_chicago

            found.append(fetch_chicago(self.museum_limit, self.museum_address or ADDRESS))
        return read_catalog(*found) if found else None


def import_(
    db: Database,
    collecting: Collecting,
    reading: Reading,
    ratings: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="RATINGS", help="Ratings files, or one file that `export --all` wrote."
        ),
    ] = None,
    with_withdrawn: Annotated[
        bool, typer.Option("--with-withdrawn", help="Bring back items that were withdrawn.")
    ] = False,
    with_erased: Annotated[
        bool, typer.Option("--with-erased", help="Bring back the ratings of erased users.")
    ] = False,
) -> None:
    """Add ratings and a catalogue to a database, making it if need be. --scale widens its scale."""
    from rateagain.data.scale import Scale
    from rateagain.store.creating import opened_or_made
    from rateagain.store.dumps import is_dump
    from rateagain.store.importing import import_into

    for path in filter(is_dump, ratings or ()):
        has_more = collecting.catalogs or collecting.images or collecting.museum
        if (
            has_more
            or with_withdrawn
            or with_erased
            or len(ratings or ()) > 1
            or reading != Reading()
        ):
            raise InputError(f"{path} is a whole store. Import it alone, with no other option.")
        _restore(db, path)
        return
    fixed = _fixed_scale(db)
    declared = reading.scale
    if declared is None and fixed is None:
        declared = scale_beside(ratings or ())
    scale, found = None if declared is None else Scale.of(declared), None
    if ratings:
        # On the store's scale if it has one, so that a rating off it is refused with its line.
        reading = replace(reading, scale=declared or fixed)
        found = reading.read(ratings, bool(collecting.catalogs or collecting.museum)) or None
    catalog = collecting.read()
    images = None if collecting.images is None else Path(collecting.images)
    with opened_or_made(db) as store:
        imported = import_into(
            store,
            found,
            catalog,
            scale=scale,
            images=images,
            with_withdrawn=with_withdrawn,
            with_erased=with_erased,
        )
    for line in imported.lines():
        log.info("%s", line)
    # They will be public, and a museum's sheet may say where each work is stored.
    if catalog is not None and len(names := catalog.topics["property"].drop_nulls().unique()):
        log.info(
            "Visitors will see topics of: %s. "
            "`rateagain catalog` shows them, and can leave some out.",
            first_of(sorted(names), _MOST_NAMED),
        )


def _fixed_scale(db: str) -> str | None:
    from rateagain.store.database import NoDatabaseError, Store
    from rateagain.store.scales import fixed_scale

    with suppress(NoDatabaseError), Store.open(db) as store, store.reading() as connection:
        if (fixed := fixed_scale(connection)) is not None:
            return str(fixed)
    return None


def _restore(db: str, path: str) -> None:
    from rateagain.store.creating import opened_or_made
    from rateagain.store.dumps import read_dump
    from rateagain.store.restoring import restore

    dump = read_dump(path)
    with opened_or_made(db) as store:
        is_new, scale = restore(store, dump), store.head().scale
    if is_new:
        events, concepts = (len(dump.tables.get(name, ())) for name in ("log", "concepts"))
        log.info("Added %s and %s items and topics.", counted(events, "event"), f"{concepts:,}")
    else:
        log.info("Added nothing: the store already holds all of %s.", dump.name)
    log.info("The scale is %s.", scale)


def export(
    db: Database,
    output: Output,
    is_whole: Annotated[
        bool,
        typer.Option(
            "--all",
            help="The whole log, the catalogue and the studies, as .jsonl or .jsonl.gz. "
            "`import` makes an equal store from it.",
        ),
    ] = False,
) -> None:
    """Write every standing rating of a database, or with --all the whole store."""
    from rateagain.store.database import Store
    from rateagain.store.dumps import write_dump
    from rateagain.store.exporting import exported_frames

    if not is_whole:
        output.check(db)
    elif output.format or Path(output.output or "").suffix.lower() in _TABLES:
        raise InputError("--all writes JSON lines. Name the file .jsonl or .jsonl.gz, with -o.")
    elif output.output is not None:
        refuse_overwriting(output.output, db)
    with Store.open(db) as store:
        if is_whole:
            write_dump(store, output.output)
        else:
            with closing(exported_frames(store)) as frames:
                output.write(frames)
            pass_scale_on(str(store.head().scale), output.output)
    if output.output is not None:
        log.info("Wrote %s.", output.output)


COMMANDS: tuple[Callable[..., None], ...] = (import_, export)
