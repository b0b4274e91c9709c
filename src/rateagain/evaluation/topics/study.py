"""The whole study: from ratings of items and topics to a report."""

from dataclasses import asdict
from numbers import Real

import numpy as np
import polars as pl

from rateagain.cluster.tasks import Client
from rateagain.data.ratings import Ratings
from rateagain.data.scale import Scale
from rateagain.errors import InputError
from rateagain.evaluation.folds import require_enough_to_test
from rateagain.evaluation.report.blocks import Block, Note, Section
from rateagain.evaluation.report.report import Report
from rateagain.evaluation.study_arguments import (
    checked_seed_and_splits,
    data_name,
    require_variety,
    study_settings,
)
from rateagain.evaluation.topics import accuracy, habits, mixing
from rateagain.evaluation.topics.arms import MODELS, arms
from rateagain.evaluation.topics.groups import read_groups, rows_by_group
from rateagain.evaluation.topics.runs import Design, default_splits, predict
from rateagain.evaluation.topics.sample import KINDS, LEAST_RATINGS, Sample
from rateagain.evaluation.topics.scores import Scores
from rateagain.files.catalogs.read import CatalogSource, read_catalog
from rateagain.files.column_names import Column
from rateagain.files.ratings import RatingsSource, read_ratings
from rateagain.recommender.collection import Collection
from rateagain.words import counted

_MOST_TEST_SHARE = 0.5
_FEW_TESTED = 200


def study_topics(
    source: RatingsSource,
    catalog: "CatalogSource | None" = None,
    *,
    group: Column | pl.DataFrame | None = None,
    splits: int | None = None,
    test_share: float = 0.1,
    seed: int = 0,
    scale: Scale | str | tuple[float, ...] | None = None,
    name: str | None = None,
    client: Client = None,
    **settings: object,
) -> Report:
    """Do ratings of topics help with items, and the reverse? Rerun Rutledge et al.'s experiments.

    Args:
        catalog: Without one, a `kind` column marks the topics, and two models are left out.
        group: A column of the sources, or a frame with `user`, `item` and `group`. Each group is
            studied on its own ratings.
        splits: How many times to hold out pairs. Default: 10, and fewer for more data.
        test_share: The share of pairs that each split holds out.
        name: What the report calls the data. Default: the file's name.
        client: A Dask client, whose workers share out the repeats.
        settings: Each goes to the models that have it. `effort` is `fast` unless given.
    """
    typed = study_settings(MODELS, settings)
    seed, splits = checked_seed_and_splits(seed, splits)
    if not (isinstance(test_share, Real) and 0 < test_share <= _MOST_TEST_SHARE):
        raise InputError(
            f"The test share is {test_share!r}. Give a number above 0, up to {_MOST_TEST_SHARE}."
        )
    if group is not None and not isinstance(group, pl.DataFrame):
        group = read_groups(source, group)
    collection = Collection.of(
        read_ratings(source, scale=scale), None if catalog is None else read_catalog(catalog)
    )
    samples, notes = _samples(collection.ratings.take(collection.ratings.rated), group)
    require_enough_to_test(min(sample.pairs for sample in samples), test_share)
    if not (has_links := bool(collection.concepts.item_counts.any())):
        notes.append(
            "No catalogue links the items to topics, so content and hybrid are left out, and "
            "bayes runs on ratings alone. Give one with --catalog."
        )
    splits = splits or default_splits(sum(sample.pairs for sample in samples))
    design = Design(collection.catalog, arms(has_links), typed, splits, float(test_share), seed)
    results = [Scores(sample, predict(sample, design, client), seed) for sample in samples]
    return _report(results, design, data_name(source, name), notes)


def _samples(ratings: Ratings, groups: pl.DataFrame | None) -> tuple[list[Sample], list[str]]:
    """Those that are large enough, and notes on what was left out."""
    if not ratings.is_topic[ratings.item].any():
        raise InputError(
            "None of these ratings is of a topic. Mark such rows `topic` in a column `kind`, or "
            "give the --catalog that holds their ids. To compare models on items alone, use "
            "`rateagain evaluate`."
        )
    require_variety(ratings)
    rows = {"": ratings.rated} if groups is None else rows_by_group(ratings, groups)
    samples = [Sample.of(name, ratings.take(own)) for name, own in rows.items()]
    if all(sample.shortage for sample in samples):
        largest = max(samples, key=lambda sample: sample.pairs)
        raise InputError(f"Too few ratings. {largest.shortage} Add ratings.")
    notes = [f"{sample.shortage} It is left out." for sample in samples if sample.shortage]
    if ungrouped := len(ratings) - sum(map(np.count_nonzero, rows.values())):
        notes.append(f"Left out for having no group: {counted(int(ungrouped), 'rating')}.")
    return [sample for sample in samples if not sample.shortage], notes


def _report(results: list[Scores], design: Design, name: str | None, notes: list[str]) -> Report:
    samples = [scores.sample for scores in results]
    sizes = [
        f"{each.pairs:,} ratings by {each.users:,} users" + f" in {each.name}" * bool(each.name)
        for each in samples
    ]
    return Report(
        title="Do ratings of topics help?",
        subject='The experiments of the paper "Accuracy in Rating and Recommending Item Features", '
        f"rerun on {name + ': ' if name else ''}{'; '.join(sizes)}, scale "
        f"{samples[0].ratings.scale}. Splits: {design.splits}. Ranges are 95% intervals.",
        conclusion=[
            finding
            for scores in results
            for finding in (
                *mixing.findings(scores),
                *accuracy.findings(scores),
                habits.finding(scores.sample, design.seed),
            )
        ],
        sections=[
            mixing.section(results),
            habits.section(samples),
            accuracy.section(results),
            _method(results, design, notes),
        ],
        facts={
            "groups": [each.name for each in samples if each.name],
            "pairs": sum(each.pairs for each in samples),
            "splits": design.splits,
            "test_share": design.test_share,
            "seed": design.seed,
            "models": {arm.model: asdict(design.settings[arm.model]) for arm in design.arms},
            "thresholds": [point for scores in results for point in accuracy.thresholds(scores)],
        },
        is_simulated=all(each.ratings.is_simulated for each in samples),
    )


def _method(results: list[Scores], design: Design, notes: list[str]) -> Section:
    left_out = sum(scores.sample.left_out for scores in results)
    blocks: list[Block] = [
        'The experiments are those of Rutledge, Stash, Wang and Aroyo, "Accuracy in Rating and '
        'Recommending Item Features", and figures keep their numbers. CF is user kNN. Content '
        "is the paper's CBR, with the roles reversed for topics. Hybrid takes CF where it has "
        "enough neighbours, and content elsewhere. Bayes is the default model. The paper "
        "measures content same, CF same and CF both; the rest, RMSE and the intervals are "
        "additions.",
        f"Users with fewer than {LEAST_RATINGS} ratings, or with none of a topic, are left out: "
        f"{left_out:,} here. Each split holds out {design.test_share * 100:g}% of the pairs with "
        "all their trials, and test sets overlap only once every pair has been in one. All "
        f"methods get the same splits, and figures are pooled over them. Seed: {design.seed}.",
        "Intervals come from resampling the users, without refitting; the variance of a gain is "
        "doubled to allow for that. They are not corrected for the number of comparisons.",
    ]
    if len(results) > 1:
        blocks.append("Each group is trained and tested on its own ratings alone.")
    blocks += map(Note, notes)
    blocks += [
        Note(
            scores.sample.titled(
                f"Only {counted(scores.tested(kind), 'rating')} of {kind}s could be tested, so "
                "their figures are rough."
            )
        )
        for scores in results
        for kind in KINDS
        if scores.tested(kind) < _FEW_TESTED
    ]
    blocks += [f"On reading the file: {note}" for note in results[0].sample.ratings.notes]
    return Section("method", "Method", blocks)
