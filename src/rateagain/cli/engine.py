"""The commands that fit a model and use it."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

import typer

from rateagain.cli.clustering import Cluster, client_of
from rateagain.cli.labels import by_id, id_of
from rateagain.cli.options import PAIRS_OPTIONS, Fitting, Reading, fitting_option
from rateagain.cli.output import Output, refuse_overwriting
from rateagain.cli.requests import Choosing, Visitor
from rateagain.cli.sources import OneModel, RatingsFile, SourceFiles
from rateagain.cli.stored import Sourcing
from rateagain.errors import InputError
from rateagain.progress import log

Length = Annotated[int, typer.Option("-n", metavar="N", min=1, help="The length of a list.")]


def recommend(
    visitor: Visitor,
    choosing: Choosing,
    output: Output,
    fitting: OneModel,
    reading: Sourcing,
    user: Annotated[
        list[str] | None,
        typer.Option("--user", metavar="ID", help="For this user. Repeatable. Default: everyone."),
    ] = None,
    n: Length = 10,
    diversity: Annotated[
        float,
        typer.Option(
            "--diversity", metavar="SHARE", min=0, max=1, help="Up to 1: trade score for variety."
        ),
    ] = 0,
    why: Annotated[bool, typer.Option("--why", help="Give the reasons for each.")] = False,
    cluster: Cluster = None,
    sources: SourceFiles = None,
) -> None:
    """List the best unseen items for users, or for someone new."""
    source = reading.source(sources, fitting.catalogs)
    output.check(*source.files, visitor.history, *choosing.files())
    history, listed = _history_unless(user, visitor, reading), choosing.read()
    with client_of(cluster) as client:
        recommender = fitting.open(source, history=visitor.history, client=client)
        history, keywords = by_id(history, recommender), choosing.keywords(listed, recommender)
        if history is None and not (user or len(recommender.ratings.users)):
            history = {}  # With no users yet, the list is the first visitor's.
        keywords |= {"diversity": diversity, "why": why, "client": client}
        output.write(recommender.recommend_batches(user or None, n, history=history, **keywords))


def similar(
    *,
    sources: SourceFiles = None,
    item: Annotated[str, typer.Argument(metavar="ITEM", help="An item's id or label.")],
    visitor: Visitor,
    choosing: Choosing,
    output: Output,
    fitting: OneModel,
    reading: Sourcing,
    user: Annotated[
        str | None,
        typer.Option(
            "--user", metavar="ID", help="Predict for this user, and skip what they rated."
        ),
    ] = None,
    n: Length = 10,
) -> None:
    """List the items most like one item."""
    source = reading.source(sources, fitting.catalogs)
    output.check(*source.files, visitor.history, *choosing.files())
    history, listed = _history_unless(user, visitor, reading), choosing.read()
    recommender = fitting.open(source, history=visitor.history)
    history, keywords = by_id(history, recommender), choosing.keywords(listed, recommender)
    item = id_of(item, recommender)
    output.write([recommender.similar(item, n, user=user, history=history, **keywords)])


def explain(
    *,
    sources: SourceFiles = None,
    item: Annotated[
        str, typer.Argument(metavar="ITEM", help="The id or label of an item or a topic.")
    ],
    visitor: Visitor,
    output: Output,
    fitting: OneModel,
    reading: Sourcing,
    user: Annotated[str | None, typer.Option("--user", metavar="ID", help="For this user.")] = None,
    n: Length = 3,
) -> None:
    """Show which of someone's ratings most raised one item's score."""
    import polars as pl

    source = reading.source(sources, fitting.catalogs)
    output.check(*source.files, visitor.history)
    history = _history_unless(user, visitor, reading)
    if user is None and history is None:
        raise InputError("Say whose ratings to use, with --user, --rated or --history.")
    recommender = fitting.open(source, history=visitor.history)
    item, history = id_of(item, recommender), by_id(history, recommender)
    reasons = recommender.explain(user, item, history=history, n=n)
    output.write([reasons.with_columns(pl.col("topics").list.join("; "))])


def _history_unless(user: object, visitor: Visitor, reading: Reading) -> Any:
    if user and visitor != Visitor():
        raise InputError("Give --user, or the ratings of someone new, but not both.")
    return visitor.read(reading)


def predict(
    *,
    sources: SourceFiles = None,
    pairs: Annotated[
        str,
        typer.Argument(
            metavar="PAIRS", help="A file of users and items; for someone new, of items alone."
        ),
    ],
    visitor: Visitor,
    output: Output,
    fitting: OneModel,
    reading: Sourcing,
    cluster: Cluster = None,
) -> None:
    """Predict ratings, with 80% intervals, in the order of PAIRS."""
    from rateagain.files.pairs import read_ids, read_pairs

    source = reading.source(sources, fitting.catalogs)
    output.check(*source.files, pairs, visitor.history)
    history = visitor.read(reading)
    asked: Any
    if history is None:
        asked = read_pairs(pairs, **reading.keywords(PAIRS_OPTIONS))
    else:
        asked = read_ids(pairs)
    with client_of(cluster) as client:
        recommender = fitting.open(source, history is None, visitor.history, client)
        output.write([recommender.predict(asked, history=by_id(history, recommender))])


def fit(
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="MODEL", help="Where to save it.")
    ],
    fitting: OneModel,
    reading: Sourcing,
    ratings: Annotated[
        list[str] | None,
        typer.Argument(metavar="RATINGS", help="Ratings files. --db or --catalog can do without."),
    ] = None,
    cluster: Cluster = None,
) -> None:
    """Fit a model and save it, for the other commands to use at once."""
    from rateagain.files.atomic import check_writable

    check_writable(output)
    source = reading.source(ratings, fitting.catalogs)
    refuse_overwriting(output, *source.files)
    with client_of(cluster) as client:
        recommender = fitting.fit(source, client=client)
        recommender.save(output)
    log.info("Saved %s: %s.", output, recommender.summary)


def evaluate(
    *,
    ratings: RatingsFile = None,
    output: Output,
    fitting: Fitting,
    reading: Sourcing,
    test: Annotated[
        list[str] | None,
        typer.Option("--test", metavar="FILE", help="Test on this, and split nothing. Repeatable."),
    ] = None,
    split: Annotated[
        Literal["random", "per-user", "time"] | None,
        typer.Option("--split", case_sensitive=False, help="What to hold out. Default: random."),
    ] = None,
    test_share: Annotated[
        float | None, typer.Option("--test-share", metavar="SHARE", help="Default: 0.1.")
    ] = None,
    models: Annotated[
        list[str] | None,
        fitting_option("--model", "NAME", "Repeatable. Default: bayes and the two baselines."),
    ] = None,
    n: Length = 10,
) -> None:
    """Measure how well models predict and rank ratings that they did not see."""
    from rateagain.evaluation import evaluate as evaluation

    source = reading.source(ratings, fitting.catalogs)
    output.check(*source.files, *test or ())
    names = models or list(evaluation.DEFAULT_MODELS)
    keywords = fitting.keywords(names)
    keywords["catalog"] = source.catalog
    figures = evaluation.evaluate(
        source.ratings(has_others=source.db is not None and bool(test)),
        names,
        test=source.reading.read(test) if test else None,
        split=split,
        test_share=test_share,
        n=n,
        **keywords,
    )
    output.write([figures])


COMMANDS: tuple[Callable[..., None], ...] = (recommend, predict, similar, explain, fit, evaluate)
