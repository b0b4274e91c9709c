"""Asking: what chosen questions bring beside the baselines, and how long choosing takes."""

from functools import partial

import numpy as np

import rateagain as ra
from benchmarks import sets
from benchmarks.repeats import TRAINED_SHARES
from benchmarks.tables import fastest, print_table, seconds
from benchmarks.topics import simulated_links
from rateagain.asking.rerating import STRATEGIES, choose
from rateagain.evaluation.interview import arms
from rateagain.evaluation.interview.panel import Panel
from rateagain.evaluation.interview.runs import Plan, run
from rateagain.evaluation.report.figures import in_words
from rateagain.recommender.collection import Collection
from rateagain.recommender.questions import expected_change


def interviews(users=500, items=100_000):
    films = _read("ml-1m")
    rows = [
        *_films(films, users),
        _everyone(films),
        *_topics(users),
        *_disagreement(),
        *_third_trial(users),
    ]
    rows += [*_film_times(films), _large_collection(items)]
    print_table("Asking", ("What", "Result", "Target"), rows)


def _read(name):
    return ra.read_ratings(sets.data_file(f"{name}/ratings.csv"))


def _rmse(results, arm, stop=None):
    return f"{results.level(arm, stop=stop).value:.4f}"


def _films(ratings, users):
    value, popular, *others = arms.for_newcomers((arms.ITEM,), list(arms.BASELINES))
    plans = Plan([value, *others], [0, 20]), Plan([popular], [0, 20, 35, 40])
    short, long = run(Panel(ratings, users, "pairs", seed=0), plans)
    yield (
        f"ML-1M, {users} unseen users, RMSE: no questions, `value` at 20",
        f"{_rmse(short, value, 0)}, {_rmse(short, value)}",
        "`popular` at 35; aim: at 40",
    )
    yield "`popular` at 20, 35, 40", ", ".join(_rmse(long, popular, n) for n in (20, 35, 40)), ""
    yield "`entropy0`, `random` at 20", ", ".join(_rmse(short, arm) for arm in others), ""


def _everyone(ratings):
    """A panel of 500 is too small to tell 20 chosen questions from 35 popular ones."""
    value, popular = arms.for_newcomers((arms.ITEM,), ["popular"])
    panel = Panel(ratings, len(ratings.users), "pairs", seed=0)
    short, long = run(panel, (Plan([value], [0, 20]), Plan([popular], [0, 35, 40])))
    errors = _rmse(short, value), *(_rmse(long, popular, n) for n in (35, 40))
    what = f"ML-1M, all {len(panel.users):,} users in 5 folds: `value` at 20, `popular` at 35, 40"
    return what, ", ".join(errors), "the same"


def _compared(results):
    """Each arm's item RMSE, and the lead of the first over the others."""
    first, *others = results.plan.arms
    errors = ", ".join(_rmse(results, arm) for arm in results.plan.arms)
    leads = ", ".join(in_words(results.lead(first, arm), "gain") for arm in others)
    return f"{errors}; lead {leads}"


def _topics(users):
    folder = sets.data_file("mindreader")
    catalog = ra.read_catalog(folder / "links.csv", folder / "labels.csv")
    panel = Panel(Collection.of(_read("mindreader"), catalog).ratings, users, "pairs", seed=0)
    (results,) = run(panel, [Plan(arms.for_newcomers(panel.kinds, []), [0, 10])], catalog)
    what = f"mindreader, {len(panel.users)} users, item RMSE at 10: topics and items, items alone"
    yield what, _compared(results), "a lead"


def _disagreement():
    for name in TRAINED_SHARES:
        ratings = _read(name)
        first, later = (ratings.take(ratings.trial == trial) for trial in (1, 2))
        second = dict(zip(later.pair, later.value, strict=True))
        squares = np.nan_to_num(first.value - [second.get(key, np.nan) for key in first.pair]) ** 2
        helps = {"expected_change": expected_change(ra.fit(first), first), "later": later}
        held = {
            strategy: squares[choose(first, strategy, len(first) // 5, **helps)].sum()
            for strategy in reversed(STRATEGIES)
        }
        yield (
            f"{name}, squared disagreement in 20% of trial 1",
            ", ".join(f"`{key}` {part / squares.sum():.1%}" for key, part in held.items()),
            "`surprise` " + ("at 40%" if name == "keller-odours" else "first"),
        )


def _third_trial(users):
    panel = Panel(_read("frame-music-images"), users, "last-trial", seed=0)
    compared = arms.for_returners(panel.kinds, [])
    plans = [Plan(compared, [0, asked], given) for given, asked in ((10, 5), (10, 10), (18, 9))]
    for results in run(panel, plans):
        yield (
            f"frame-music-images, RMSE on trial 3, {results.plan.given} ratings, then "
            f"{results.questions} questions: `value`, only new, only re-ratings",
            _compared(results),
            "no loss to either",
        )


def _one_question(fitted):
    random, ids = (
        np.random.default_rng(0),
        fitted.ratings.items.ids.filter(~fitted.ratings.is_topic),
    )
    histories = [
        dict(zip(ids.sample(20, seed=seed), random.integers(1, 6, 20), strict=True))
        for seed in range(50)
    ]
    times = [fastest(partial(fitted.ask, history=each, n=1), tries=1) for each in histories]
    return seconds(np.median(times))


def _film_times(ratings):
    fitted = ra.fit(ratings)
    yield "One question from a history of 20, ML-1M", _one_question(fitted), "2 ms"
    for key, count in ("budget", 5000), ("n", 10):
        time = fastest(partial(fitted.ask, **{key: count}), tries=1)
        yield f"A campaign over all ML-1M users, `{key}={count}`", seconds(time), "10 s"


def _large_collection(items):
    rated = ra.simulate(users=items // 10, items=items, trials=1, density=50 / items).to_frame()
    rated = rated.with_columns(rated["item"].rank("dense") - 1)
    fitted = ra.fit(rated, ra.read_catalog(simulated_links(items)), effort="fast")
    return f"One question from a history of 20, {items:,} items", _one_question(fitted), "25 ms"
