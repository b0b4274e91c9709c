"""One fitted model, with the ratings that it sees: all of them, or those of one kind."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rateagain.asking.value import Valuer
from rateagain.data.arrays import Ints, Mask
from rateagain.data.ratings import Ratings
from rateagain.errors import InputError
from rateagain.models.affinity import Affinity
from rateagain.models.batches import forecast_pairs
from rateagain.models.bayes.model import Bayes
from rateagain.models.histories import Histories
from rateagain.models.model import NORMAL_REACH, Forecast, Model, People
from rateagain.models.ranking import Audience, Ranker
from rateagain.models.training import Training
from rateagain.noise.denoise import denoise_ratings
from rateagain.noise.pairs import Pairs
from rateagain.recommender.collection import Kind
from rateagain.recommender.estimates import NEW_ITEM
from rateagain.recommender.inputs import visitor_ratings


class Diet(NamedTuple):
    """Which ratings a model is fed, in training and from a visitor alike."""

    kind: Kind | None = None
    repeats: str | None = None
    gamma: float | None = None

    def of_kind(self, ratings: Ratings) -> Ratings:
        if self.kind is None:
            return ratings
        return ratings.take(ratings.is_topic[ratings.item] == (self.kind == "topic"))

    def served(self, ratings: Ratings) -> Ratings:
        ratings = self.of_kind(ratings)
        return (
            ratings
            if self.repeats is None
            else denoise_ratings(ratings, self.repeats, self.gamma).ratings
        )

    def seen(self, ratings: Ratings, served: Histories) -> Histories:
        """What a rule for repeats dropped has still been seen."""
        return served if self.repeats is None else Histories.of(self.of_kind(ratings))


@dataclass(frozen=True, eq=False)
class Engine:
    ratings: Ratings
    diet: Diet
    training: Training
    model: Model
    saved_affinity: Affinity | None = None

    @cached_property
    def affinity(self) -> Affinity:
        """Made on first use, as only lists need it."""
        return self.saved_affinity or Affinity.of(self.training)

    @cached_property
    def ranker(self) -> Ranker:
        return Ranker(self.model, self.affinity, self.ratings.scale)

    @cached_property
    def valuer(self) -> Valuer:
        if not isinstance(self.model, Bayes):
            raise InputError(
                "The strategy 'value' needs to know what the model is unsure of, and only bayes "
                "does. Fit that, or choose another strategy, such as popular or surprise."
            )
        return Valuer.of(self.training, self.model, self.affinity)

    @cached_property
    def is_new(self) -> Mask:
        """The concepts that the model knows nothing of."""
        is_new = np.asarray(self.training.item_counts == 0)
        return is_new & ~self.training.concepts.is_linked if self.model.uses_catalog else is_new

    def widened(self, forecast: Forecast) -> Forecast:
        """A rule that smooths ratings hides noise from the model, but a new rating has it all."""
        if self.diet.repeats not in ("mean", "mildest"):
            return forecast
        return Forecast(forecast.mean, np.hypot(forecast.margin, self._hidden_margin))

    @cached_property
    def _hidden_margin(self) -> float:
        pairs = Pairs.of(self.diet.of_kind(self.ratings))
        # The mean of n keeps 1/n of the noise. The mildest also drops the pairs that have most.
        hidden = pairs.scatter / (pairs.counts - (self.diet.repeats == "mildest")).clip(1)
        return NORMAL_REACH * float(np.sqrt(hidden.sum() / max(len(pairs), 1)))

    def audience(self, visitor: Ratings | None) -> Audience:
        """The model's own users; or a visitor, in row 0."""
        if visitor is None:
            return self._users
        is_newcomer = not len(visitor) and len(visitor.users) == 1
        return self.newcomer if is_newcomer else self._audience_of(visitor)

    @cached_property
    def newcomer(self) -> Audience:
        """A visitor who has rated nothing."""
        return self._audience_of(visitor_ratings({}, self.ratings))

    def _audience_of(self, visitor: Ratings) -> Audience:
        histories = Histories.of(self.diet.served(visitor))
        people = People(histories, self.model.profile(histories))
        return Audience(people, self.diet.seen(visitor, histories))

    def forecast(self, audience: Audience, person: Ints, item: Ints) -> tuple[Forecast, Ints]:
        """For pairs in any order, with the codes of `basis`."""
        forecast = forecast_pairs(self.model, audience.people, person, item)
        return self.widened(forecast), self.basis(audience, person, item)

    def basis(self, audience: Audience, person: Ints, item: Ints) -> Ints:
        return self._basis_of_items.take(item) | audience.people.histories.is_empty.take(person)

    @cached_property
    def _basis_of_items(self) -> Ints:
        return self.is_new * np.uint8(NEW_ITEM)

    @cached_property
    def _users(self) -> Audience:
        histories = self.training.by_user
        people = People(histories, self.model.profile_users(self.training))
        return Audience(people, self.diet.seen(self.ratings, histories))
