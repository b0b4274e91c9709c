"""The chance that a person can answer a question, learnt from which ones they could so far."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rateagain.data.arrays import Floats, Ints
from rateagain.models.affinity import Affinity
from rateagain.models.products import sum_rows
from rateagain.models.training import Training

_RANK = 32
_GUESSED_USERS = 2
_BREADTH, _BY_TOPIC, _BY_COMPANION = 0.4, 0.5, 0.5
"""How far knowing one concept speaks for all, for its topics, and for its companions."""
_LEAST_NOISE = 0.03
_LEAST_SHARE, _MOST = 0.1, 0.98


@dataclass(frozen=True, eq=False)
class Knowing:
    """A linear regression on 1 for a rating and 0 for "unknown", with standard normal weights."""

    usual: Floats
    """The share of people who have rated each concept."""
    features: Floats
    precision: Floats
    links: Ints
    link_weights: Floats

    @classmethod
    def of(cls, training: Training, affinity: Affinity, themes: Floats) -> Self:
        """`themes` are the concepts' topics, in a few dense columns."""
        rows, rank = training.by_user, min(_RANK, affinity.encoder.shape[1])
        users = np.count_nonzero(rows.counts)
        usual = (rows.item_counts + _GUESSED_USERS / 2) / (users + _GUESSED_USERS)
        codes = sum_rows(rows.starts, rows.item, affinity.encoder[:, :rank])[rows.counts > 0]
        spread = np.cov(codes, rowvar=False, ddof=0) if users else np.zeros((rank, rank))
        by_raters = affinity.decoder[:, :rank] @ np.linalg.cholesky(spread + 1e-6 * np.eye(rank))
        size = np.sqrt(usual * (1 - usual))[:, None]
        features = np.hstack([by_raters, _BREADTH * size, _BY_TOPIC * size * themes]).astype(
            np.float32
        )
        noise = size[:, 0] ** 2 + _LEAST_NOISE
        return cls(
            usual.astype("f"),
            features,
            (1 / noise).astype("f"),
            affinity.links,
            affinity.link_weights,
        )

    def chances(self, answered: Ints, is_rated: Floats) -> Floats:
        features, precision = self.features[answered], self.precision[answered]
        surprise = is_rated - self.usual[answered]
        weighted = features.T * precision
        gram = weighted @ features + np.eye(len(weighted), dtype=np.float32)
        weights = np.linalg.solve(gram, weighted @ surprise)
        chances = self.usual + self.features @ weights
        left_over = (is_rated - chances[answered])[:, None] * self.link_weights[answered]
        np.add.at(chances, self.links[answered].ravel(), _BY_COMPANION * left_over.ravel())
        return np.asarray(np.minimum(np.maximum(chances, _LEAST_SHARE * self.usual), _MOST))
