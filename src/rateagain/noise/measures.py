"""What repeated ratings say about the noise in all of them."""

import math
from collections.abc import Iterable

import numpy as np
import polars as pl

from rateagain.data.arrays import Floats, Ints, sums_by
from rateagain.data.blocks import rows_by_users
from rateagain.data.ratings import Ratings
from rateagain.data.vocabulary import Vocabulary, frame_of
from rateagain.noise.agreement import (
    MOST_TRIALS,
    between_trials,
    by_rating,
    root_mean,
    trial_sizes,
    trial_sums,
    with_nulls,
)
from rateagain.noise.basis import LEAST_REPEATS, basis_of
from rateagain.noise.noisiness import Noisiness
from rateagain.noise.pairs import Pairs
from rateagain.noise.result import Noise
from rateagain.progress import log
from rateagain.words import counted

_RESAMPLES = 2000
_MOST_UNITS = 2000
_DRAWS_A_BATCH = 40_000
"""They stay in the cache."""


def magic_barrier(ratings: Ratings) -> float | None:
    """The lowest RMSE that any model can reach (Said et al. 2012), or None with no repeats.

    sqrt(sum of squared deviations within pairs / sum of (n - 1)), without targeted re-ratings if
    there are enough others. The log says which were used.
    """
    if not len(ratings) or ratings.trial.min() == ratings.trial.max():
        return None
    basis = basis_of(Pairs.of(_repeated(ratings)))
    if basis.note:
        log.warning("%s", basis.note)
    if 0 < basis.pairs.repeats < LEAST_REPEATS:
        log.warning(
            "The barrier rests on only %s, so it is rough. It needs about %s.",
            counted(basis.pairs.repeats, "repeat"),
            LEAST_REPEATS,
        )
    return _barrier(basis.pairs)


def _repeated(ratings: Ratings) -> Ratings:
    """Enough to measure by: of a long log, only the pairs that were answered more than once."""
    is_repeated = np.zeros(len(ratings), np.bool_)
    for rows in rows_by_users(ratings.user, len(ratings.users)):
        if isinstance(rows, slice):
            return ratings
        pairs = Pairs.of(ratings.take(rows), with_unknown=True)
        is_repeated[rows[pairs.rows]] = np.repeat(pairs.counts > 1, pairs.counts)
    return ratings if is_repeated.all() else ratings.take(is_repeated)


def measure(ratings: Ratings, seed: int = 0) -> Noise:
    repeated = _repeated(ratings)
    pairs = Pairs.of(repeated)
    numbers, sizes = trial_sizes(ratings)
    kept = np.sort(np.argsort(-sizes, kind="stable")[: MOST_TRIALS if pairs.repeats else 0])
    parts = [pairs] if repeated is ratings else map(Pairs.of, ratings.by_users())
    of_users, of_items, sums, deviation = _totals(ratings, parts, numbers[kept])
    users = Noisiness.of_users(pairs)
    fair, basis = basis_of(pairs)
    low, high = _interval(users if fair is pairs else Noisiness.of_users(fair), seed)
    earlier, later = fair.successive()
    varies = len(earlier) > 2 and np.ptp(earlier) > 0 and np.ptp(later) > 0
    trials, notes = between_trials(numbers[kept], sizes[kept], sums), ratings.notes
    if len(trials) and (count := len(numbers)) > MOST_TRIALS:
        notes += (f"Only the {MOST_TRIALS} fullest of the {count:,} trials are compared in twos.",)
    answers = pairs if repeated.rated.all() else Pairs.of(repeated, with_unknown=True)
    return Noise(
        pairs=int(of_users.sum()),
        repeated=len(pairs.repeated),
        barrier=_barrier(fair),
        barrier_low=low,
        barrier_high=high,
        reliability=float(np.corrcoef(earlier, later)[0, 1]) if varies else None,
        deviation=deviation,
        trials=trials,
        by_rating=by_rating(answers, ratings.value),
        by_user=_ranked("user", ratings.users, users._replace(pairs=of_users)),
        by_item=_ranked("item", ratings.items, Noisiness.of_items(pairs)._replace(pairs=of_items)),
        notes=notes,
        basis=basis,
        looks_duplicated=ratings.looks_duplicated,
    )


def _totals(
    ratings: Ratings, parts: Iterable[Pairs], numbers: Ints
) -> tuple[Ints, Ints, Floats, float | None]:
    """What takes every pair: how many each user and item has, `trial_sums`, and the deviation."""
    of_users, of_items = (np.zeros(len(ids), np.int64) for ids in (ratings.users, ratings.items))
    sums = np.zeros((3, len(numbers), len(numbers)))
    moments = []
    for pairs in filter(len, parts):
        of_users += np.bincount(pairs.user, minlength=len(of_users))
        of_items += np.bincount(pairs.item, minlength=len(of_items))
        if len(numbers):
            sums += trial_sums(pairs, numbers)
        moments.append((len(pairs.rows), pairs.values.mean(), pairs.values.var()))
    if not moments:
        return of_users, of_items, sums, None
    counts, means, variances = np.array(moments).T
    shares = counts / counts.sum()
    return of_users, of_items, sums, math.sqrt(shares @ (variances + (means - shares @ means) ** 2))


def _barrier(pairs: Pairs) -> float | None:
    return math.sqrt(pairs.scatter.sum() / pairs.repeats) if pairs.repeats else None


def _interval(users: Noisiness, seed: int) -> tuple[float | None, float | None]:
    """95%, from resampling whole users: one person's repeats are not independent."""
    scatter, repeats = users.scatter[users.repeats > 0], users.repeats[users.repeats > 0]
    if len(repeats) < 2:
        return None, None
    random = np.random.default_rng(seed)
    # Random groups of users are as independent as users, and bound the work.
    unit = random.permutation(len(repeats)) % _MOST_UNITS
    # As one complex number, both figures are fetched and added at once.
    units = sums_by(unit, scatter) + 1j * sums_by(unit, repeats)
    batch = max(1, _DRAWS_A_BATCH // len(units))
    sizes = [(min(batch, _RESAMPLES - done), len(units)) for done in range(0, _RESAMPLES, batch)]
    totals = np.concatenate(
        [units.take(random.integers(len(units), size=size)).sum(axis=1) for size in sizes]
    )
    low, high = np.quantile(np.sqrt(totals.real / totals.imag), [0.025, 0.975]).tolist()
    return low, high


def _ranked(name: str, vocabulary: Vocabulary, figures: Noisiness) -> pl.DataFrame:
    shrunk = figures.shrunk if figures.repeats.any() else np.full(len(vocabulary), np.nan)
    rows = np.flatnonzero(figures.pairs)
    rows = rows[np.argsort(-shrunk[rows], kind="stable")]
    return frame_of(
        {
            name: vocabulary.take(rows),
            "pairs": figures.pairs[rows],
            "repeats": figures.repeats[rows],
            "observed": root_mean(figures.scatter[rows], figures.repeats[rows]),
            "noisiness": with_nulls(shrunk[rows]),
        }
    )
