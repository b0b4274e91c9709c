"""The ratings as models see them, with the costly views made once and only when asked for."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from rateagain.data.arrays import Floats, Ints
from rateagain.data.blocks import blocks
from rateagain.data.ratings import Ratings
from rateagain.data.scale import Scale
from rateagain.kernels.threads import one_blas_thread
from rateagain.models.companions import Companions
from rateagain.models.concepts import Concepts
from rateagain.models.histories import Histories, Matrix
from rateagain.models.parts import Parts, Whole, stacked
from rateagain.models.spectrum import Spectrum
from rateagain.models.themes import Themes


class Census(NamedTuple):
    """For each user, as in `Histories`."""

    counts: Ints
    repeats: Floats
    scatter: Floats


class Corpus(ABC):
    """Ratings that no process need hold whole.

    The last user and the last item have no ratings: they stand for every newcomer.
    """

    scale: Scale
    concepts: Concepts

    @property
    @abstractmethod
    def users(self) -> Parts[Matrix]:
        """Runs of users, each with all their ratings."""

    @property
    @abstractmethod
    def items(self) -> Parts[Histories]:
        """Runs of items, each with all their raters."""

    @cached_property
    def census(self) -> Census:
        return Census._make(map(stacked, zip(*self.users.each(_census), strict=True)))

    @cached_property
    def item_counts(self) -> Ints:
        return self.users.total(_item_counts)

    @cached_property
    def pairs(self) -> int:
        return int(self.census.counts.sum())

    @cached_property
    def mean(self) -> float:
        """With no ratings at all, the middle of the scale."""
        return self.users.total(_sum) / self.pairs if self.pairs else self.scale.middle

    @cached_property
    def deviation(self) -> float:
        """The standard deviation, with one guess from the scale so that it is never zero."""
        squares, guess = self.users.total(_squares, self.mean), self.scale.span / 4 or 1.0
        return float(np.sqrt((squares + guess**2) / (self.pairs + 1)))

    @cached_property
    def spectrum(self) -> Spectrum:
        with one_blas_thread:
            return Spectrum.of(self.users, len(self.census.counts), self.item_counts)

    @cached_property
    def themes(self) -> Themes:
        return Themes.of(self.concepts)

    @cached_property
    def companions(self) -> Companions:
        return Companions.of(self.users, self.item_counts, self.spectrum)


@dataclass(frozen=True, eq=False)
class Training(Corpus):
    """A corpus that is all here."""

    by_user: Histories
    scale: Scale
    concepts: Concepts

    @classmethod
    def of(cls, ratings: Ratings, concepts: Concepts | None = None) -> Self:
        concepts = concepts or Concepts.unlinked(np.append(ratings.is_topic, False))
        return cls(Histories.of(ratings), ratings.scale, concepts)

    @property
    def by_item(self) -> Histories:
        return self.users.part.by_item

    @cached_property
    def users(self) -> Whole[Matrix]:
        return Whole(Matrix(self.by_user))

    @property
    def items(self) -> Whole[Histories]:
        return Whole(self.by_item)


def _census(part: Matrix) -> Census:
    return Census(part.by_user.counts, part.by_user.repeats, part.by_user.scatter)


def _item_counts(part: Matrix) -> Ints:
    return part.by_user.item_counts


def _sum(part: Matrix) -> float:
    return float(part.by_user.value.sum(dtype=np.float64))


def _squares(part: Matrix, mean: float) -> float:
    values = part.by_user.value
    return float(
        sum(np.square(values[some] - np.float64(mean)).sum() for some in blocks(len(values)))
    )
