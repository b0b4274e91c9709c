"""The value of a question: the chance of an answer, times the fall in error that one would bring.

To `bayes`, a person is a Gaussian over their factors, their bias and their leanings to topics. A
rating of concept c, with features z, lowers their mean squared error on what matters to them by

    z' S M S z / (z' S z + noise)

where S is the covariance so far and M the mean of z z' over what matters. A re-rating is the same
with more noise, as it can only average away part of the error.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from rateagain.asking.knowing import Knowing
from rateagain.data.arrays import Floats, Ints, Mask
from rateagain.kernels.threads import one_blas_thread
from rateagain.models.affinity import Affinity
from rateagain.models.bayes.model import Bayes
from rateagain.models.bayes.repeats import worth_of_trials
from rateagain.models.training import Training

_CANDIDATES = 384
_THEME_RANK = 48
_TOPIC_MATTERS = 0.2
"""People come for the items."""
_FORESIGHT = 2
"""Answers count this many times over. Later ones will settle what all concepts share anyway, such
as a person's bias, so questions should turn early to what tells tastes apart."""
_REMEMBERED = 0.95
"""The chance that someone can rate again what they rated before."""


class Person(NamedTuple):
    rated: Ints
    trials: Floats
    """For each of `rated`."""
    noisiness: float
    answered: Ints
    """Every concept that was asked, whether rated or unknown."""
    is_rated: Mask
    again: Ints
    """Places in `rated` that may be asked again."""
    expected_change: Floats
    """For each of `again`, in standardized ratings squared."""


class Pick(NamedTuple):
    item: int
    again: int
    """The place in `Person.again`, or -1 for a new concept."""
    value: float
    chance: float


@dataclass(frozen=True, eq=False)
class Valuer:
    model: Bayes
    knowing: Knowing
    features: Floats
    """Scaled so that the prior of their weights is standard normal."""
    unexplained: Floats
    """The variance that neither they nor the rater's noise account for."""
    matters: Floats
    usual_target: Floats
    """M for a typical person."""
    promise: Floats
    """Roughly each concept's gain for anyone, to pick candidates by."""

    @classmethod
    def of(cls, training: Training, model: Bayes, affinity: Affinity) -> Self:
        with one_blas_thread:
            themes, left_out = model.themes.dense(_THEME_RANK, training.by_user.item_counts + 1)
            leaning = model.error_variance / model.theme_penalty if model.theme_penalty else 0
            factors = model.design[:, :-1] @ np.linalg.cholesky(model.covariance)
            blocks = [factors, themes * np.sqrt(leaning)] if leaning else [factors]
            features = np.hstack(blocks).astype(np.float32)
            knowing = Knowing.of(training, affinity, themes)
            matters = np.where(training.concepts.is_topic, _TOPIC_MATTERS, 1).astype(np.float32)
            target = _mean_square(features, matters * knowing.usual)
            unexplained = (model.item_doubt + leaning * left_out).astype(np.float32)
            noise = model.error_variance * model.item_noisiness + unexplained
            gain = np.einsum("ij,ij->i", features @ target, features)
            gain /= np.einsum("ij,ij->i", features, features) + noise
        # Without some luck in it, a large collection's candidates would all be alike.
        luck = np.exp(np.random.default_rng(0).normal(0, 0.2, len(gain)))
        return cls(
            model,
            knowing,
            features,
            unexplained,
            matters,
            target,
            (np.sqrt(gain) * luck).astype("f"),
        )

    def picks(self, person: Person, is_open: Mask, count: int, most_again: int) -> Iterator[Pick]:
        """Up to `count`, each chosen as if the earlier ones had been asked."""
        chances = self.knowing.chances(person.answered, person.is_rated.astype(np.float32))
        new = self._candidates(chances, person, is_open, count)
        target = self.usual_target
        if len(new):
            target = _mean_square(self.features[new], chances[new] * self.matters[new])

        share = self.model.noise_share
        rated, noise = self.features[person.rated], self._noise(person.rated, person.noisiness)
        known = _FORESIGHT * worth_of_trials(person.trials, share) / noise
        covariance = np.linalg.inv(
            (rated.T * known) @ rated + np.eye(len(target), dtype="f")
        ).astype("f")

        again = person.again if most_again else person.again[:0]
        items = np.concatenate([new, person.rated[again]])
        features, noise = self.features[items], self._noise(items, person.noisiness)
        trials = np.concatenate([np.zeros(len(new), np.float32), person.trials[again]])
        chance = np.concatenate([chances[new], np.full(len(again), _REMEMBERED, np.float32)])
        worth = chance * self.model.deviation**2
        # A rating that looks like a slip has more error for a second one to take away.
        worth[len(new) :] *= person.expected_change[: len(again)] / (2 * share * noise[len(new) :])
        added = worth_of_trials(trials + 1, share) - worth_of_trials(trials, share)
        noise = noise / (_FORESIGHT * added + 1e-9)

        moved = features @ covariance
        doubt, fall = (np.einsum("ij,ij->i", moved, other) for other in (features, moved @ target))
        for _ in range(min(count, len(new) + min(most_again, len(again)))):
            values = np.where(worth < 0, -1, worth * np.maximum(fall, 0) / (doubt + noise))
            best = int(np.argmax(values))
            yield Pick(
                int(items[best]), max(best - len(new), -1), float(values[best]), float(chance[best])
            )
            worth[best] = -1
            most_again -= best >= len(new)
            if not most_again:
                worth[len(new) :] = -1
            step = covariance @ features[best]
            rate, pulled = chance[best] / (doubt[best] + noise[best]), target @ step
            shared, felt = features @ step, features @ (covariance @ pulled)
            doubt -= rate * shared**2
            fall -= rate * shared * (2 * felt - rate * (step @ pulled) * shared)
            covariance -= rate * np.outer(step, step)

    def _candidates(self, chances: Floats, person: Person, is_open: Mask, count: int) -> Ints:
        claims = chances * self.promise * is_open
        claims[person.answered] = 0
        size = min(max(_CANDIDATES, 2 * count), len(claims))
        best = np.sort(np.argpartition(claims, -size)[-size:])
        return np.asarray(best[claims[best] > 0])

    def _noise(self, items: Ints, noisiness: float) -> Floats:
        usual = self.model.error_variance * self.model.item_noisiness[items]
        return usual * np.float32(noisiness) + self.unexplained[items]


def _mean_square(features: Floats, weights: Floats) -> Floats:
    return np.asarray((features.T * (weights / weights.sum())) @ features)
