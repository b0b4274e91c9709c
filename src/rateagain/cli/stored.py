"""--db in place of a file."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rateagain.cli.options import Reading
from rateagain.errors import InputError
from rateagain.progress import log

if TYPE_CHECKING:
    from rateagain.data.catalog import Catalog
    from rateagain.data.ratings import Ratings
    from rateagain.store.log import Snapshot

VARIABLE = "RATEAGAIN_DB"
IGNORED_OPTIONS = "Options for reading a file would be ignored with --db. Remove them."
_KINDS = "an SQLite file or a postgresql:// URL"

Database = Annotated[
    str, typer.Option("--db", metavar="DB", envvar=VARIABLE, help=f"The database: {_KINDS}.")
]
OptionalDatabase = Annotated[
    str | None,
    typer.Option(
        "--db", metavar="DB", help=f"In place of files: {_KINDS}. With no file, ${VARIABLE}."
    ),
]


def chosen_database(
    db: str | None, paths: Sequence[str] | None, has_files: bool = False
) -> str | None:
    """The environment gives a default only where the command names no file at all."""
    if db is not None and paths:
        raise InputError(f"Give --db or {paths[0]}, but not both. `rateagain import` joins them.")
    return db if db is not None or paths or has_files else os.environ.get(VARIABLE) or None


@dataclass(frozen=True)
class Source:
    """Where a command's ratings and catalogue come from: files, or a database."""

    paths: Sequence[str]
    reading: Reading
    catalog_files: Sequence[str]
    db: str | None
    study: str | None = None
    """Only the answers in this study of the database, with its rounds as trials."""

    def __post_init__(self) -> None:
        if self.study is not None and self.db is None:
            raise InputError("--study names a study in a database. Give --db in place of files.")

    @property
    def files(self) -> tuple[str, ...]:
        """What no output may overwrite."""
        return *self.paths, *self.catalog_files, *([] if self.db is None else [self.db])

    @property
    def title(self) -> str | None:
        """What a report calls the ratings."""
        if self.study is not None:
            return self.study
        paths = self.paths if self.db is None else [self._stored[0]]
        return ", ".join(Path(path).name for path in paths if path != "-") or None

    @property
    def catalog(self) -> "list[Catalog | str] | None":
        stored = None if self.db is None else self._stored[1].catalog
        return [*([] if stored is None else [stored]), *self.catalog_files] or None

    @property
    def withdrawn(self) -> frozenset[str]:
        return frozenset() if self.db is None else self._stored[1].withdrawn

    def ratings(self, may_be_empty: bool = False, has_others: bool = False) -> "Ratings":
        """`has_others`: the options for reading may be meant for another file."""
        from rateagain.files.ratings import read_ratings

        if self.db is None:
            return self.reading.read(self.paths, may_be_empty, has_others)
        if not has_others and self.reading.without(["scale"]) != Reading():
            raise InputError(IGNORED_OPTIONS)
        name, snapshot = self._stored
        if not (may_be_empty or snapshot.ratings.rated.any()):
            raise InputError(f"{name} holds no ratings yet. Add some with `rateagain import`.")
        return read_ratings(snapshot.ratings, scale=self.reading.scale)

    def for_cluster(self) -> tuple[Sequence[str], dict[str, Any]]:
        """The files that the workers are to read, and the options for reading them."""
        if self.db is not None or not self.paths:
            raise InputError("--cluster needs Parquet files, or a folder of them.")
        return self.paths, {name: value for name, value in self.reading.keywords().items() if value}

    @cached_property
    def _stored(self) -> "tuple[str, Snapshot]":
        from rateagain.store.database import Store
        from rateagain.store.log import snapshot
        from rateagain.store.studies import study_ratings

        with Store.open(str(self.db)) as store:
            found = snapshot(store)
            if self.study is not None:
                found = found._replace(ratings=study_ratings(store, self.study))
        log.info("Read %s: %s.", store, found.ratings.summary)
        return str(store), found


@dataclass(frozen=True)
class Sourcing(Reading):
    db: OptionalDatabase = None

    def source(self, paths: Sequence[str] | None, catalogs: Sequence[str] | None = None) -> Source:
        reading = Reading(**{each.name: getattr(self, each.name) for each in fields(Reading)})
        db = chosen_database(self.db, paths, has_files=bool(catalogs))
        return Source(paths or (), reading, catalogs or (), db)
