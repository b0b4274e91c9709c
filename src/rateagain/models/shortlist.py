"""The best items for each person: affinity times the probability of a like.

That probability is at most 1, so an item whose affinity is below the n-th best score so far cannot
make the list. A first guess at the list sets that bar, and only items above it are predicted. The
result is exactly that of scoring every item.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from rateagain.data.arrays import Floats, Ints
from rateagain.data.scale import Scale
from rateagain.kernels.compiling import kernel, step
from rateagain.kernels.lanes import LANES, larger, load, lowest_bit, padded, reaching, spread, store
from rateagain.models.best import offer, sort_best
from rateagain.models.model import Forecast

_LOGISTIC_REACH = float(np.log(9))
"""80% of a logistic distribution lies within this of its mean."""
_ONE, _ANY_OPEN = np.float32(1), np.float32(1e-30)
_LONG_WAY = np.float32(0.4)
"""A bar that would fall below this share first falls halfway, as what that finds will raise it."""
Liking: TypeAlias = tuple[float, float]
"""`Scale.like_boundary`, and the least margin to reckon with."""
_ROW, _PERSON, _ITEM = range(3)
_VALUE, _MEAN, _MARGIN = range(3)
"""The rows of the two tables that have a column for each candidate."""


class Lists(NamedTuple):
    """A row for each recommendation, person by person, best first."""

    place: Ints
    """The person's position among those asked for."""
    rank: Ints
    item: Ints
    mean: Floats
    margin: Floats
    score: Floats


@step
def _shortfall(mean: float, margin: float, boundary: float, least_margin: float) -> np.float32:
    """The log of the odds against a like."""
    return np.float32(min((boundary - mean) * _LOGISTIC_REACH / max(margin, least_margin), 30))


@step
def _chance(shortfall: np.float32) -> np.float32:
    return np.float32(_ONE / (_ONE + np.exp(shortfall)))


@kernel
def _fill_probabilities(mean: Floats, margin: Floats, liking: Liking, out: Floats) -> None:
    for pair in range(len(out)):
        out[pair] = _chance(_shortfall(mean[pair], margin[pair], *liking))


@kernel
def _begin(affinity: Floats, maxima: Floats, reached: Floats, scores: Floats, best: Ints) -> None:
    """Deal each row's cells round into groups, and keep the largest of each."""
    items, groups = affinity.shape[1], maxima.shape[1]
    for row in range(len(affinity)):
        for group in range(0, groups, LANES):
            largest = spread(_ANY_OPEN)
            for left in range(group, items, groups):
                largest = larger(largest, load(affinity, row * items + left))
            store(maxima, row * groups + group, largest)
        reached[row] = np.inf
        for place in range(best.shape[1]):
            scores[row, place], best[row, place] = 0, -1


@kernel
def _lower_bars(
    affinity: Floats,
    who: Ints,
    bars: Floats,
    column: int,
    is_cautious: bool,
    reached: Floats,
    found: int,
    numbers: Ints,
    figures: Floats,
) -> int:
    """Add the candidates that lie between each row's new bar and the one that it had reached."""
    for row in range(len(affinity)):
        cells, low, high = affinity[row], max(bars[row, column], _ANY_OPEN), reached[row]
        if is_cautious and low < _LONG_WAY * high:
            low = np.sqrt(low) * np.sqrt(high)
        for left in range(0, len(cells) if low < high else 0, LANES):
            hits = reaching(load(cells, left), low) & ~reaching(load(cells, left), high)
            while hits:
                item = left + lowest_bit(hits)
                numbers[_ROW, found], numbers[_PERSON, found] = row, who[row]
                numbers[_ITEM, found], figures[_VALUE, found] = item, cells[item]
                found += 1
                hits &= hits - 1
        reached[row] = min(low, high)
    return found


@kernel
def _offer_all(
    first: int,
    mean: Floats,
    margin: Floats,
    liking: Liking,
    numbers: Ints,
    figures: Floats,
    scores: Floats,
    best: Ints,
) -> None:
    for new in range(len(mean)):
        candidate = first + new
        row, value = numbers[_ROW, candidate], figures[_VALUE, candidate]
        shortfall = _shortfall(mean[new], margin[new], *liking)
        # Just under the exponential, and quicker.
        least_odds = max(0.999 + float(shortfall) / 8, 0.0) ** 8
        if value > scores[row, 0] * (1 + least_odds):
            score: Any = np.float32(value) * _chance(shortfall)
            if score > scores[row, 0]:
                figures[_MEAN, candidate], figures[_MARGIN, candidate] = mean[new], margin[new]
                offer(scores[row], best[row], score, candidate)


@kernel
def _list_best(
    scores: Floats, best: Ints, numbers: Ints, figures: Floats, ints: Ints, floats: Floats
) -> int:
    """The columns of `Lists`, and their length."""
    count = 0
    for row in range(len(best)):
        sort_best(scores[row], best[row])
        for place, candidate in enumerate(best[row]):
            if candidate >= 0:
                ints[0, count], ints[1, count] = row, place + 1
                ints[2, count], floats[2, count] = numbers[_ITEM, candidate], scores[row, place]
                floats[0, count] = figures[_MEAN, candidate]
                floats[1, count] = figures[_MARGIN, candidate]
                count += 1
    return count


def liking_on(scale: Scale) -> Liking:
    return float(scale.like_boundary), 1e-6 * (scale.span or 1)


def like_probability(forecast: Forecast, scale: Scale) -> Floats:
    """The chance of a rating of `scale.liked` or more."""
    probabilities = np.empty(len(forecast.mean), np.float32)
    _fill_probabilities(*forecast, liking_on(scale), probabilities)
    return probabilities


def shortlisted(
    affinity: Floats, who: Ints, n: int, predict: Callable[[Ints, Ints], Forecast], liking: Liking
) -> Lists:
    """`affinity` has a row for each of `who`."""
    people, n = len(who), min(n, affinity.shape[1])
    guesses = n + n // 2 + 2
    maxima = np.empty((people, padded(2 * guesses)), np.float32)
    scores, best = np.empty((people, n), np.float32), np.empty((people, n), np.int32)
    reached = np.empty(people, np.float32)
    _begin(affinity, maxima, reached, scores, best)
    maxima.sort()

    # Pages of these that are never written cost nothing.
    tables = np.empty((3, affinity.size), np.int32), np.empty((3, affinity.size))
    first = 0
    for bars in (maxima, -guesses, False), (scores, 0, True), (scores, 0, False):
        end = _lower_bars(affinity, who, *bars, reached, first, *tables)
        if end > first:
            pairs = tables[0][_PERSON, first:end], tables[0][_ITEM, first:end]
            forecast = predict(*pairs)
            _offer_all(first, *forecast, liking, *tables, scores, best)
        first = end
    ints, floats = np.empty((3, best.size), np.int32), np.empty((3, best.size))
    some = slice(_list_best(scores, best, *tables, ints, floats))
    return Lists(
        *(ints[0, some], ints[1, some], ints[2, some]),
        *(floats[0, some], floats[1, some], floats[2, some]),
    )
