"""Limits on asking people the same thing again."""

import math
import time
from dataclasses import dataclass
from numbers import Real
from typing import Self

import numpy as np

from rateagain.arguments import share, whole_number
from rateagain.asking.chosen import NEW, Chosen
from rateagain.data.arrays import Ints
from rateagain.data.ratings import Ratings
from rateagain.errors import InputError
from rateagain.models.ordering import starts_of
from rateagain.noise.pairs import Pairs

_DAY = 86_400


@dataclass(frozen=True)
class Manners:
    gap_days: float = 0
    """No re-rating sooner than this after the pair's latest answer."""
    rerate_share: float = 1
    """The most of a person's answers, and of one sheet, that may be re-ratings."""
    most_trials: int = 2**31
    random_share: float = 0
    """Of the re-ratings, those drawn at random, from which noise can be measured fairly."""

    @classmethod
    def of(cls, has_times: bool, **given: float | None) -> Self:
        """Ratings with times come from people who are still there to be annoyed."""
        usual = {"gap_days": 1, "rerate_share": 0.1, "most_trials": 3, "random_share": 0.2}
        chosen = (usual if has_times else {}) | {k: v for k, v in given.items() if v is not None}
        return cls(**chosen)  # type: ignore[arg-type]

    def __post_init__(self) -> None:
        if not (isinstance(self.gap_days, Real) and 0 <= self.gap_days < math.inf):
            raise InputError(f"gap_days is {self.gap_days!r}. Give a number of at least 0.")
        whole_number("most_trials", self.most_trials, least=1)
        share("rerate_share", self.rerate_share)
        share("random_share", self.random_share)

    def too_recent_from(self) -> float:
        """What was answered after this time may not be asked again yet."""
        return time.time() - self.gap_days * _DAY

    def open_rows(self, answers: Pairs) -> Ints:
        """The latest row of each pair that may be asked again, by user."""
        ratings, latest = answers.ratings, answers.latest
        # Someone who last said "I don't know this" would only say so again.
        is_open = ratings.rated[latest] & (answers.counts < self.most_trials)
        if ratings.time is not None and self.gap_days and len(latest):
            last_time = np.fmax.reduceat(ratings.time[answers.rows], answers.starts[:-1])
            is_open &= ~(last_time > self.too_recent_from())
        return latest[is_open]

    def room(self, pairs: int, answers: int, count: int) -> int:
        """How many of `count` questions may be re-ratings, for someone with that many so far."""
        if self.rerate_share == 1:
            return count
        overall = math.floor(self.rerate_share * (answers + count) + 1e-9) - (answers - pairs)
        return max(min(overall, math.ceil(self.rerate_share * count)), 0)

    def with_random_draws(
        self, chosen: Chosen, ratings: Ratings, open_rows: Ints, per_user: int | None, seed: int
    ) -> Chosen:
        """Swap a share of the re-ratings for random ones.

        These are the same user's, or with a `per_user` limit anyone's who has room under it.
        """
        again = np.flatnonzero(chosen.row != NEW)
        if not (self.random_share and len(again)):
            return chosen
        # The count of answers is in the seed so that one question at a time is not always alike.
        random = np.random.default_rng([seed, len(ratings)])
        count = int(self.random_share * len(again) + random.random())
        chosen = chosen.take(np.arange(len(chosen.row)))
        place_of = dict(zip(chosen.row[again].tolist(), again.tolist(), strict=True))
        load = np.bincount(chosen.user, minlength=len(ratings.users))
        starts = starts_of(ratings.user[open_rows], len(ratings.users))
        # A draw can fall on someone with no room, so spare places stand ready.
        for place in random.permutation(again):
            if not count:
                break
            user = chosen.user[place]
            among = starts[user : user + 2] if per_user is None else (0, len(open_rows))
            row = int(open_rows[random.integers(*among)])
            if row not in place_of:
                has_room = per_user is None or load[ratings.user[row]] < per_user
                if chosen.at_random[place] or not (has_room or ratings.user[row] == user):
                    continue
                del place_of[int(chosen.row[place])]
                place_of[row] = place
                load[user] -= 1
                load[ratings.user[row]] += 1
                chosen.user[place], chosen.item[place] = ratings.user[row], ratings.item[row]
                chosen.row[place] = row
            count -= not chosen.at_random[place_of[row]]
            chosen.at_random[place_of[row]] = True
        return chosen
