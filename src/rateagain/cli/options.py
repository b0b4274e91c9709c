"""Groups of options that several commands share."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, fields, is_dataclass, replace
from functools import partial, wraps
from typing import TYPE_CHECKING, Annotated, Any, Self

import typer

from rateagain.errors import InputError

if TYPE_CHECKING:
    from rateagain.data.ratings import Ratings


def with_option_groups(
    command: Callable[..., None], around: Callable[[Callable[[], None]], None]
) -> Callable[..., None]:
    """`command` as Typer needs it: a parameter that is a dataclass becomes that class's fields."""
    parameters = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {
        each.name: each.annotation for each in parameters if is_dataclass(each.annotation)
    }

    def run(given: dict[str, Any]) -> None:
        for name, group in groups.items():
            given[name] = group(**{field.name: given.pop(field.name) for field in fields(group)})
        command(**given)

    @wraps(command)
    def flattened(**given: Any) -> None:
        around(partial(run, given))

    flat = [each for each in parameters if each.name not in groups]
    flat += [
        each for kind in groups.values() for each in inspect.signature(kind).parameters.values()
    ]
    flat = [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in flat]
    flattened.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    flattened.__annotations__ = {each.name: each.annotation for each in flat}
    return flattened


def _reading(flag: str, metavar: str | None, description: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=description, rich_help_panel="Reading ratings")


def _column(role: str) -> Any:
    return _reading(f"--{role}-column", "COLUMN", "Its name, or its position from 1.")


PAIRS_OPTIONS = ("user_column", "item_column", "separator", "encoding", "sheet")
GROUPS_OPTIONS = (*PAIRS_OPTIONS, "rating_column")
HISTORY_OPTIONS = (*GROUPS_OPTIONS, "time_column", "trial_column", "unknown", "date_format")


@dataclass(frozen=True)
class Reading:
    scale: Annotated[
        str | None, _reading("--scale", "LOW:HIGH[:STEP]", "Inferred if left out.")
    ] = None
    user_column: Annotated[str | None, _column("user")] = None
    item_column: Annotated[str | None, _column("item")] = None
    rating_column: Annotated[str | None, _column("rating")] = None
    time_column: Annotated[str | None, _column("time")] = None
    trial_column: Annotated[str | None, _column("trial")] = None
    wide: Annotated[bool, _reading("--wide", None, "A row is a user and a column an item.")] = False
    unknown: Annotated[
        str | None, _reading("--unknown", "VALUE", 'The value that means "I don\'t know this".')
    ] = None
    separator: Annotated[str | None, _reading("--separator", "TEXT", "Between cells.")] = None
    encoding: Annotated[str | None, _reading("--encoding", "NAME", "Such as cp1250.")] = None
    sheet: Annotated[
        str | None, _reading("--sheet", "SHEET", "Of a workbook: its name or position.")
    ] = None
    date_format: Annotated[
        str | None, _reading("--date-format", "PATTERN", "Such as %d/%m/%Y.")
    ] = None

    def keywords(self, only: Sequence[str] | None = None) -> dict[str, Any]:
        """These options, or `only` some, as the readers name them."""
        given = asdict(self)
        return {name.removesuffix("_column"): given[name] for name in only or given}

    def without(self, names: Sequence[str]) -> Self:
        unset: dict[str, Any] = dict.fromkeys(names)
        return replace(self, **unset)

    def read(
        self, paths: Sequence[str] | None, may_be_empty: bool = False, has_others: bool = False
    ) -> "Ratings":
        from rateagain.files.model_file import is_model_file
        from rateagain.files.ratings import read_ratings, read_ratings_if_any

        for path in filter(is_model_file, paths or ()):
            raise InputError(f"{path} is a saved model. This command needs a ratings file.")
        options: dict[str, Any] = self.keywords() | {"has_others": has_others}
        if may_be_empty:
            return read_ratings_if_any(paths or None, **options)
        if not paths:
            raise InputError("Name a ratings file, or give --db DB.")
        return read_ratings(paths, **options)


def fitting_option(flag: str, metavar: str, description: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=description, rich_help_panel="Fitting")


@dataclass(frozen=True)
class Fitting:
    catalogs: Annotated[
        list[str] | None, fitting_option("--catalog", "FILE", "Items and topics. Repeatable.")
    ] = None
    mix: Annotated[
        str | None,
        fitting_option(
            "--mix", "MIX", "Let items and topics inform each other: same, both or mediated."
        ),
    ] = None
    assignments: Annotated[
        list[str] | None,
        fitting_option("--set", "KEY=VALUE", "A setting, such as effort=fast. Repeatable."),
    ] = None
    seed: Annotated[
        int | None,
        fitting_option("--seed", "N", "The same seed gives the same result. Default: 0."),
    ] = None
    repeats: Annotated[
        str | None,
        fitting_option("--repeats", "RULE", "First apply mildest, mean, latest or first."),
    ] = None
    gamma: Annotated[
        float | None,
        fitting_option("--gamma", "G", "For --repeats mildest: the largest mild disagreement."),
    ] = None

    def keywords(self, models: list[str]) -> dict[str, Any]:
        """The keywords of `fit` and `evaluate`, checked before any file is read."""
        from rateagain.models.settings import settings_by_model
        from rateagain.recommender.recipe import checked_mix

        settings = {}
        for assignment in self.assignments or ():
            key, equals, value = assignment.partition("=")
            if not equals:
                raise InputError(f"Cannot read --set {assignment}. Write KEY=VALUE.")
            settings[key.strip()] = value
        settings_by_model(models, settings)
        for model in models:
            checked_mix(model, self.mix)
        how = {"catalog": self.catalogs or None, "mix": self.mix, "repeats": self.repeats}
        return {"seed": self.seed or 0, "gamma": self.gamma, **how, **settings}
