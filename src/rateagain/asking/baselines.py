"""Asking everyone about the same new concepts, or about any."""

from weakref import WeakKeyDictionary

import numpy as np

from rateagain.asking.chosen import NEW, Chosen
from rateagain.data.arrays import Floats, Ints, Mask, sums_by
from rateagain.data.ratings import Ratings
from rateagain.models.ordering import starts_of
from rateagain.noise.pairs import Pairs

BASELINES = ("random", "popular", "entropy0")

_LEVELS = 10
_UNRATED_WEIGHT = 0.5
_orders: WeakKeyDictionary[Ratings, dict[str, Ints]] = WeakKeyDictionary()


def choose_plainly(
    strategy: str, known: Ratings, answers: Pairs, users: Ints, is_open: Mask, count: int, seed: int
) -> Chosen:
    """`count` for each of `users`. Values fall with the turn, so a budget is spread evenly."""
    random = np.random.default_rng(seed)
    order: Ints = np.flatnonzero(is_open)
    if strategy != "random":
        orders = _orders.setdefault(known, {})
        if strategy not in orders:
            orders[strategy] = np.argsort(-_merit(strategy, known), kind="stable")
        order = orders[strategy][is_open[orders[strategy]]]
    starts, parts = starts_of(answers.user, len(answers.ratings.users)), []
    for user in users:
        answered = answers.item[starts[user] : starts[user + 1]]
        enough = min(count + len(answered), len(order))
        some = (
            random.choice(order, enough, replace=False) if strategy == "random" else order[:enough]
        )
        items = some[~np.isin(some, answered)][:count]
        turns = np.arange(len(items)) + random.random()
        parts.append(Chosen.of(np.full_like(items, user), items, np.full_like(items, NEW), -turns))
    return Chosen.joined(parts)


def _merit(strategy: str, known: Ratings) -> Floats:
    """`entropy0` counts not rating as one more level, at half weight."""
    answers = Pairs.of(known)
    counts = np.bincount(answers.item, minlength=len(known.items))
    if strategy == "popular":
        return counts.astype(np.float64)
    level = np.round((answers.means - known.scale.low) / (known.scale.span or 1) * (_LEVELS - 1))
    cells = np.bincount(answers.item.astype(np.int64) * _LEVELS + level.astype(np.int64))
    users = max(len(known.users), 1)

    def bits(count: Ints) -> Floats:
        return np.asarray(-count / users * np.log2(np.maximum(count, 1) / users))

    rated = sums_by(np.arange(len(cells)) // _LEVELS, bits(cells), len(counts))
    return rated + _UNRATED_WEIGHT * bits(users - counts)
