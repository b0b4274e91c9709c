"""Table 1 and Figure 1 of Amatriain et al. (2009): agreement by trial, and by rating."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import polars as pl

from rateagain.data.arrays import Floats, Ints, sums_by
from rateagain.data.blocks import blocks
from rateagain.data.ratings import Ratings
from rateagain.data.scale import Scale
from rateagain.data.vocabulary import frame_of
from rateagain.noise.pairs import Pairs

MOST_TRIALS = 500
"""The table grows with the square of this."""

_MOST_LEVELS, _BANDS = 21, 10
_TELLING_ROWS = 5_000_000


def trial_sizes(ratings: Ratings) -> tuple[Ints, Ints]:
    """The trials that hold a rating, in order, and how many each holds."""
    sizes: Counter[int] = Counter()
    for some in map(ratings.take, blocks(len(ratings))):
        sizes.update(dict(pl.Series(some.trial[some.rated]).value_counts().rows()))
    trials = sorted(sizes)
    return np.array(trials, np.int32), np.array([sizes[trial] for trial in trials], np.int64)


def trial_sums(pairs: Pairs, numbers: Ints) -> Floats:
    """What `between_trials` needs to know of some users. It adds up over users.

    For `rmse_either` a missing rating is the user's mean in that trial or, if they sat the trial
    out, in all. The sums for two trials are split between [first, second] and [second, first].
    """
    ratings, width = pairs.ratings, len(numbers)
    pair, user, users = pairs.owner, np.repeat(pairs.user, pairs.counts), len(ratings.users)
    user_means = sums_by(user, pairs.values, users) / np.bincount(user, minlength=users).clip(1)
    trial, value = ratings.trial[pairs.rows], pairs.values - user_means[user]
    column = np.searchsorted(numbers, trial)
    if not (counts := numbers.take(column, mode="clip") == trial).all():
        user, pair, column, value = user[counts], pair[counts], column[counts], value[counts]

    visits, visit = _numbered(user.astype(np.int64) * width + column)
    answers, total = np.bincount(visit), sums_by(visit, value)
    mean = total / answers
    both, in_both, in_one = sums = np.zeros((3, width * width))
    # A trial's ratings against the other's stand-ins: for all its pairs, less the shared ones.
    in_one += np.repeat(sums_by(column, value**2, width), width)
    for a, b, cell in _twos(*np.divmod(visits, width), width):
        against_b = (answers[a] * mean[b] - 2 * total[a]) * mean[b]
        np.add.at(in_one, cell, against_b + (answers[b] * mean[a] - 2 * total[b]) * mean[a])
    stand_in = mean[visit]
    for a, b, cell in _twos(pair, column, width):
        first, second = value[a], value[b]
        np.add.at(both, cell, 1.0)
        np.add.at(in_both, cell, (first - second) ** 2)
        np.subtract.at(in_one, cell, (first - stand_in[b]) ** 2 + (second - stand_in[a]) ** 2)
    return sums.reshape(3, width, width)


def _numbered(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct keys, in order, and where each of `keys` is among them."""
    lowest = keys.min(initial=np.iinfo(keys.dtype).max)
    if keys.max(initial=0) - lowest > len(keys):
        return np.unique(keys, return_inverse=True)
    is_used = np.bincount(keys := keys - lowest) > 0
    return np.flatnonzero(is_used) + lowest, (np.cumsum(is_used) - 1)[keys]


def _twos(row: Ints, column: Ints, width: int) -> Iterator[tuple[Ints, Ints, Ints]]:
    """Every two entries of one row, and the cell of their columns. The entries come sorted."""
    has_next = np.append(row[1:] == row[:-1], False)
    first = second = np.flatnonzero(has_next)
    while len(first):
        second = second + 1
        yield first, second, column[first] * width + column[second]
        goes_on = has_next[second]
        first, second = first[goes_on], second[goes_on]


def between_trials(numbers: Ints, sizes: Ints, sums: Floats) -> pl.DataFrame:
    """A row for every two of these trials."""
    both, in_both, in_one = sums
    at = first, second = np.triu_indices(len(numbers), 1)
    shared = both[at].astype(np.int64)
    either = sizes[first] + sizes[second] - shared
    unshared = np.where(either > shared, (in_one + in_one.T)[at], 0)
    return frame_of(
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


def root_mean(squares: Floats, counts: Ints) -> pl.Series:
    """Null where there is nothing to average."""
    means = np.maximum(squares, 0) / np.where(counts > 0, counts, np.nan)
    return with_nulls(np.sqrt(means))


def with_nulls(values: Floats) -> pl.Series:
    return pl.Series(values, nan_to_null=bool(np.isnan(values).any()))


def by_rating(answers: Pairs, every: Floats) -> pl.DataFrame:
    """For each answer that was asked again, "unknown" last: how often the next one differed.

    `every` rating, repeated or not, shows how fine the scale is.
    """
    earlier, later = answers.successive()
    change = later - earlier
    if _is_fine(every[:_TELLING_ROWS]):
        earlier, later = (_banded(values, answers.ratings.scale) for values in (earlier, later))
    ratings = np.sort(pl.Series(earlier).value_counts().to_series().to_numpy())  # NaN is last.
    level, count = np.searchsorted(ratings, earlier), len(ratings)
    is_unknown, turns_unknown = np.isnan(earlier), np.isnan(later)
    is_changed = (earlier != later) & ~(is_unknown & turns_unknown)
    is_rated = ~(is_unknown | turns_unknown)
    asked, changed, to_unknown, rated = (
        np.bincount(level, rows, count).astype(np.int64)
        for rows in (None, is_changed, is_changed & turns_unknown, is_rated)
    )
    texts = pl.Series(ratings).cast(pl.String).to_list()
    names = ["unknown" if text == "NaN" else text.removesuffix(".0") for text in texts]
    return frame_of(
        {
            "answer": pl.Series(names, dtype=pl.String),
            "rating": with_nulls(ratings),
            "asked_again": asked,
            "changed": changed,
            "to_unknown": to_unknown,
            "inconsistency": changed / asked,
            "rmse": root_mean(sums_by(level, np.where(is_rated, change, 0) ** 2, count), rated),
        }
    )


def _is_fine(values: Floats) -> bool:
    return len(pl.Series(values).value_counts()) - bool(np.isnan(values).any()) > _MOST_LEVELS


def _banded(values: Floats, scale: Scale) -> Floats:
    """Nobody hits the same spot of a slider twice, so a fine scale is rounded to its tenths."""
    band = scale.span / _BANDS
    return np.round(scale.low + np.round((values - scale.low) / band) * band, 10) + 0.0
