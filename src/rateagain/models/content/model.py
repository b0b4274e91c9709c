"""The content-based model."""

from dataclasses import dataclass, replace
from typing import Annotated, Self

import numpy as np

from rateagain.data.arrays import Floats, Ints, Mask
from rateagain.errors import InputError
from rateagain.models.baselines import BIAS, COUNT, NO_BIAS, SQUARES, Baselines
from rateagain.models.content.cosines import cosine_sums
from rateagain.models.content.settings import ContentSettings
from rateagain.models.content.vectors import unit_vectors
from rateagain.models.hiding import hidden_entries, without
from rateagain.models.histories import Histories
from rateagain.models.model import Forecast, Model, People
from rateagain.models.sparse import Sparse
from rateagain.models.training import Training

_WELL_KNOWN = 100
"""To the intervals, a concept's links are as good as this many ratings of it."""


@dataclass(frozen=True, eq=False)
class Content(Model):
    """Your ratings of the concepts that share its links say what you will think of this one.

        r(u, c) = (sum cos(c, j) * r(u, j) + anchor * usual(u)) / (sum cos(c, j) + anchor)

    over all j that u rated, with the cosines of tf-idf vectors. For topics the roles are reversed
    (Rutledge et al., "Accuracy in Rating and Recommending Item Features"). If j is of the other
    kind, its cosine is its weight in the vector of c. `usual` is u's mean, pulled to everyone's.
    """

    name = "content"
    Settings = ContentSettings
    uses_catalog = True
    mixes = ("same", "both")

    anchor: float
    baselines: Baselines
    starts: Annotated[Ints, "int64: items+1"]
    features: Annotated[Ints, "int32: content_links < items"]
    weights: Annotated[Floats, "float32: content_links"]

    def __post_init__(self) -> None:
        self._vectors.check()
        if not self.anchor >= 0:
            raise ValueError("The setting anchor is out of range")

    @classmethod
    def fit(cls, training: Training, settings: ContentSettings, seed: int) -> Self:
        vectors = unit_vectors(training.concepts)
        if not len(vectors.members):
            raise InputError(
                "The models content and hybrid need a catalogue that links items to topics. "
                "Give one with --catalog FILE (catalog= in Python), or choose another model."
            )
        whole, units = training.by_user, (training.mean, training.deviation)
        person, hidden = hidden_entries(whole, np.random.default_rng(seed))
        kept = without(whole, hidden)
        trial = cls(settings.anchor, _baselines(kept, kept.transposed(), units), *vectors)
        scored = trial._scored(People(kept, trial.profile(kept)), person, whole.item[hidden])
        reach = trial.baselines.calibrated_reach(*scored, whole.value[hidden], training.scale)
        baselines = _baselines(whole, training.by_item, units)
        return replace(trial, baselines=replace(baselines, reach=reach))

    def profile(self, histories: Histories) -> Floats:
        return self.baselines.profile(histories)

    def predict(self, people: People, person: Ints, item: Ints) -> Forecast:
        return self.baselines.forecast(*self._scored(people, person, item))

    def likeness(self, item: int) -> Floats:
        count = len(self.starts) - 1
        nobody, alone = np.zeros(count, np.int32), np.array([item], np.int32)
        history = Histories.gather(nobody[:1], alone, np.zeros(1), None, 1, count)
        cosines, _ = cosine_sums(self._vectors, history, nobody, np.arange(count, dtype=np.int32))
        return np.asarray(np.minimum(cosines, 1))

    def relinked(self, training: Training, is_changed: Mask) -> Self:
        return type(self)(self.anchor, self.baselines, *unit_vectors(training.concepts))

    def _scored(self, people: People, person: Ints, item: Ints) -> tuple[Floats, Ints, Floats]:
        """What `Baselines.forecast` takes."""
        users = people.profiles[person]
        cosines, weighted = cosine_sums(self._vectors, people.histories, person, item)
        usual, is_related = users[:, BIAS], cosines > 0
        standardized = (weighted - self.baselines.mean * cosines) / self.baselines.deviation
        lifts = (standardized - usual * cosines) / np.where(is_related, cosines + self.anchor, 1)
        # With nothing in common, a concept is as uncertain as one that nobody knows.
        return users, np.where(is_related, item, len(self.starts) - 2), usual + lifts

    @property
    def _vectors(self) -> Sparse:
        return Sparse(self.starts, self.features, self.weights)


def _baselines(by_user: Histories, by_item: Histories, units: tuple[float, float]) -> Baselines:
    """Without item biases, since other people's opinions are not content."""
    baselines = Baselines.of(by_user, by_item, units, item_pull=NO_BIAS)
    baselines.items[:-1, COUNT] += _WELL_KNOWN
    baselines.items[:-1, SQUARES] += _WELL_KNOWN * baselines.noise
    return baselines
