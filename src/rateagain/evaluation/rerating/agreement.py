"""Table 1 and Figure 1: how far people agree with themselves."""

from itertools import combinations

import numpy as np
import polars as pl

from rateagain.evaluation.report.blocks import (
    Block,
    Cell,
    Chart,
    Column,
    Estimate,
    Finding,
    Note,
    Panel,
    Section,
    Series,
    Table,
)
from rateagain.evaluation.report.figures import in_words
from rateagain.evaluation.rerating.results import Results
from rateagain.evaluation.rerating.trials import Trials
from rateagain.noise.measures import measure
from rateagain.noise.result import Noise

_FEW_REPEATS = 200
_COLUMNS = [
    Column("first", "Trial", "count"),
    Column("second", "Against", "count"),
    *(
        Column(key, title, "count", "Pairs rated in")
        for key, title in (
            ("in_first", "The first"),
            ("in_second", "The second"),
            ("both", "Both"),
            ("either", "Either"),
        )
    ),
    Column("rmse_both", "Both", "number", "RMSE"),
    Column("rmse_either", "Either", "number", "RMSE"),
]


def section(trials: Trials, noise: Noise) -> Section:
    table = noise.trials.filter(*(pl.col(key).is_in(trials.numbers) for key in ("first", "second")))
    blocks: list[Block] = [
        "A pair is one user and one item. The differences here are between a person's own answers "
        "for a pair, with no model involved.",
        Table(
            "table1",
            "Table 1. Agreement between trials",
            _COLUMNS,
            [list(row) for row in table.select(column.key for column in _COLUMNS).rows()],
            "For a pair rated in only one of the two, the user's mean in the other stands in.",
            in_summary=True,
        ),
        _each_trial(trials),
        _by_rating(trials),
    ]
    if others := len(np.unique(trials.rated.trial)) - len(trials.numbers):
        blocks.append(
            Note(
                f"The study compares trials {', '.join(map(str, trials.numbers))}: at most three, "
                f"which share enough pairs. Further trials ({others:,}) count only towards the "
                "magic barrier and the comparison of rules."
            )
        )
    if noise.repeated < _FEW_REPEATS:
        blocks.append(Note(f"With only {noise.repeated} repeated pairs, every figure is rough."))
    return Section("noise", "How noisy the ratings are", blocks)


def _each_trial(trials: Trials) -> Table:
    scale, columns = trials.ratings.scale, [trials.columns[number] for number in trials.numbers]
    in_all = np.count_nonzero(~np.isnan(columns).any(axis=0))
    rows: list[list[Cell]] = []
    for number, column in zip(trials.numbers, columns, strict=True):
        given = column[~np.isnan(column)]
        extreme = np.isin(given, (scale.low, scale.high)).mean()
        rows.append([number, len(given), given.mean(), extreme, in_all / len(given)])
    titles = [
        Column("trial", "Trial", "count"),
        Column("ratings", "Ratings", "count"),
        Column("mean", "Mean", "number"),
        Column("extreme", "At either end", "share"),
        Column("in_all", "Rated in all these trials", "share"),
    ]
    return Table("each_trial", "The ratings of each trial", titles, rows)


def _by_rating(trials: Trials) -> Chart:
    tables = {
        f"T{first} → T{second}": measure(trials.answers(first, second)).by_rating
        for first, second in combinations(trials.numbers, 2)
    }
    answers = pl.concat(tables.values()).sort("rating", nulls_last=True)["answer"]
    series = []
    for colour, (name, table) in enumerate(tables.items()):
        shares = dict(table.select("answer", "inconsistency").rows())
        points = [(each, shares.get(each, np.nan)) for each in answers.unique(maintain_order=True)]
        series.append(Series(name, points, colour))
    return Chart(
        "figure1",
        "Figure 1. How often an answer changes",
        "bars",
        Column("answer", "Earlier answer"),
        Column("inconsistency", "Changed", "share"),
        [Panel("", series)],
        'A change to or from "unknown" counts, where the file records that answer.',
    )


def finding(results: Results, noise: Noise) -> Finding:
    ends = noise.barrier, noise.barrier_low, noise.barrier_high
    barrier = Estimate(*(np.nan if end is None else end for end in ends))
    first = results.trials.first
    error, model = min((results.rmse(m, first, "fixed")[0], m) for m in results.design.compared)
    raw, later = results.trials.raw, results.trials.columns[results.trials.numbers[1]]
    changed = np.mean((raw != later)[~np.isnan(raw + later)])
    return Finding(
        f"Asked a second time, people changed {changed:.0%} of their ratings.",
        f"So no model can get its typical error (RMSE) below {in_words(barrier, 'number')}, the "
        f"magic barrier. The best model in Table 2, {model}, has {error:.3f}.",
    )
