"""A model, with the moment of the store that it was fitted at."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from rateagain.data.arrays import Floats, Ints
from rateagain.data.catalog import EMPTY_CATALOG
from rateagain.data.scale import Scale
from rateagain.data.vocabulary import ABSENT
from rateagain.files.model_file import as_bytes, from_bytes
from rateagain.models.ordering import order_by, starts_of
from rateagain.recommender import saving
from rateagain.recommender.fitting import fit
from rateagain.recommender.recommender import Recommender
from rateagain.recommender.updating import keeping_users
from rateagain.store.database import Head

_NAME = "The saved model"


class Origin(NamedTuple):
    """`log`, `catalog` and `erasures` are the store's head as the fit found it."""

    log: int = 0
    catalog: int = -1
    erasures: int = 0
    ratings: int = 0
    time: float | None = None
    recipe: dict[str, Any] | None = None


@dataclass(frozen=True, eq=False)
class Fitted:
    recommender: Recommender
    origin: Origin = field(default_factory=Origin)

    @classmethod
    def blank(cls, scale: Scale) -> Self:
        """What serves until there is something to fit."""
        return cls(fit(None, EMPTY_CATALOG, scale=scale))

    @classmethod
    def opened(cls, about: dict[str, Any], content: bytes) -> Self:
        return cls(Recommender(*saving.opened(from_bytes(content, _NAME), _NAME)), Origin(**about))

    def packed(self) -> tuple[dict[str, Any], bytes]:
        contents = saving.contents_of(self.recommender.collection, self.recommender.engines)
        return self.origin._asdict(), as_bytes(contents)

    def changes_until(self, head: Head) -> int:
        """The answers given since the fit, and the ratings erased."""
        return head.log - self.origin.log + self.origin.ratings - self._rating_count

    @cached_property
    def _rating_count(self) -> int:
        return int(self.recommender.ratings.rated.sum())

    def answers(self, user: str) -> Floats:
        """A row of item, rating, trial and time for each answer that the user had given."""
        ratings, (order, starts) = self.recommender.ratings, self._by_user
        number = ratings.users.numbers_of([user])[0]
        rows = order[:0] if number == ABSENT else order[starts[number] : starts[number + 1]]
        time = np.full(len(rows), np.nan) if ratings.time is None else ratings.time[rows]
        return np.array([ratings.item[rows], ratings.value[rows], ratings.trial[rows], time]).T

    @cached_property
    def _by_user(self) -> tuple[Ints, Ints]:
        ratings = self.recommender.ratings
        return order_by(ratings.user, len(ratings.users)), starts_of(
            ratings.user, len(ratings.users)
        )

    def among(self, users: set[str]) -> Self:
        """Without anyone else. It is this very object if it holds nobody else."""
        ids = self.recommender.ratings.users.ids
        is_kept = np.asarray(ids.is_in(pl.Series(list(users), dtype=pl.String).implode()))
        if is_kept.all():
            return self
        return replace(self, recommender=keeping_users(self.recommender, is_kept))
