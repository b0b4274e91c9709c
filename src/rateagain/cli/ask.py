"""The command that chooses questions."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Annotated, Any

import typer

from rateagain.cli.labels import by_id, ids_of
from rateagain.cli.output import Output
from rateagain.cli.requests import Visitor
from rateagain.cli.sources import OneModel, SourceFiles, saved_model
from rateagain.cli.stored import Sourcing
from rateagain.errors import InputError


def _manner(flag: str, metavar: str, description: str) -> Any:
    panel = "Limits on re-ratings (the defaults hold where ratings have times)"
    return typer.Option(flag, metavar=metavar, help=description, rich_help_panel=panel)


@dataclass(frozen=True)
class Limits:
    n: Annotated[
        int | None,
        typer.Option("-n", metavar="N", min=1, help="Questions for each user. Default: 10."),
    ] = None
    budget: Annotated[
        str | None,
        typer.Option(
            "--budget", metavar="SIZE", help="Questions in all: 5000, or 20% of the ratings."
        ),
    ] = None
    per_user: Annotated[
        int | None,
        typer.Option(
            "--per-user",
            metavar="N",
            min=0,
            help="The most of a budget for one user; 0 is no limit. Default: 20.",
        ),
    ] = None
    gap_days: Annotated[
        float | None, _manner("--gap-days", "DAYS", "None sooner than this. Default: 1.")
    ] = None
    rerate_share: Annotated[
        float | None, _manner("--rerate-share", "SHARE", "Of all questions. Default: 0.1.")
    ] = None
    most_trials: Annotated[
        int | None, _manner("--most-trials", "N", "Of one pair. Default: 3.")
    ] = None
    random_share: Annotated[
        float | None, _manner("--random-share", "SHARE", "Drawn at random. Default: 0.2.")
    ] = None


def ask(
    limits: Limits,
    visitor: Visitor,
    output: Output,
    fitting: OneModel,
    reading: Sourcing,
    user: Annotated[
        list[str] | None,
        typer.Option("--user", metavar="ID", help="Ask this user. Repeatable. Default: everyone."),
    ] = None,
    unknown_to_them: Annotated[
        list[str] | None,
        typer.Option(
            "--not-known", metavar="ID", help="For someone new who does not know this. Repeatable."
        ),
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option("--only", metavar="KIND", help="item, topic or rerate. Repeatable."),
    ] = None,
    strategy: Annotated[
        str,
        typer.Option(
            "--strategy",
            metavar="NAME",
            help="value, popular, entropy0, random, surprise, extreme, mild or noisy-users.",
        ),
    ] = "value",
    sources: SourceFiles = None,
) -> None:
    """List the questions most worth asking, as a sheet to fill in."""
    from rateagain.recommender import questions
    from rateagain.recommender.question_request import QuestionRequest
    from rateagain.recommender.recommender import Recommender

    source = reading.source(sources, fitting.catalogs)
    output.check(*source.files, visitor.history)
    kinds = [kind.lower() for kind in only] if only else None
    how: dict[str, Any] = asdict(limits) | {
        "only": kinds,
        "strategy": strategy.lower(),
        "seed": fitting.seed or 0,
    }
    request, history = QuestionRequest(**how), visitor.read(reading)
    unseeded = replace(fitting, seed=None)
    asked: Any
    if saved_model(sources):
        asked = unseeded.open(source, history=visitor.history)
    elif request.needs_model or source.catalog or source.withdrawn:
        asked = fitting.open(source, history=visitor.history)
    elif unseeded == OneModel():
        asked = source.ratings(has_others=visitor.history is not None)
    else:
        raise InputError(f"The strategy {strategy} fits no model. Remove the options for fitting.")
    if history is None and not (user or len(getattr(asked, "ratings", asked).users)):
        history = {}  # With no users yet, the questions are the first visitor's.
    unknown = unknown_to_them or None
    if isinstance(asked, Recommender):
        history, unknown = by_id(history, asked), ids_of(unknown, asked)
    output.write([questions.ask(asked, user or None, history=history, unknown=unknown, **how)])


COMMANDS: tuple[Callable[..., None], ...] = (ask,)
