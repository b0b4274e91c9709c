"""Options that say whom a result is for, and what may be in it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from rateagain.cli.labels import ids_of, one_rating_each
from rateagain.cli.options import HISTORY_OPTIONS, Reading
from rateagain.errors import InputError

if TYPE_CHECKING:
    from rateagain.recommender.recommender import Recommender


@dataclass(frozen=True)
class Visitor:
    rated: Annotated[
        list[str] | None,
        typer.Option(
            "--rated",
            metavar="ID=RATING",
            help="For someone new who gave this. A label will do for the id. Repeatable.",
        ),
    ] = None
    history: Annotated[
        str | None, typer.Option("--history", metavar="FILE", help="The same, from a ratings file.")
    ] = None

    def read(self, reading: Reading | None = None) -> Any:
        """The history, or None if there is no visitor."""
        from rateagain.files.ratings import read_history

        if self.history is not None:
            if self.rated:
                raise InputError("Give --rated or --history, not both.")
            return read_history(self.history, **(reading or Reading()).keywords(HISTORY_OPTIONS))
        rated = []
        for given in self.rated or ():
            item, _, rating = given.rpartition("=")
            if not (item.strip() and rating.strip()):
                raise InputError(f"Cannot read --rated {given}. Write ID=RATING, as in 42=5.")
            rated.append((item, rating))
        return one_rating_each(rated) or None


def _listed(flag: str, description: str) -> Any:
    return typer.Option(flag, metavar="ID", help=f"{description} Repeatable.")


def _listed_in_file(flag: str) -> Any:
    return typer.Option(flag, metavar="FILE", help="The same, from a file of ids.")


@dataclass(frozen=True)
class Choosing:
    include: Annotated[list[str] | None, _listed("--include", "Choose only among these.")] = None
    include_file: Annotated[str | None, _listed_in_file("--include-file")] = None
    exclude: Annotated[list[str] | None, _listed("--exclude", "Never choose these.")] = None
    exclude_file: Annotated[str | None, _listed_in_file("--exclude-file")] = None
    kind: Annotated[
        Literal["item", "topic"] | None,
        typer.Option("--kind", case_sensitive=False, help="What to list."),
    ] = None
    topic: Annotated[list[str] | None, _listed("--topic", "Only under this topic.")] = None
    property: Annotated[
        list[str] | None,
        typer.Option("--property", metavar="NAME", help="Only with this property. Repeatable."),
    ] = None

    def files(self) -> tuple[str | None, ...]:
        return self.include_file, self.exclude_file

    def read(self) -> dict[str, list[str]]:
        """The ids in each file. A fault in one should show before the fit."""
        from rateagain.files.pairs import read_ids

        return {path: list(read_ids(path)) for path in self.files() if path is not None}

    def keywords(self, listed: dict[str, list[str]], recommender: "Recommender") -> dict[str, Any]:
        def joined(typed: list[str] | None, path: str | None) -> list[str] | None:
            ids = ids_of(typed, recommender)
            return ids if path is None else [*(ids or ()), *listed[path]]

        return {
            "include": joined(self.include, self.include_file),
            "exclude": joined(self.exclude, self.exclude_file),
            "topic": self.topic or None,
            "property": self.property or None,
            **({} if self.kind is None else {"kind": self.kind}),
        }
