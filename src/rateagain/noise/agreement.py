"""Table 1 and Figure 1 of Amatriain et al. (2009): agreement by trial, and by rating."""

from collections import Counter
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from rateagain.data.arrays import Floats, Ints, sums_by
from rateagain.data.blocks import blocks
from rateagain.data.ratings import Ratings
from rateagain.data.scale import Scale
from rateagain.noise.pairs import Pairs

MOST_TRIALS = 500
"""The table grows with the square of this."""

_MOST_LEVELS, _BANDS = 21, 10
_TELLING_ROWS = 5_000_000


def trial_sizes(ratings: Ratings) -> tuple[Ints, Ints]:
    """The trials that hold a rating, in order, and how many each holds."""
    sizes: Counter[int] = Counter()
    for some in map(ratings.take, blocks(len(ratings))):
        numbers, counts = np.unique(some.trial[some.rated], return_counts=True)
        sizes.update(dict(zip(numbers.tolist(), counts.tolist(), strict=True)))
    trials = sorted(sizes)
    return np.array(trials, np.int32), np.array([sizes[trial] for trial in trials], np.int64)


def trial_sums(pairs: Pairs, numbers: Ints) -> Floats:
    """What `between_trials` needs to know of some users. It adds up over users.

    For `rmse_either` a missing rating is the user's mean in that trial or, if they sat the trial
    out, in all. Each sum over pairs is a product of sparse matrices with a column for each trial.
    """
    ratings = pairs.ratings
    user, users = pairs.user[pairs.owner], len(ratings.users)
    user_means = sums_by(user, pairs.values, users) / np.bincount(user, minlength=users).clip(1)
    trial = ratings.trial[pairs.rows]
    counts = np.isin(trial, numbers)
    user, pair, column = user[counts], pairs.owner[counts], np.searchsorted(numbers, trial[counts])
    value = pairs.values[counts] - user_means[user]

    visits, visit = np.unique(user.astype(np.int64) * MOST_TRIALS + column, return_inverse=True)
    answers, total = np.bincount(visit).astype(np.float64), sums_by(visit, value)
    visit_mean = total / answers
    by_pair = _Sums(pair, column, (len(pairs), len(numbers)))
    by_user = _Sums(*np.divmod(visits, MOST_TRIALS), (users, len(numbers)))

    one, stand_in = np.ones(len(value)), visit_mean[visit]
    both, squares = by_pair(one, one), by_pair(value**2, one)
    in_both = squares + squares.T - 2 * by_pair(value, value)
    # A trial's ratings against the other's stand-ins: for all its pairs, less the shared ones.
    in_one = sums_by(column, value**2, len(numbers))[:, None] - squares
    in_one += by_user(answers, visit_mean**2) - 2 * by_user(total, visit_mean)
    in_one -= by_pair(one, stand_in**2) - 2 * by_pair(value, stand_in)
    return np.array([both, in_both, in_one])


def between_trials(numbers: Ints, sizes: Ints, sums: Floats) -> pl.DataFrame:
    """A row for every two of these trials."""
    both, in_both, in_one = sums
    at = first, second = np.triu_indices(len(numbers), 1)
    shared = both[at].astype(np.int64)
    either = sizes[first] + sizes[second] - shared
    unshared = np.where(either > shared, (in_one + in_one.T)[at], 0)
    return pl.DataFrame(
        {
            "first": numbers[first],
            "second": numbers[second],
            "in_first": sizes[first],
            "in_second": sizes[second],
            "both": shared,
            "either": either,
            "rmse_both": root_mean(in_both[at], shared),
            "rmse_either": root_mean(in_both[at] + unshared, either),
        }
    )


class _Sums:
    """For every two columns, the sum over their shared rows of one figure times another."""

    def __init__(self, row: Ints, column: Ints, shape: tuple[int, int]) -> None:
        """The entries come sorted by row."""
        self._column, self._shape = column, shape
        self._starts = np.append(0, np.cumsum(np.bincount(row, minlength=shape[0])))

    def __call__(self, left: Floats, right: Floats) -> Floats:
        return np.asarray((self._matrix(left).T @ self._matrix(right)).toarray())

    def _matrix(self, figures: Floats) -> Any:
        return csr_array((figures, self._column, self._starts), self._shape)


def root_mean(squares: Floats, counts: Ints) -> pl.Series:
    """Null where there is nothing to average."""
    means = np.maximum(squares, 0) / np.where(counts > 0, counts, np.nan)
    return pl.Series(np.sqrt(means), nan_to_null=True)


def by_rating(answers: Pairs, every: Floats) -> pl.DataFrame:
    """For each answer that was asked again, "unknown" last: how often the next one differed.

    `every` rating, repeated or not, shows how fine the scale is.
    """
    earlier, later = answers.successive()
    change = later - earlier
    if pl.Series(every[:_TELLING_ROWS]).drop_nans().n_unique() > _MOST_LEVELS:
        earlier, later = (_banded(values, answers.ratings.scale) for values in (earlier, later))
    frame = pl.DataFrame({"rating": earlier, "next": later, "change": change}, nan_to_null=True)
    rating, is_changed = pl.col("rating"), pl.col("rating").ne_missing(pl.col("next"))
    table = frame.group_by("rating").agg(
        asked_again=pl.len().cast(pl.Int64),
        changed=is_changed.sum().cast(pl.Int64),
        to_unknown=(is_changed & pl.col("next").is_null()).sum().cast(pl.Int64),
        inconsistency=is_changed.mean(),
        rmse=pl.col("change").pow(2).mean().sqrt(),
    )
    answer = rating.cast(pl.String).str.strip_suffix(".0").fill_null("unknown").alias("answer")
    return table.sort("rating", nulls_last=True).select(answer, pl.all())


def _banded(values: Floats, scale: Scale) -> Floats:
    """Nobody hits the same spot of a slider twice, so a fine scale is rounded to its tenths."""
    band = scale.span / _BANDS
    return np.round(scale.low + np.round((values - scale.low) / band) * band, 10) + 0.0
