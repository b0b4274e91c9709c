"""How noisy each user, or each item, is."""

from typing import NamedTuple, Self

import numpy as np

from rateagain.data.arrays import Floats, Ints, sums_by
from rateagain.noise.pairs import Pairs

_LEAST_GUESSES, _MOST_GUESSES = 2.0, 200.0


class Noisiness(NamedTuple):
    """Each field has a figure for every user, or for every item."""

    pairs: Ints
    repeats: Ints
    """Ratings beyond the first of their pair: the degrees of freedom of `scatter`."""
    scatter: Floats
    shrunk: Floats
    """The standard deviation of a rating about its pair's true value, pulled toward everyone's."""

    @classmethod
    def of_users(cls, pairs: Pairs) -> Self:
        return cls._of(pairs, pairs.user, len(pairs.ratings.users))

    @classmethod
    def of_items(cls, pairs: Pairs) -> Self:
        return cls._of(pairs, pairs.item, len(pairs.ratings.items))

    @classmethod
    def _of(cls, pairs: Pairs, group: Ints, groups: int) -> Self:
        owner, freedom = group[pairs.repeated], pairs.counts[pairs.repeated] - 1
        squares = pairs.scatter[pairs.repeated]
        repeats = sums_by(owner, freedom, groups).astype(np.int64)
        scatter = sums_by(owner, squares, groups)
        usual = scatter.sum() / max(repeats.sum(), 1)
        guesses = _guesses(owner, freedom, squares, repeats, scatter)
        shrunk = np.sqrt((scatter + guesses * usual) / (repeats + guesses))
        return cls(np.bincount(group, minlength=groups), repeats, scatter, shrunk)


def _guesses(owner: Ints, freedom: Ints, squares: Floats, repeats: Ints, scatter: Floats) -> float:
    """How many repeats everyone's noise is worth: Buhlmann-Straub's credibility constant.

    It is small where groups differ by much more than chance, and large where they do not.
    The first three have an entry for each repeated pair, and the others for each group.
    """
    groups, total = np.count_nonzero(repeats), repeats.sum()
    if groups < 2 or len(owner) == groups:
        return _LEAST_GUESSES
    own = scatter / np.maximum(repeats, 1)
    misses = squares / freedom - own[owner]
    within = np.sum(freedom * misses**2) / (len(freedom) - groups)
    excess = np.sum(repeats * (own - scatter.sum() / total) ** 2) - (groups - 1) * within
    between = excess / (total - np.sum(repeats**2) / total)
    if between <= 0:
        return _MOST_GUESSES
    return float(np.clip(within / between, _LEAST_GUESSES, _MOST_GUESSES))
