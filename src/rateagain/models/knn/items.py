"""Item kNN."""

from dataclasses import dataclass, fields
from typing import Annotated, Self

import numpy as np

from rateagain.data.arrays import Floats, Ints
from rateagain.kernels.threads import even_slices, in_parallel
from rateagain.models.histories import Histories
from rateagain.models.knn.fitting import fit_method
from rateagain.models.knn.method import Method
from rateagain.models.knn.pearson import Pearson
from rateagain.models.knn.search import fill_neighbours, fill_stored_lifts
from rateagain.models.knn.settings import ItemKnnSettings, KnnSettings
from rateagain.models.model import Forecast, Model, People
from rateagain.models.sparse import Runs, Sparse
from rateagain.models.training import Training

_ROOM = 2**24
"""Neighbours in all, by default: every one of up to 4,096 items."""
_LEAST_KEPT = 100


@dataclass(frozen=True, eq=False)
class ItemKnn(Model):
    """Those of your items that are most like this one say how far from its baseline you will be.

        r(u, i) = b(u, i) + sum s(i, j) * (r(u, j) - b(u, j)) / (sum s(i, j) + damping)

    over the k items j that u rated with the highest positive similarity s (Sarwar et al. 2001; the
    baselines and the shrinkage are those of Koren 2010).
    """

    name = "item-knn"
    Settings = ItemKnnSettings

    method: Method
    starts: Annotated[Ints, "int64: items+1"]
    neighbours: Annotated[Ints, "int32: votes < items"]
    similarities: Annotated[Floats, "float32: votes"]

    def __post_init__(self) -> None:
        self._table.check()

    @classmethod
    def fit(cls, training: Training, settings: ItemKnnSettings, seed: int) -> Self:
        shared = KnnSettings(*(getattr(settings, field.name) for field in fields(KnnSettings)))
        method = fit_method(training, shared, seed, of_users=False)
        items = len(training.by_item)
        keep = min(settings.keep or max(_ROOM // items, _LEAST_KEPT), items)
        return cls(method, *_neighbours(method, training, keep))

    def profile(self, histories: Histories) -> Floats:
        return self.method.baselines.profile(histories)

    def predict(self, people: People, person: Ints, item: Ints) -> Forecast:
        method, table, runs = self.method, self._table, Runs.of(person)
        rows = method.residuals(*people, method.baselines.items, runs.rows)
        lifts, residual = np.empty(len(item)), np.full(len(self.starts), np.nan, np.float32)
        ballot = method.ballot(table, item)
        fill_stored_lifts(ballot, rows, table, runs.starts, item, residual, lifts)
        return method.forecast(people.profiles[person], item, lifts)

    def likeness(self, item: int) -> Floats:
        own = slice(self.starts[item], self.starts[item + 1])
        likeness = np.zeros(len(self.starts) - 1, np.float32)
        likeness[self.neighbours[own]] = self.similarities[own]
        return likeness

    @property
    def _table(self) -> Sparse:
        return Sparse(self.starts, self.neighbours, self.similarities)


def _neighbours(method: Method, training: Training, keep: int) -> Sparse:
    users, items = method.baselines.profile(training.by_user), method.baselines.items
    rows = method.residuals(training.by_item, items, users)
    columns = method.residuals(training.by_user, users, items)
    inverse_lengths = columns.inverse_lengths(len(items))

    def search(part: slice) -> Sparse:
        size = part.stop - part.start
        room = np.empty(size * keep, np.int32), np.empty(size * keep, np.float32)
        found = Sparse(np.zeros(size + 1, np.int64), *room)
        pearson = Pearson.among(inverse_lengths, method.settings)
        fill_neighbours(pearson, rows, part.start, columns, keep, found)
        used = found.starts[-1]
        return Sparse(found.starts, found.members[:used], found.values[:used])

    parts = in_parallel(search, even_slices(rows.starts, most_work=100_000))
    return Sparse(
        np.cumsum(np.concatenate([[0], *(np.diff(part.starts) for part in parts)])),
        np.concatenate([part.members for part in parts]),
        np.concatenate([part.values for part in parts]),
    )
