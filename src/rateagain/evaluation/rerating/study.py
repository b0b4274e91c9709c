"""The whole study: from ratings to a report."""

from collections.abc import Iterable
from dataclasses import asdict

import numpy as np

from rateagain.cluster.tasks import Client
from rateagain.data.scale import Scale
from rateagain.evaluation.folds import fold_count, require_enough_to_test
from rateagain.evaluation.repeating import repeated
from rateagain.evaluation.report.blocks import Block, Finding, Note, Section
from rateagain.evaluation.report.report import Report
from rateagain.evaluation.rerating import agreement, complete, partial, robustness, rules, value
from rateagain.evaluation.rerating.results import Outcome, Results
from rateagain.evaluation.rerating.split import PAPER_SPLITS, Design, Split, default_splits
from rateagain.evaluation.rerating.trials import Trials
from rateagain.evaluation.splits import check_test_share
from rateagain.evaluation.study_arguments import checked_seed_and_splits, data_name, study_settings
from rateagain.files.ratings import RatingsSource, read_ratings
from rateagain.kernels.threads import one_blas_thread, thread_count
from rateagain.noise.denoise import check_rule, usual_gamma
from rateagain.noise.measures import measure
from rateagain.noise.result import DUPLICATED, Noise

_BASELINES = ("user-mean", "item-mean")
_PAPER_MODELS = ("user-knn", "item-knn", "svd")
_DENOISED_MODELS = ("user-knn", "svd")
_EXPERIMENTS = (robustness, complete, partial, value, rules)
_THREADED_PAIRS = 10_000
_ENOUGH_SHARED = 100


def study_rerating(
    source: RatingsSource,
    models: str | Iterable[str] | None = None,
    *,
    splits: int | None = None,
    test_share: float = 0.1,
    gamma: float | None = None,
    seed: int = 0,
    scale: Scale | str | tuple[float, ...] | None = None,
    name: str | None = None,
    client: Client = None,
    **settings: object,
) -> Report:
    """Rerun "Rate it Again" on ratings with repeats, under its protocol and on a fixed target.

    Args:
        models: To try on denoised ratings. Default: the paper's, `user-knn` and `svd`.
        splits: How many times to hold out pairs. Default: 100, and fewer for more data.
        test_share: The share of pairs that each split holds out.
        gamma: The largest difference that is a mild disagreement. Default: a quarter of the scale.
        name: What the report calls the data. Default: the file's name.
        client: A Dask client, whose workers share out the repeats.
        settings: Each goes to the models that have it. `effort` is `fast` unless given.
    """
    chosen = list(dict.fromkeys([models] if isinstance(models, str) else models or ()))
    typed = study_settings(models_needed(chosen), settings)
    seed, splits = checked_seed_and_splits(seed, splits)
    check_rule("mildest", gamma)
    check_test_share(test_share)

    ratings = read_ratings(source, scale=scale)
    gamma = usual_gamma(ratings.scale, ratings.value) if gamma is None else float(gamma)
    trials = Trials(ratings, gamma)
    require_enough_to_test(len(trials), test_share)
    splits = splits or default_splits(len(trials), is_costly="bayes" in chosen)
    denoised = chosen or list(_DENOISED_MODELS)
    design = Design(trials, splits, float(test_share), seed, typed, _compared(chosen), denoised)
    # Small fits are mostly Python, which threads only slow down.
    threads = thread_count() if len(trials) >= _THREADED_PAIRS else 1
    with one_blas_thread:
        outcomes = repeated(_outcome, design, range(splits), "Running splits", client, threads)
        return _report(Results(design, outcomes), data_name(source, name))


def models_needed(chosen: list[str]) -> list[str]:
    """Every model that the study fits."""
    return [*_compared(chosen), "bayes"]


def _compared(chosen: list[str]) -> list[str]:
    return list(dict.fromkeys([*_BASELINES, *(chosen or _PAPER_MODELS)]))


def _outcome(design: Design, number: int) -> Outcome:
    split = Split(design, number)
    for experiment in _EXPERIMENTS:
        experiment.run(split)
    return split.errors, split.shares


def _report(results: Results, name: str | None) -> Report:
    design, trials = results.design, results.trials
    ratings = trials.ratings
    noise = measure(ratings, design.seed)
    return Report(
        title="Is it worth asking again?",
        subject='The experiments of the paper "Rate it Again", rerun on '
        f"{name + ': ' if name else ''}{ratings.summary}. "
        f"{noise.repeated:,} of {noise.pairs:,} pairs were rated again. "
        f"Splits: {design.splits}. Ranges are 95% intervals.",
        conclusion=_conclusion(results, noise),
        sections=[
            complete.opening(results),
            agreement.section(trials, noise),
            *(experiment.section(results) for experiment in _EXPERIMENTS),
            _method(design),
        ],
        facts={
            "trials": trials.numbers,
            "pairs": noise.pairs,
            "repeated": noise.repeated,
            "barrier": noise.barrier,
            "gamma": trials.gamma,
            "splits": design.splits,
            "test_share": design.test_share,
            "seed": design.seed,
            "models": {model: asdict(own) for model, own in design.settings.items()},
        },
        is_simulated=ratings.is_simulated,
    )


def _conclusion(results: Results, noise: Noise) -> list[Finding]:
    if (obstacle := _obstacle(results)) is not None:
        return [obstacle]
    return [
        value.finding(results),
        agreement.finding(results, noise),
        *(experiment.finding(results) for experiment in (complete, partial, rules)),
    ]


def _obstacle(results: Results) -> Finding | None:
    """Why no conclusion can be drawn. Intervals from a handful of pairs can look narrow."""
    trials = results.trials
    if trials.shared < _ENOUGH_SHARED:
        return Finding(
            "The data is too thin to conclude anything.",
            f"The trials compared ({', '.join(map(str, trials.numbers))}) share only "
            f"{trials.shared} rated pairs, and a conclusion needs {_ENOUGH_SHARED}. Do not rely on "
            f"the tables or their intervals. {trials.cure(trials.shared)}",
        )
    errors = [results.rmse(model, trials.first, "fixed")[0] for model in results.design.models]
    if np.nanmin(trials.raw) == np.nanmax(trials.raw) or np.isclose(errors, 0).any():
        return Finding(
            "The ratings vary too little to conclude anything.",
            f"Those of trial {trials.first} are all equal, or a model predicts them without "
            "error, so there is nothing to gain.",
        )
    if trials.ratings.looks_duplicated:
        return Finding("Nothing can be concluded from these repeats.", DUPLICATED)
    return None


def _method(design: Design) -> Section:
    tested = design.test_share * min(design.splits, fold_count(design.test_share))
    blocks: list[Block] = [
        'The experiments are those of Amatriain, Pujol, Oliver and Tintarev, "Rate it Again: '
        'Increasing Recommendation Accuracy by User re-Rating" (2009), and tables and figures '
        "keep their numbers. The fixed targets, the intervals, the practical strategies and the "
        "comparison of rules are additions.",
        f"Each split holds out {design.test_share * 100:g}% of the pairs, with all their trials. "
        "The pairs are shuffled and dealt into test sets that do not overlap, and shuffled again "
        f"when they run out. RMSE is taken over all splits together. Seed: {design.seed}.",
        "An interval comes from resampling the users, and shows how far a figure could move with "
        "other raters like these. The spread between splits would be too narrow for that, since "
        "they share their ratings. Models are not refitted for each resample, so the variance of "
        "a gain is doubled to allow for that. Other items and other sittings are not covered, and "
        "nothing is corrected for the number of comparisons: read an interval that barely excludes "
        "zero as a hint.",
    ]
    if design.splits < PAPER_SPLITS:
        blocks.append(
            Note(
                f"Splits: {design.splits}, where the paper has {PAPER_SPLITS}. They test "
                f"{tested:.0%} of the pairs. Once every pair is tested, the width of an interval "
                "depends mostly on the amount of data, and more splits narrow it little."
            )
        )
    blocks += [f"On reading the file: {note}" for note in design.trials.ratings.notes]
    return Section("method", "Method", blocks)
