"""Bayesian matrix factorization (Salakhutdinov and Mnih 2008), with a noise level for everyone.

    rating(u, i) = mean + bias(u) + bias(i) + p(u) . q(i) + leaning(u, i) + echo(u, i) + error
    variance of the error = usual variance * noisiness(u) * noisiness(i)

Only posterior means are kept, so that a new person is one closed-form update.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np

from rateagain.data.arrays import Floats, Ints, Mask
from rateagain.data.scale import Scale
from rateagain.kernels.lanes import PAD
from rateagain.kernels.memory import Scratch, aligned_zeros
from rateagain.kernels.threads import even_slices, in_parallel, one_blas_thread, streamed
from rateagain.models.bayes.catalog import (
    USUAL_PENALTY,
    best_penalty,
    describe_concepts,
    place_late,
    place_unrated,
)
from rateagain.models.bayes.echoes import echo_weights, tie_weights
from rateagain.models.bayes.features import Features, both_features, joined
from rateagain.models.bayes.forecasts import fill_forecasts, fill_surprises
from rateagain.models.bayes.intervals import Doubt, calibrated_reach, checked_among, needed_reaches
from rateagain.models.bayes.leanings import SCRATCH_COLUMNS
from rateagain.models.bayes.prior import Prior
from rateagain.models.bayes.profiles import (
    NOISINESS,
    Doubting,
    fill_profiles,
    fold_in,
    folding_scratch,
)
from rateagain.models.bayes.repeats import worth_of_trials
from rateagain.models.bayes.sampler import sample
from rateagain.models.bayes.settings import BayesSettings
from rateagain.models.bayes.shard import as_design
from rateagain.models.companions import shared_sums
from rateagain.models.histories import Histories, Matrix
from rateagain.models.model import Forecast, Model, People
from rateagain.models.panels import Panels
from rateagain.models.themes import Themes
from rateagain.models.training import Corpus, Training

_SHARED_RATINGS = 50_000
"""Histories with more ratings than this are shared out among the cores."""
_SCRATCH = Scratch()


@dataclass(frozen=True, eq=False)
class Bayes(Model):
    """All but `mean` and `deviation` is in standardized ratings."""

    name = "bayes"
    Settings = BayesSettings
    uses_catalog = True

    mean: float
    deviation: float
    error_variance: float
    noise_share: float
    trial_variance: float
    steadiness: float
    reach: float
    """The 80% margin, in standard deviations."""

    design: Annotated[Floats, "float32: items width"]
    """[factors, 1, -bias]"""
    item_noisiness: Annotated[Floats, "float32: items"]
    item_doubt: Annotated[Floats, "float32: items"]
    """The variance that not knowing the item exactly adds to a prediction."""
    companions: Annotated[Ints, "int32: items companions < items"]
    echoes: Annotated[Floats, "float32: items companions"]

    themes: Themes
    theme_penalty: float
    """The ridge on a person's leanings to topics, or 0 to have none."""

    features: Features
    effects: Annotated[Floats, "float64: components+2 width-1"]
    covariance: Annotated[Floats, "float64: width-1 width-1"]
    doubt: Doubt
    stranger_doubt: float
    """The variance that features explain, which is missing from the doubt about a short history."""
    user_rows: Annotated[Floats, "float32: users width"]
    user_noisiness: Annotated[Floats, "float32: users"]

    @classmethod
    def fit(cls, training: Corpus, settings: BayesSettings, seed: int) -> Self:
        with one_blas_thread:
            return cls._fit(training, settings, seed)

    @classmethod
    def _fit(cls, training: Corpus, settings: BayesSettings, seed: int) -> Self:
        user_counts, item_counts = training.census.counts, training.item_counts
        features, of_items = both_features(training)
        from_catalog = describe_concepts(training.concepts, item_counts)
        of_items = joined([of_items, *from_catalog])
        width, sweeps = settings.width_and_sweeps(training.pairs)
        users, items, error_variance, noise_share, trial_variance = sample(
            training, features, of_items, width, sweeps, seed
        )
        place_unrated(items.rows, item_counts, training.concepts, from_catalog)
        item_evidence = training.users.total(_item_evidence, own=[users.noisiness])
        item_evidence /= error_variance * items.noisiness
        item_doubt = Doubt.of(items.prior.covariance, users.rows, user_counts)(item_evidence)
        explained = users.explained + 1e-9 * np.eye(width - 1)
        model = cls(
            mean=training.mean,
            deviation=training.deviation,
            error_variance=error_variance,
            noise_share=noise_share,
            trial_variance=trial_variance,
            steadiness=users.steadiness,
            reach=0.0,
            design=as_design(items.rows, aligned_zeros(*items.rows.shape)),
            item_noisiness=items.noisiness,
            item_doubt=item_doubt,
            companions=training.companions.item,
            echoes=tie_weights(training.companions),
            themes=training.themes,
            theme_penalty=0.0,
            features=features,
            effects=users.prior.effects,
            covariance=users.prior.covariance,
            doubt=Doubt.of(users.prior.covariance, items.rows, item_counts),
            stranger_doubt=float(Doubt.of(explained, items.rows, item_counts).variances.sum()),
            user_rows=users.rows[:0],
            user_noisiness=users.noisiness[:0],
        )
        if training.concepts.has_links:
            # Before the echoes are learnt, as they would remember the hidden ratings.
            penalty = best_penalty(lambda each: replace(model, theme_penalty=each), training, seed)
            model = replace(model, theme_penalty=penalty)
        # The users' rows join last, so that no part is sent those of the others.
        shared, own = (model, training.scale, training.pairs), (users.rows, users.noisiness)
        sums, needed = zip(*training.users.each(_errors, *shared, own=own), strict=True)
        return replace(
            model,
            echoes=echo_weights(np.sum(sums, axis=0), training.companions),
            reach=calibrated_reach(np.concatenate(needed)),
            user_rows=users.rows,
            user_noisiness=users.noisiness,
        )

    def studied(
        self, rows: Histories, tastes: Floats, noisiness: Floats, scale: Scale, pairs: int
    ) -> tuple[Floats, Floats]:
        """What the echoes, and the reach of the intervals, learn from some training errors."""
        profiles = self._profiles(rows, tastes, noisiness)
        value = rows.standardized(self.mean, self.deviation)
        surprises, noise, doubt = found = np.empty((3, len(value)), np.float32)
        items = self.design, self._item_variances
        fill_surprises(rows.starts, rows.item, value, *items, profiles, found)
        worth = worth_of_trials(rows.trials, self.noise_share)
        sums = shared_sums(rows, surprises * np.sqrt(worth / noise), self.companions)
        some = checked_among(pairs)
        columns = (each[some] for each in (rows.value, surprises, noise, doubt, worth))
        return sums, needed_reaches(scale, self.deviation, *columns)

    def profile_users(self, training: Training) -> Floats:
        return self._profiles(training.by_user, self.user_rows, self.user_noisiness)

    def profile(self, histories: Histories) -> Floats:
        width, components = self.design.shape[1], self.features.basis.shape[1]
        profiles = np.empty((len(histories), width + PAD), np.float32)

        def fill(rows: Histories, own: Floats) -> None:
            ratings = rows.starts, rows.item, rows.value, rows.trials
            rest = folding_scratch(width, components) + self._for_folding
            fold_in(*ratings, rows.repeats, rows.scatter, own, *rest)

        if len(histories.item) <= _SHARED_RATINGS:
            fill(histories, profiles)
        else:
            runs = even_slices(histories.starts, _SHARED_RATINGS)
            in_parallel(lambda some: fill(histories.run(some), profiles[some]), runs)
        return profiles

    def predict(self, people: People, person: Ints, item: Ints) -> Forecast:
        rows = people.histories
        mean, margin = np.empty(len(item), np.float32), np.empty(len(item), np.float32)
        asked = person, item, rows.starts, rows.item, rows.value, rows.trials, people.profiles
        scratch = _SCRATCH(len(self.design), SCRATCH_COLUMNS)
        fill_forecasts(*asked, scratch, mean, margin, *self._for_forecasts)
        return Forecast(mean, margin)

    @staticmethod
    def noisiness(profiles: Floats) -> Floats:
        """Each person's error variance, as a multiple of the usual."""
        return profiles[:, NOISINESS]

    def likeness(self, item: int) -> Floats:
        return self._directions.products_with(item)

    def relinked(self, training: Training, is_changed: Mask) -> Self:
        has_had_links = len(self.themes.topics) > 0
        return replace(
            self,
            design=place_late(self.design, training, is_changed),
            themes=training.themes,
            theme_penalty=self.theme_penalty if has_had_links else USUAL_PENALTY,
        )

    @cached_property
    def _directions(self) -> Panels:
        """Items where distance is disagreement among real users; doubt keeps rare ones modest."""
        factors = self.user_rows[:, :-2]
        tastes = np.cov(factors, rowvar=False, ddof=0) + 0.1 * self.covariance[:-1, :-1]
        whitened = self.design[:, :-2] @ np.linalg.cholesky(tastes).astype(np.float32)
        return Panels.of(whitened / np.sqrt((whitened**2).sum(axis=1) + self.item_doubt)[:, None])

    @cached_property
    def _item_variances(self) -> Floats:
        """The noise of a usual person's rating, and the doubt."""
        return np.column_stack([self.error_variance * self.item_noisiness, self.item_doubt])

    @cached_property
    def _doubting(self) -> Doubting:
        precisions = 1 / self._item_variances[:, 0]
        return precisions, self.doubt.variances, self.stranger_doubt, self.features.fewest

    @cached_property
    def _for_folding(self) -> tuple[Any, ...]:
        return (
            *np.array([self.mean, 1 / self.deviation, self.noise_share], np.float32),
            *(self.design, 1 / self._item_variances.sum(axis=1)),
            *Prior(self.effects, self.covariance).padded(),
            *(self.features.basis, self.features.constants, self.steadiness),
            *(self.deviation**2 * self.trial_variance, self._doubting),
        )

    @cached_property
    def _for_forecasts(self) -> tuple[Any, ...]:
        numbers = self.mean, self.deviation, self.reach, self.noise_share, self.theme_penalty
        items = self.design, self._item_variances, self.companions, self.echoes
        return np.array(numbers, np.float32), *items, *self.themes.vectors

    def _profiles(self, histories: Histories, rows: Floats, noisiness: Floats) -> Floats:
        profiles = aligned_zeros(len(rows), rows.shape[1] + PAD)
        fill_profiles(histories.starts, histories.item, rows, noisiness, self._doubting, profiles)
        return profiles


def _item_evidence(part: Matrix, user_noisiness: Floats) -> Floats:
    """Each item's count of ratings, where a noisy rater's counts for less."""
    return part.by_item.sums(1 / user_noisiness)


def _errors(
    part: Matrix, model: Bayes, scale: Scale, pairs: int, tastes: Floats, noisiness: Floats
) -> tuple[Floats, Floats]:
    rows = part.by_user

    def study(some: slice) -> tuple[Floats, Floats]:
        return model.studied(rows.run(some), tastes[some], noisiness[some], scale, pairs)

    sums, needed = np.zeros((2, *model.companions.shape), np.float32), []
    most = np.clip(len(rows.item) / 4, 100_000, 2_000_000)
    for some_sums, some_needed in streamed(study, even_slices(rows.starts, most)):
        sums += some_sums
        needed.append(some_needed)
    return sums, np.concatenate(needed)
