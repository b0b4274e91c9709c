"""The whole study: from ratings to a report on which questions pay."""

from collections.abc import Iterable
from dataclasses import asdict

import numpy as np

from rateagain.arguments import whole_number
from rateagain.cluster.tasks import Client
from rateagain.data.scale import Scale
from rateagain.evaluation.interview import arms, curves
from rateagain.evaluation.interview.findings import findings
from rateagain.evaluation.interview.marking import LIST_LENGTH
from rateagain.evaluation.interview.panel import LEAST_PAIRS, LEAST_SHARE, Panel, Target
from rateagain.evaluation.interview.runs import Plan, run
from rateagain.evaluation.report.blocks import Block, Note, Section
from rateagain.evaluation.report.report import Report
from rateagain.evaluation.study_arguments import data_name, study_settings
from rateagain.files.catalogs.read import CatalogSource, read_catalog
from rateagain.files.ratings import RatingsSource, read_ratings
from rateagain.recommender.collection import Collection
from rateagain.words import counted

MODEL = "bayes"
_STOPS = 5
_FEW_USERS = 50
_MOST_REPEATED = 0.8


def study_interview(
    ratings: RatingsSource,
    catalog: "CatalogSource | None" = None,
    *,
    users: int = 300,
    questions: int = 20,
    strategies: str | Iterable[str] | None = None,
    target: Target = "pairs",
    given: int = 10,
    seed: int = 0,
    scale: Scale | str | tuple[float, ...] | None = None,
    name: str | None = None,
    client: Client = None,
    **settings: object,
) -> Report:
    """Which questions pay: new items, topics or re-ratings? Replay interviews with held-out users.

    Args:
        users: The most to interview.
        strategies: Those to set beside `value`. Default: `popular`, `entropy0` and `random`. For
            re-ratings there are `surprise`, `extreme`, `mild` and `random-rerate`.
        target: Test on a quarter of each user's `pairs`, or on the `last-trial` of all of them.
        given: Ratings that users start with where re-ratings alone are tried.
        name: What the report calls the data. Default: the file's name.
        client: A Dask client, whose workers share out the repeats.
        settings: The default model's. `effort` is `fast` unless given.
    """
    typed = asdict(study_settings([MODEL], settings)[MODEL])
    seed, users = whole_number("seed", seed, least=0), whole_number("users", users, least=2)
    questions = whole_number("questions", questions, least=1)
    given, chosen = whole_number("given", given, least=1), arms.checked_strategies(strategies)
    collection = Collection.of(
        read_ratings(ratings, scale=scale), None if catalog is None else read_catalog(catalog)
    )
    panel = Panel(collection.ratings, users, target, seed)
    plans = [Plan(arms.for_newcomers(panel.kinds, chosen), _stops(questions))]
    if arms.RERATE in panel.kinds:
        # Once every given rating is asked again, all ways of choosing them are alike.
        stops = _stops(min(questions, (given + 1) // 2))
        plans.append(Plan(arms.for_returners(panel.kinds, chosen), stops, given))
    results = run(panel, plans, collection.catalog, seed, typed, client)
    name = data_name(ratings, name)
    return Report(
        title="Which questions pay?",
        subject=f"Interviews replayed with {len(panel.users):,} held-out users of "
        f"{name + ': ' if name else ''}{panel.ratings.summary}. Ranges are 95% intervals.",
        conclusion=findings(*results),
        sections=[*map(curves.section, results), _method(panel, plans, chosen, seed)],
        facts={
            "users": len(panel.users),
            "folds": len(panel.folds),
            "questions": questions,
            "kinds": list(panel.kinds),
            "target": target,
            "given": given,
            "seed": seed,
            "models": {MODEL: typed},
        },
        is_simulated=panel.ratings.is_simulated,
    )


def _stops(questions: int) -> list[int]:
    return sorted(set(np.linspace(0, questions, _STOPS).round().astype(int).tolist()))


def _method(panel: Panel, plans: list[Plan], strategies: list[str], seed: int) -> Section:
    testing = {
        "pairs": "A quarter of each one's pairs is the test set, with all their trials, and the "
        'rest answer. Any other question, one about a test pair too, gets "unknown" and still '
        f"counts. nDCG is that of a top {LIST_LENGTH} from all items but those that could "
        "answer, with the liked test items as hits.",
        "last-trial": "Their last trial is the test set and never answers; the earlier ones do. "
        'Any other question gets "unknown" and still counts. So the error covers what was asked '
        f"about too. nDCG is that of the {LIST_LENGTH} test items with the highest predictions.",
    }
    blocks: list[Block] = [
        f"Of the {panel.eligible:,} users who rated at least {LEAST_PAIRS} things, "
        f"{len(panel.users):,} were drawn, and held out of the fit in "
        f"{counted(len(panel.folds), 'fold')}. {testing[panel.target]} Seed: {seed}.",
        "A file records what people rated, which is less than what they know, so real interviews "
        "get more answers. Intervals come from resampling the users, without refitting; the "
        "variance of a gain is doubled to allow for that. They are not corrected for the number "
        "of comparisons.",
    ]
    if arms.RERATE in panel.kinds:
        blocks.append(
            "A re-rating is answered by the pair's next trial. The usual gap before one, and the "
            f"cap on their share, are lifted. Users with ratings start from {plans[-1].given} of "
            "their own, or half of what they know if that is less. Those are drawn at random, "
            "pairs with a repeat first, and are the same for every strategy."
        )
    blocks += map(Note, _caveats(panel, strategies))
    blocks += [f"On reading the file: {note}" for note in panel.ratings.notes]
    return Section("method", "Method", blocks)


def _caveats(panel: Panel, strategies: list[str]) -> Iterable[str]:
    for kind, what in (arms.TOPIC, "are of topics"), (arms.RERATE, "have a repeat"):
        if kind not in panel.kinds:
            few = f"Under {LEAST_SHARE:.0%}" if panel.share(kind) else "None"
            yield (
                f"{few} of the pairs that answer {what}, so the study cannot tell whether "
                f"{arms.NOUNS[kind]} pay, and asks for none."
            )
    if arms.RERATE not in panel.kinds:
        if dropped := [name for name in strategies if arms.asks_again(name)]:
            yield f"Left out for want of repeats: {', '.join(dropped)}."
    elif (share := panel.share(arms.RERATE)) < _MOST_REPEATED:
        yield (
            f"Only {share:.0%} of the pairs have a repeat, and a re-rating of any other goes "
            "unanswered. So the figures for new users understate what re-ratings bring."
        )
    if len(panel.users) < _FEW_USERS:
        yield f"Only {len(panel.users)} users were interviewed, so the figures are rough."
