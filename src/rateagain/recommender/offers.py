"""What a list may choose from, and the most similar of that."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from rateagain.data.arrays import Floats, Mask
from rateagain.data.vocabulary import frame_of
from rateagain.models.best import best_open
from rateagain.models.ranking import Audience
from rateagain.recommender.collection import Collection
from rateagain.recommender.engine import Engine
from rateagain.recommender.estimates import NEW_ITEM, basis_names, intervals, ranks_to
from rateagain.recommender.inputs import Found, note_unknown


@dataclass(frozen=True, eq=False)
class Offer:
    collection: Collection
    engine: Engine
    """The one that serves this kind of concept."""
    is_open: Mask

    @cached_property
    def is_empty(self) -> bool:
        return not self.is_open.any()

    @cached_property
    def ceiling(self) -> Floats:
        return self.engine.affinity.ceiling(self.is_open)

    def similar_to(self, found: Found, n: int, audience: Audience, row: int) -> pl.DataFrame:
        """`Recommender.similar`, with predictions for the person in this `row`."""
        engine, number = self.engine, found.numbers.item(0)
        is_open, is_placed = self._is_comparable.copy(), self._is_placed[number]
        is_open[number] = False
        if len(audience.seen.item):
            is_open[audience.seen.item[audience.seen.entries(row)]] = False
        likeness = engine.ranker.likeness(number) if is_placed else engine.affinity.popularity
        similarity, chosen = best_open(likeness, is_open, n)
        person = np.empty_like(chosen)
        person.fill(row)
        forecast = engine.widened(engine.model.predict(audience.people, person, chosen))
        figures = intervals(forecast, engine.ratings.scale, similarity=similarity)
        measured, basis = figures.pop("similarity"), engine.basis(audience, person, chosen)
        if not is_placed:
            note_unknown(found.ids, np.ones(1, np.bool_), "item", "these are the most popular ones")
            measured, basis = measured.clear(len(measured)), basis | NEW_ITEM
        return frame_of(
            {
                "rank": ranks_to(len(chosen)),
                **self.collection.named(chosen),
                "similarity": measured,
                **figures,
                "basis": basis_names(basis),
            }
        )

    @cached_property
    def _is_placed(self) -> Mask:
        return np.asarray(~self.engine.is_new | self.collection.concepts.is_linked)

    @cached_property
    def _is_comparable(self) -> Mask:
        return self.is_open & self._is_placed
