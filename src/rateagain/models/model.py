"""What every model does: sum up a history in a profile, and predict from the two."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

from rateagain.data.arrays import Floats, Ints, Mask
from rateagain.models.histories import Histories
from rateagain.models.resizing import with_users
from rateagain.models.training import Training

NORMAL_REACH = 1.2815516
"""80% of a normal distribution lies within this many standard deviations of its mean."""


@dataclass(frozen=True)
class NoSettings:
    pass


class People(NamedTuple):
    """Those we predict for: the model's own users, or visitors."""

    histories: Histories
    profiles: Floats


class Forecast(NamedTuple):
    mean: Floats
    """Not yet clipped to the scale."""
    margin: Floats
    """Half the width of an 80% interval."""


@dataclass(frozen=True, eq=False)
class Model(ABC):
    """A subclass is a frozen dataclass of arrays and numbers, which is all a model file holds."""

    name: ClassVar[str]
    Settings: ClassVar[type[Any]] = NoSettings
    """A dataclass: its fields, their types and their defaults are the model's settings."""
    uses_catalog: ClassVar[bool] = False
    """Such a model can place a concept by its links alone, and can be fitted to no ratings."""
    mixes: ClassVar[tuple[str, ...]] = ("both", "same")
    """What `mix` may be, the default first. For `same`, a model is fitted to each kind's ratings
    and never sees the other's. A setting named `mediated` is turned on by that mix."""

    @classmethod
    @abstractmethod
    def fit(cls, training: Training, settings: Any, seed: int) -> Self: ...

    @abstractmethod
    def profile(self, histories: Histories) -> Floats:
        """A row for each history, holding whatever `predict` needs to know of that person."""

    def profile_users(self, training: Training) -> Floats:
        """`profile` for the users that the model was fitted on."""
        return self.profile(training.by_user)

    @abstractmethod
    def predict(self, people: People, person: Ints, item: Ints) -> Forecast:
        """A forecast for each (person, item); both are int32, and a person's pairs are adjacent.

        Threads call this at the same time.
        """

    def likeness(self, item: int) -> Floats | None:
        """How far people's ratings of each item go with those of `item`, from -1 to 1, if known."""
        return None

    def relinked(self, training: Training, is_changed: Mask) -> Self:
        """For the same ratings and another catalogue, where some concepts have other topics."""
        return self

    def keeping_users(self, is_kept: Mask) -> Self:
        """With nothing left of the others' histories, and the kept ones renumbered."""
        return with_users(self, is_kept)
