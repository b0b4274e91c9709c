"""Which ratings to ask for again, when not all can be (Amatriain et al. 2009, section 4)."""

import numpy as np

from rateagain.arguments import whole_number
from rateagain.asking.chosen import places_in_user
from rateagain.data.arrays import Floats, Ints, Mask, sums_by
from rateagain.data.ratings import Ratings
from rateagain.data.vocabulary import ABSENT
from rateagain.errors import InputError, not_one_of
from rateagain.noise.noisiness import Noisiness
from rateagain.noise.pairs import Pairs

HINDSIGHT = "noisy-users-hindsight"
STRATEGIES = ("random", "extreme", "mild", "noisy-users", HINDSIGHT, "surprise")
NEEDS_HINDSIGHT = (
    f"The strategy {HINDSIGHT!r} looks at answers that are not given yet, so only a study can "
    "use it. Choose 'noisy-users', which learns who is noisy from repeats."
)

PROBES = 3
"""`noisy-users` wants this many repeats from a user before it judges them."""

_EXTREME = 0.8
"""Of the way from the middle to an end. On scales of up to ten steps, only the ends lie beyond."""


def choose(
    ratings: Ratings,
    strategy: str,
    count: int,
    *,
    per_user: int = 0,
    seed: int = 0,
    expected_change: Floats | None = None,
    later: Ratings | None = None,
) -> Ints:
    """At most `count` rows of `ratings`, best first. Each is the latest rated trial of its pair.

    Except under `surprise`, whose model knows how settled a pair is, pairs that were rated
    fewer times come first. A smaller `count` gives the start of the same list.

    Args:
        per_user: The most for one user, or 0 for no limit.
        seed: Breaks ties.
        expected_change: For `surprise`: the expected squared change of each row.
        later: For `noisy-users-hindsight`: the answers to come. Only a study has those.
    """
    if strategy not in STRATEGIES:
        raise not_one_of("strategy", strategy, STRATEGIES)
    count, per_user = whole_number("count", count, 0), whole_number("per_user", per_user, 0)
    pairs = Pairs.of(ratings)
    shuffled = np.random.default_rng(whole_number("seed", seed, 0)).permutation(len(pairs))
    rows, times_rated = pairs.latest[shuffled], pairs.counts[shuffled]
    user, scale = ratings.user[rows], ratings.scale
    lean = 2 * ratings.value[rows] - scale.low - scale.high
    extremity = np.round(np.abs(lean) / (scale.span or 1), 6)

    # Lowest first, by the first key that differs.
    keys: list[Floats | Ints | Mask]
    if strategy == "surprise":
        keys = [-_checked(expected_change, ratings)[rows]]
    elif strategy == "random":
        keys = [times_rated]
    elif strategy in ("extreme", "mild"):
        keys = [times_rated, extremity if strategy == "mild" else -extremity]
    else:
        if strategy == HINDSIGHT:
            noisiness, turn = _with_hindsight(pairs, later), np.zeros_like(user)
        else:
            known = Noisiness.of_users(pairs)
            noisiness, turn = known.shrunk, _probe_turns(user, times_rated, known.repeats)
        keys = [turn, times_rated, -np.where(extremity > _EXTREME, 1, extremity), -noisiness[user]]
    order = np.lexsort(keys[::-1])
    if per_user:
        order = order[places_in_user(user[order]) < per_user]
    return rows[order[:count]]


def _probe_turns(user: Ints, times_rated: Ints, repeats: Ints) -> Ints:
    """Negative for probes, and 0 for the other pairs, which come in random order.

    Probes are drawn at random, since extremes would misstate a user's noise. They go user by user,
    the busiest first, so that a small budget learns enough of a few rather than too little of all.
    """
    fresh = np.flatnonzero(times_rated == 1)
    probes = fresh[places_in_user(user[fresh]) < PROBES - repeats[user[fresh]]]
    busiest_first = np.argsort(-np.bincount(user), kind="stable")
    turn = np.zeros(len(user), np.int64)
    turn[probes] = np.argsort(busiest_first)[user[probes]] - len(busiest_first)
    return turn


def _with_hindsight(pairs: Pairs, later: Ratings | None) -> Floats:
    """Each user's mean squared difference between their ratings and those to come."""
    if later is None:
        raise InputError(NEEDS_HINDSIGHT)
    ratings, users = pairs.ratings, len(pairs.ratings.users)
    user = ratings.users.numbers(later.users.ids)[later.user]
    item = ratings.items.numbers(later.items.ids)[later.item]
    known, key = ratings.pair[pairs.latest], user.astype(np.int64) * len(ratings.items) + item
    counts = later.rated & (user != ABSENT) & (item != ABSENT) & np.isin(key, known)
    earlier = ratings.value[pairs.latest[np.searchsorted(known, key[counts])]]
    squares = sums_by(user[counts], (later.value[counts] - earlier) ** 2, users)
    return np.asarray(squares / np.bincount(user[counts], minlength=users).clip(1))


def _checked(expected_change: Floats | None, ratings: Ratings) -> Floats:
    if expected_change is None or np.shape(expected_change) != (len(ratings),):
        raise InputError(
            "The strategy 'surprise' needs a model's view of each rating. "
            f"Give expected_change, with one figure for each of the {len(ratings):,} rows."
        )
    return np.asarray(expected_change, np.float64)
