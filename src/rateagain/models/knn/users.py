"""User kNN."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Self

import numpy as np

from rateagain.data.arrays import Floats, Ints, Mask
from rateagain.models.histories import Histories
from rateagain.models.knn.fitting import fit_method
from rateagain.models.knn.method import Method
from rateagain.models.knn.settings import UserKnnSettings
from rateagain.models.model import Forecast, Model, People
from rateagain.models.sparse import Runs, Sparse
from rateagain.models.training import Training

_SUMMARY = 3
"""The columns with which the baseline sums up a row."""


@dataclass(frozen=True, eq=False)
class UserKnn(Model):
    """Those of an item's raters who are most like you say how far from its baseline you will be.

        r(u, i) = b(u, i) + sum s(u, v) * (r(v, i) - b(v, i)) / (sum s(u, v) + damping)

    over the k raters v of i with the highest positive similarity s. No similarity is stored.

    When mediated (as Rutledge et al. propose), each kind has its own mean and user biases, and

        s(u, v) = (s over items + s over topics) / 2
    """

    name = "user-knn"
    Settings = UserKnnSettings
    mixes = ("same", "both", "mediated")

    method: Method
    is_topic: Annotated[Mask, "bool: items"]
    summaries: Annotated[Floats, "float32: raters 3"]
    starts: Annotated[Ints, "int64: items+1"]
    raters: Annotated[Ints, "int32: votes < raters"]
    residuals: Annotated[Floats, "float32: votes"]

    def __post_init__(self) -> None:
        self._columns.check()
        if len(self.summaries) % self.method.rows_each:
            raise ValueError("A person lacks the row for one kind")

    @classmethod
    def fit(cls, training: Training, settings: UserKnnSettings, seed: int) -> Self:
        is_topic = training.concepts.is_topic
        if settings.mediated:
            training = replace(training, by_user=_by_kind(training.by_user, is_topic))
        method = fit_method(training, settings, seed, of_users=True, mediated=settings.mediated)
        summaries = method.baselines.profile(training.by_user)
        columns = method.residuals(training.by_item, method.baselines.items, summaries)
        return cls(method, is_topic, summaries, *columns)

    @property
    def profile_width(self) -> int:
        return _SUMMARY * self.method.rows_each + 1

    def profile(self, histories: Histories) -> Floats:
        """The summaries of the person's rows, and then their number among the users, or -1."""
        rows = _by_kind(histories, self.is_topic) if self.method.mediated else histories
        summaries = self.method.baselines.profile(rows).reshape(-1, self.profile_width - 1)
        return np.column_stack([summaries, np.full(len(histories), -1.0)])

    def profile_users(self, training: Training) -> Floats:
        summaries = self.summaries.reshape(-1, self.profile_width - 1)
        return np.column_stack([summaries, np.arange(len(summaries), dtype=np.float64)])

    def predict(self, people: People, person: Ints, item: Ints) -> Forecast:
        return self.predict_and_count(people, person, item)[0]

    def predict_and_count(self, people: People, person: Ints, item: Ints) -> tuple[Forecast, Ints]:
        """The forecasts, and for each the number of raters with a positive similarity."""
        method, runs, items = self.method, Runs.of(person), self.method.baselines.items
        profiles, users = people.profiles[runs.rows], people.profiles[person]
        if method.mediated:
            histories = _by_kind(people.histories, self.is_topic, runs.rows)
            rows = method.residuals(histories, profiles[:, :-1].reshape(-1, _SUMMARY), items)
            users = np.where(self.is_topic[item, None], users[:, _SUMMARY:-1], users[:, :_SUMMARY])
        else:
            rows = method.residuals(*people, items, runs.rows)
        selves = method.rows_of(profiles[:, -1].astype(np.int64))
        poll = method.poll(rows, selves, self._columns, self._inverse_lengths, runs, item)
        return method.forecast(users, item, poll.lifts), poll.neighbours

    def keeping_users(self, is_kept: Mask) -> Self:
        is_kept = np.repeat(is_kept, self.method.rows_each)
        stays, numbers = is_kept[self.raters], np.cumsum(is_kept, dtype=np.int32) - 1
        return replace(
            self,
            summaries=self.summaries[is_kept],
            starts=np.append(0, np.cumsum(stays))[self.starts],
            raters=numbers[self.raters[stays]],
            residuals=self.residuals[stays],
        )

    @cached_property
    def _inverse_lengths(self) -> Floats:
        return self._columns.inverse_lengths(len(self.summaries))

    @property
    def _columns(self) -> Sparse:
        return Sparse(self.starts, self.raters, self.residuals)


def _by_kind(histories: Histories, is_topic: Mask, people: Ints | None = None) -> Histories:
    """Two rows for each of `people`, or for everyone: their items, and then their topics."""
    ratings = Sparse.of_ratings(histories)
    if people is not None:
        ratings = ratings.take(people)
    row, rows = 2 * ratings.owners + is_topic[ratings.members], 2 * (len(ratings.starts) - 1)
    return Histories.gather(row, ratings.members, ratings.values, None, rows, histories.item_count)
