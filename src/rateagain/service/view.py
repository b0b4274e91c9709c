"""A fitted model brought up to date with the catalogue. It never changes, but is replaced."""

from collections.abc import Iterable, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from rateagain.data.catalog import EMPTY_CATALOG, Catalog
from rateagain.data.scale import Scale
from rateagain.models.bayes.model import Bayes
from rateagain.progress import without_warnings
from rateagain.recommender.recommender import Recommender
from rateagain.recommender.updating import grown, withdrawing
from rateagain.service.directory import Directory
from rateagain.service.fitted import Fitted
from rateagain.store.catalogs import StoredCatalog

_BARE = ("id", "kind", "label")


@dataclass(frozen=True, eq=False)
class View:
    fitted: Fitted
    stored: StoredCatalog
    recommender: Recommender

    @classmethod
    def of(cls, fitted: Fitted, stored: StoredCatalog, scale: Scale, rated: Iterable[str]) -> Self:
        """`rated` are the ids that have been rated since the fit."""
        recommender = fitted.recommender
        if not fitted.origin.ratings and scale != recommender.scale:
            recommender = Fitted.blank(scale).recommender  # It knows nothing but the scale.
        unknown = recommender.collection.ids.lacking(rated)
        if unknown or stored.version != fitted.origin.catalog or scale != recommender.scale:
            recommender = grown(recommender, stored.catalog, unknown, scale)
        return cls(
            fitted, stored, withdrawing(recommender, [*stored.withdrawn, *_idle(recommender)])
        )

    def strategy(self, kinds: Set[str] = frozenset()) -> str:
        """The best way to choose questions that this model allows."""
        if all(isinstance(engine.model, Bayes) for engine in self.recommender.engines):
            return "value"
        return "surprise" if kinds == {"rerate"} else "entropy0"

    @cached_property
    def directory(self) -> Directory:
        """Of the catalogue, and of the ids that only ratings mention."""
        ratings, catalog = self.recommender.ratings, self.stored.catalog or EMPTY_CATALOG
        ids, kinds = ratings.items.ids, np.where(ratings.is_topic, "topic", "item")
        unlisted = pl.DataFrame({"id": ids, "kind": kinds, "label": ids}, dict.fromkeys(_BARE, str))
        unlisted = unlisted.join(catalog.concepts, on="id", how="anti")
        concepts = pl.concat([catalog.concepts, unlisted], how="diagonal").sort("id")
        concepts = concepts.filter(~pl.col("id").is_in(list(self.stored.withdrawn)))
        counts = np.bincount(ratings.item[ratings.rated], minlength=len(ids)).tolist()
        return Directory(Catalog(concepts, catalog.links), dict(zip(ids, counts, strict=True)))

    def warm(self) -> None:
        """Do now what the first list would otherwise wait for."""
        recommender = self.recommender
        self.fitted.answers("")
        recommender.recommend("")
        recommender.recommend(
            history=dict.fromkeys(recommender.ratings.items.ids.head(1), recommender.scale.high)
        )

    def warm_the_rest(self) -> None:
        """The same for questions and pages. It is quick the second time."""
        if "directory" not in vars(self):
            with without_warnings():
                self.recommender.ask(history={}, n=1, strategy=self.strategy())
            self.directory.warm()


def _idle(recommender: Recommender) -> list[str]:
    """The topics that a catalogue declares, but that no item has and nobody has rated."""
    collection = recommender.collection
    is_idle = collection.is_topic & (collection.concepts.item_counts == 0)
    for engine in recommender.engines:
        is_idle &= engine.training.item_counts == 0
    return collection.ids.ids.filter(is_idle[:-1]).to_list()
