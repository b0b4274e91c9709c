"""What user kNN and item kNN share. They are one method, with rows and columns swapped."""

from dataclasses import dataclass, fields

import numpy as np

from rateagain.data.arrays import Floats, Ints
from rateagain.models.baselines import BIAS, Baselines
from rateagain.models.histories import Histories
from rateagain.models.knn.pearson import Pearson
from rateagain.models.knn.search import Poll, fill_fresh_lifts, fill_mediated_lifts
from rateagain.models.knn.settings import KnnSettings
from rateagain.models.knn.vote import Ballot
from rateagain.models.model import Forecast
from rateagain.models.sparse import Runs, Sparse


@dataclass(frozen=True, eq=False)
class Method:
    settings: KnnSettings
    baselines: Baselines
    mediated: bool = False
    """Whether person p has two rows: 2p for their items, and 2p + 1 for their topics."""

    def __post_init__(self) -> None:
        for field in fields(self.settings):
            if not getattr(self.settings, field.name) >= field.metadata.get("least", 0):
                raise ValueError(f"The setting {field.name} is out of range")

    @property
    def rows_each(self) -> int:
        return 1 + self.mediated

    def rows_of(self, people: Ints) -> Ints:
        """All the rows of each of `people`. Those of a negative number are negative."""
        return np.add.outer(self.rows_each * people, np.arange(self.rows_each)).ravel()

    def ballot(self, columns: Sparse, asked: Ints) -> Ballot:
        settings = self.settings
        longest = int((columns.starts[asked + 1] - columns.starts[asked]).max(initial=0))
        damping = settings.damping if settings.baselines else 0.0
        return Ballot.among(longest, settings.k, settings.min_k, damping)

    def residuals(
        self, histories: Histories, own: Floats, other: Floats, rows: Ints | None = None
    ) -> Sparse:
        """Ratings less their baselines, from the summaries of both sides; of `rows`, or of all."""
        ratings = Sparse.of_ratings(histories)
        if rows is not None:
            ratings, own = ratings.take(rows), own[rows]
        values = ratings.values - np.float32(self.baselines.mean)
        values /= np.float32(self.baselines.deviation)
        values -= np.repeat(own[:, BIAS].astype(np.float32), np.diff(ratings.starts))
        values -= other[:, BIAS].take(ratings.members)
        return ratings._replace(values=values)

    def poll(
        self,
        rows: Sparse,
        selves: Ints,
        columns: Sparse,
        inverse_lengths: Floats,
        runs: Runs,
        asked: Ints,
    ) -> Poll:
        """Votes, with the similarities of `rows` to the voters worked out on the spot."""
        answers = np.empty(len(asked)), np.empty(len(asked), np.int32)
        poll = Poll(runs.starts, asked, np.zeros_like(inverse_lengths), *answers)
        pearson = Pearson.among(inverse_lengths, self.settings, signed=self.mediated)
        fill = fill_mediated_lifts if self.mediated else fill_fresh_lifts
        fill(pearson, self.ballot(columns, asked), rows, selves, columns, poll)
        return poll

    def forecast(self, users: Floats, item: Ints, lifts: Floats) -> Forecast:
        return self.baselines.forecast(users, item, self.scores(users, item, lifts))

    def scores(self, users: Floats, item: Ints, lifts: Floats) -> Floats:
        return np.asarray(users[:, BIAS] + self.baselines.items[item, BIAS] + lifts)
