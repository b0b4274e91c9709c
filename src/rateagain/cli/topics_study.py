"""The command that reruns the experiments on ratings of topics."""

from typing import Annotated

import typer

from rateagain.cli.clustering import Cluster, client_of
from rateagain.cli.options import GROUPS_OPTIONS, fitting_option
from rateagain.cli.sources import RatingsFile
from rateagain.cli.stored import Sourcing
from rateagain.cli.studies import (
    Assignments,
    Reporting,
    Seed,
    TestShare,
    splits_option,
    study_keywords,
)
from rateagain.errors import InputError


def topics(
    *,
    ratings: RatingsFile = None,
    reporting: Reporting,
    reading: Sourcing,
    catalogs: Annotated[
        list[str] | None,
        fitting_option("--catalog", "FILE", "Items, topics and their links. Repeatable."),
    ] = None,
    group: Annotated[
        str | None,
        typer.Option(
            "--group",
            metavar="COLUMN",
            help="Study each value of this column of the ratings apart.",
        ),
    ] = None,
    splits: Annotated[int | None, splits_option(10)] = None,
    test_share: TestShare = 0.1,
    assignments: Assignments = None,
    seed: Seed = 0,
    cluster: Cluster = None,
) -> None:
    """Do ratings of topics help with items, and the reverse? Compare the ways to mix them."""
    from rateagain.evaluation.topics.arms import MODELS
    from rateagain.evaluation.topics.groups import read_groups
    from rateagain.evaluation.topics.study import study_topics

    source = reading.source(ratings, catalogs)
    reporting.check(*source.files)
    keywords = study_keywords(source, MODELS, assignments, seed)
    if group is not None:
        if not ratings:
            raise InputError("--group names a column of a ratings file. Give one, or leave it out.")
        if reading.wide:
            raise InputError("--group needs one rating a row. Leave out --wide, or --group.")
        keywords["group"] = read_groups(ratings, group, **reading.keywords(GROUPS_OPTIONS))
    keywords |= {"splits": splits, "test_share": test_share}
    with client_of(cluster) as client:
        reporting.write(study_topics(source.ratings(), source.catalog, client=client, **keywords))


COMMANDS = (topics,)
