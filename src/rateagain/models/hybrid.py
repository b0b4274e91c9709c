"""User kNN where it has the neighbours, and content where it has not."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from rateagain.data.arrays import Floats, Ints, Mask
from rateagain.models.content.model import Content
from rateagain.models.content.settings import ContentSettings
from rateagain.models.histories import Histories
from rateagain.models.knn.settings import UserKnnSettings
from rateagain.models.knn.users import UserKnn
from rateagain.models.model import Forecast, Model, People
from rateagain.models.training import Training


@dataclass(frozen=True)
class HybridSettings(UserKnnSettings, ContentSettings):
    switch: int = field(default=3, metadata={"least": 1})
    """With fewer neighbours than this among a concept's raters, content predicts."""


@dataclass(frozen=True, eq=False)
class Hybrid(Model):
    """One of two models, chosen anew for each prediction.

        r(u, c) = user-knn(u, c) if neighbours(u, c) >= switch else content(u, c)

    where the neighbours are the raters of c whose similarity to u is positive.
    """

    name = "hybrid"
    Settings = HybridSettings
    uses_catalog = True
    mixes = UserKnn.mixes

    switch: int
    content: Content
    knn: UserKnn

    @classmethod
    def fit(cls, training: Training, settings: HybridSettings, seed: int) -> Self:
        content = Content.fit(training, settings, seed)
        return cls(settings.switch, content, UserKnn.fit(training, settings, seed))

    def profile(self, histories: Histories) -> Floats:
        return np.hstack([self.knn.profile(histories), self.content.profile(histories)])

    def profile_users(self, training: Training) -> Floats:
        return np.hstack([self.knn.profile_users(training), self.content.profile_users(training)])

    def predict(self, people: People, person: Ints, item: Ints) -> Forecast:
        for_knn, for_content = (
            people._replace(profiles=profiles)
            for profiles in np.hsplit(people.profiles, [self.knn.profile_width])
        )
        forecast, neighbours = self.knn.predict_and_count(for_knn, person, item)
        few = np.flatnonzero(neighbours < self.switch)
        by_content = self.content.predict(for_content, person[few], item[few])
        forecast.mean[few], forecast.margin[few] = by_content
        return forecast

    def likeness(self, item: int) -> Floats:
        return self.content.likeness(item)

    def relinked(self, training: Training, is_changed: Mask) -> Self:
        return replace(self, content=self.content.relinked(training, is_changed))

    def keeping_users(self, is_kept: Mask) -> Self:
        return replace(self, knn=self.knn.keeping_users(is_kept))
