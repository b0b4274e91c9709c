"""The strategy `value` for many users at once."""

import heapq

import numpy as np

from rateagain.asking.chosen import NEW, Chosen
from rateagain.asking.manners import Manners
from rateagain.asking.value import Person
from rateagain.data.arrays import Floats, Ints, Mask
from rateagain.kernels.threads import one_blas_thread
from rateagain.models.ordering import starts_of
from rateagain.models.ranking import Audience
from rateagain.noise.pairs import Pairs
from rateagain.progress import tracked
from rateagain.recommender.engine import Engine


def choose_by_value(
    engine: Engine,
    audience: Audience,
    answers: Pairs,
    users: Ints,
    is_open: Mask,
    open_rows: Ints,
    change: Floats,
    manners: Manners,
    count: int,
    total: int,
) -> Chosen:
    """Up to `count` for each of `users`, leaving out what could not be among the best `total`.

    `open_rows` of the answers may be asked again, and have the expected squared `change`.
    """
    valuer, ratings, histories = engine.valuer, answers.ratings, audience.people.histories
    noisiness = valuer.model.noisiness(audience.people.profiles)
    pair_starts = starts_of(answers.user, len(ratings.users))
    row_starts = starts_of(ratings.user[open_rows], len(ratings.users))
    is_rated, change = ratings.rated[answers.latest], change / valuer.model.deviation**2
    best_values: list[float] = []
    found: list[tuple[int, int, int, float, float]] = []
    with one_blas_thread:
        for user in tracked(users.tolist(), "Choosing"):
            own, pairs = histories.entries(user), slice(*pair_starts[user : user + 2])
            rated, theirs = histories.item[own], slice(*row_starts[user : user + 2])
            # A rule for repeats, or the other kind's model, may hold some that this one does not.
            is_held = np.isin(ratings.item[open_rows[theirs]], rated, kind="table")
            rows = open_rows[theirs][is_held]
            person = Person(
                *(rated, histories.trials[own], float(noisiness[user])),
                *(answers.item[pairs], is_rated[pairs]),
                *(np.searchsorted(rated, ratings.item[rows]), change[theirs][is_held]),
            )
            asked = int(answers.starts[pairs.stop] - answers.starts[pairs.start])
            room = manners.room(pairs.stop - pairs.start, asked, count)
            value = np.inf
            for pick in valuer.picks(person, is_open, count, room):
                value = min(value, pick.value)
                if len(best_values) >= total and value <= best_values[0]:
                    break
                found.append(
                    (
                        user,
                        pick.item,
                        NEW if pick.again < 0 else rows[pick.again],
                        value,
                        pick.chance,
                    )
                )
                # A re-rating may yet be cut by its cap, so only a new concept raises the bar.
                if pick.again < 0 or manners.rerate_share == 1:
                    is_full = len(best_values) >= total
                    (heapq.heapreplace if is_full else heapq.heappush)(best_values, value)
    *numbers, values, chances = np.array(found, np.float64).reshape(-1, 5).T
    person_of, item, row = np.array(numbers, np.int64)
    return Chosen.of(person_of, item, row, values, chances)
