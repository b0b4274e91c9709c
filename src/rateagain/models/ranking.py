"""The best items for each person: affinity times the probability of a like.

That probability is at most 1, so an item whose affinity is below the n-th best score so far cannot
make the list. A first guess at the list sets that bar, and only items above it are predicted. The
result is exactly that of scoring every item.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rateagain.data.arrays import Floats, Ints
from rateagain.data.scale import Scale
from rateagain.kernels.compiling import kernel
from rateagain.kernels.lanes import LANES, larger, load, lowest_bit, padded, reaching, spread, store
from rateagain.models.affinity import Affinity
from rateagain.models.best import offer, sort_best
from rateagain.models.diversity import pool_size, varied
from rateagain.models.histories import Histories
from rateagain.models.model import Forecast, Model, People

_LOGISTIC_REACH = float(np.log(9))
"""80% of a logistic distribution lies within this of its mean."""
_ANY_OPEN = np.float32(1e-30)


class Audience(NamedTuple):
    people: People
    seen: Histories
    """All that they rated, which can be more than the model was given."""


class Request(NamedTuple):
    n: int
    ceiling: Floats
    """From `Affinity.ceiling`."""
    diversity: float = 0.0


class Lists(NamedTuple):
    """A row for each recommendation, person by person, best first."""

    place: Ints
    """The person's position among those asked for."""
    rank: Ints
    item: Ints
    mean: Floats
    margin: Floats
    score: Floats


@kernel
def _fill_maxima(affinity: Floats, maxima: Floats) -> None:
    """Deal each row's cells round into groups, and keep the largest of each."""
    items, groups = affinity.shape[1], maxima.shape[1]
    for row in range(len(affinity)):
        for group in range(0, groups, LANES):
            largest = spread(_ANY_OPEN)
            for left in range(group, items, groups):
                largest = larger(largest, load(affinity, row * items + left))
            store(maxima, row * groups + group, largest)


@kernel
def _fill_between(
    affinity: Floats, lows: Floats, highs: Floats, rows: Ints, items: Ints, values: Floats
) -> int:
    found = 0
    for row in range(len(affinity)):
        cells, low, high = affinity[row], lows[row], highs[row]
        for left in range(0, len(cells) if low < high else 0, LANES):
            hits = reaching(load(cells, left), low) & ~reaching(load(cells, left), high)
            while hits:
                item = left + lowest_bit(hits)
                rows[found], items[found], values[found] = row, item, cells[item]
                found += 1
                hits &= hits - 1
    return found


@kernel
def _offer_all(rows: Ints, scores: Floats, first: int, best_scores: Floats, best: Ints) -> None:
    for candidate in range(len(rows)):
        row = rows[candidate]
        if scores[candidate] > best_scores[row, 0]:
            offer(best_scores[row], best[row], scores[candidate], first + candidate)


@kernel
def _sort_all(best_scores: Floats, best: Ints) -> None:
    for row in range(len(best)):
        sort_best(best_scores[row], best[row])


def like_probability(forecast: Forecast, scale: Scale) -> Floats:
    """The chance of a rating of `scale.liked` or more."""
    margin = np.maximum(forecast.margin, 1e-6 * (scale.span or 1))
    distance = (scale.like_boundary - forecast.mean) / margin * _LOGISTIC_REACH
    return np.asarray(1 / (1 + np.exp(np.minimum(distance, 30))), np.float32)


@dataclass(frozen=True, eq=False)
class Ranker:
    model: Model
    affinity: Affinity
    scale: Scale

    def likeness(self, item: int) -> Floats:
        """The mean of what the raters, the ratings and the topics say, of those that can."""
        views = [self.affinity.likeness(item), self.model.likeness(item)]
        if len(self.affinity.themes.topics):
            views.append(self.affinity.themes.cosines(item))
        return np.asarray(sum(known := [view for view in views if view is not None]) / len(known))

    def best(self, audience: Audience, who: Ints, request: Request) -> Lists:
        """A list for each of `who`."""
        if not request.diversity:
            return self._highest(audience, who, request.n, request.ceiling)
        pool = self._highest(audience, who, pool_size(request.n), request.ceiling)
        starts = np.searchsorted(pool.place, np.arange(len(who) + 1))
        picks, ranks = [starts[:0]], [starts[:0]]
        for own in map(slice, starts, starts[1:]):
            places = varied(
                self.affinity, pool.item[own], pool.score[own], request.n, request.diversity
            )
            picks.append(own.start + places)
            ranks.append(np.arange(1, len(places) + 1))
        chosen = np.concatenate(picks)
        return Lists._make(column[chosen] for column in pool)._replace(rank=np.concatenate(ranks))

    def _highest(self, audience: Audience, who: Ints, n: int, ceiling: Floats) -> Lists:
        affinity = self.affinity.of_people(audience.seen, who, ceiling)
        n = min(n, affinity.shape[1])

        scores, best = np.zeros((len(who), n), np.float32), np.full((len(who), n), -1, np.int32)
        # Pages of these that are never written cost nothing.
        rows, items = np.empty((2, affinity.size), np.int32)
        values = np.empty(affinity.size, np.float32)

        def consider(lows: Floats, highs: Floats, first: int) -> Forecast:
            count = _fill_between(
                affinity, lows, highs, rows[first:], items[first:], values[first:]
            )
            new = slice(first, first + count)
            forecast = self.model.predict(audience.people, who[rows[new]], items[new])
            _offer_all(
                rows[new], values[new] * like_probability(forecast, self.scale), first, scores, best
            )
            return forecast

        guesses = n + n // 2 + 2
        maxima = np.empty((len(who), padded(2 * guesses)), np.float32)
        _fill_maxima(affinity, maxima)
        first_bar = np.sort(maxima)[:, -guesses].copy()
        likely = consider(first_bar, np.full_like(first_bar, np.inf), 0)
        possible = consider(np.maximum(scores[:, 0], _ANY_OPEN), first_bar, len(likely.mean))
        _sort_all(scores, best)
        row, rank = np.nonzero(best >= 0)
        chosen = best[row, rank]
        mean, margin = (np.concatenate(both)[chosen] for both in zip(likely, possible, strict=True))
        return Lists(row, rank + 1, items[chosen], mean, margin, scores[row, rank])
