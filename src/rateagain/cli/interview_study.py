"""The command that replays interviews with held-out users."""

from typing import Annotated, Any, Literal

import typer

from rateagain.cli.clustering import Cluster, client_of
from rateagain.cli.options import fitting_option
from rateagain.cli.sources import RatingsFile
from rateagain.cli.stored import Sourcing
from rateagain.cli.studies import Assignments, Reporting, Seed, study_keywords


def _count(flag: str, least: int, description: str) -> Any:
    return typer.Option(flag, metavar="N", min=least, help=description)


def interview(
    *,
    ratings: RatingsFile = None,
    reporting: Reporting,
    reading: Sourcing,
    users: Annotated[int, _count("--users", 2, "The most to interview.")] = 300,
    questions: Annotated[int, _count("--questions", 1, "In one interview.")] = 20,
    strategies: Annotated[
        list[str] | None,
        typer.Option(
            "--strategy",
            metavar="NAME",
            help="To set beside value. Repeatable. Default: popular, entropy0 and random. "
            "For re-ratings: surprise, extreme, mild, random-rerate.",
        ),
    ] = None,
    target: Annotated[
        Literal["pairs", "last-trial"],
        typer.Option("--target", help="Test on a quarter of the pairs, or on the last trial."),
    ] = "pairs",
    given: Annotated[
        int, _count("--given", 1, "Ratings to start from where re-ratings alone are tried.")
    ] = 10,
    catalogs: Annotated[
        list[str] | None, fitting_option("--catalog", "FILE", "Items and topics. Repeatable.")
    ] = None,
    assignments: Assignments = None,
    seed: Seed = 0,
    cluster: Cluster = None,
) -> None:
    """Which questions pay: new items, topics or re-ratings? Replay interviews to find out."""
    from rateagain.evaluation.interview.arms import checked_strategies
    from rateagain.evaluation.interview.study import MODEL, study_interview

    source = reading.source(ratings, catalogs)
    reporting.check(*source.files)
    keywords = study_keywords(source, [MODEL], assignments, seed)
    keywords |= {"users": users, "questions": questions, "target": target, "given": given}
    keywords["strategies"] = checked_strategies(strategies)
    with client_of(cluster) as client:
        reporting.write(
            study_interview(source.ratings(), source.catalog, client=client, **keywords)
        )


COMMANDS = (interview,)
