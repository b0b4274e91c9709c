"""The SVD model: fitting, folding in a history, and predicting."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Self

import numpy as np

from rateagain.data.arrays import Floats, Ints
from rateagain.errors import InputError
from rateagain.kernels.compiling import kernel
from rateagain.kernels.threads import one_blas_thread
from rateagain.models.baselines import Baselines
from rateagain.models.histories import Histories
from rateagain.models.model import Forecast, Model, People
from rateagain.models.panels import Panels
from rateagain.models.products import row_product
from rateagain.models.svd.descent import Grid, Side
from rateagain.models.svd.settings import SvdSettings, penalty
from rateagain.models.training import Training
from rateagain.progress import tracked

_MOST_HIDDEN = 3_000
_HIDDEN_SHARE = 0.1
_HIDDEN_FOR = 0.6
"""The share of the epochs that pass before the hidden ratings set the margins, and join in."""
_FAR = 4.0
"""A rating more deviations out than this makes long factors, which need shorter steps."""
_LEAST_PENALTY = 1e-3
_DIVERGED = 1e3


@kernel
def _fill_products(users: Floats, user: Ints, items: Floats, item: Ints, products: Floats) -> None:
    for pair in range(len(products)):
        products[pair] = row_product(items, np.int64(item[pair]), users, np.int64(user[pair]))


def _products(users: Floats, user: Ints, items: Floats, item: Ints) -> Floats:
    products = np.empty(len(item), np.float32)
    _fill_products(users, user, items, item, products)
    return products


@dataclass(frozen=True, eq=False)
class Svd(Model):
    """Regularized SVD with biases, which Amatriain et al. take from Paterek, fitted by SGD.

        r(u, i) = mean + b(u) + b(i) + p(u) . q(i)

    It minimizes the squared errors plus, for each user and each item with n ratings,
    `(regularization * noise * n + prior) * |factors|^2 + pull * bias^2`, where ratings are
    standardized and `noise` is the variance that biases alone leave. `pull` is 4, or more
    on a side whose biases are faint.
    """

    name = "svd"
    Settings = SvdSettings

    regularization: float
    """The setting, times `noise`."""
    prior: float
    baselines: Baselines
    """For the units, the users' pull and the margins."""
    user_factors: Annotated[Floats, "float32: users width"]
    user_biases: Annotated[Floats, "float32: users"]
    item_factors: Annotated[Floats, "float32: items width"]
    item_biases: Annotated[Floats, "float32: items"]

    @classmethod
    def fit(cls, training: Training, settings: SvdSettings, seed: int) -> Self:
        random, ratings = np.random.default_rng(seed), training.by_user
        units = training.mean, training.deviation
        baselines = Baselines.of(ratings, training.by_item, units)
        summaries = baselines.profile(ratings)
        user_pull, item_pull = baselines.pulls(summaries)
        if user_pull != baselines.user_pull:
            baselines = replace(baselines, user_pull=user_pull)
            summaries = baselines.profile(ratings)
        settings = replace(settings, regularization=settings.regularization * baselines.noise)
        users = Side.start(ratings.counts, settings, user_pull, random)
        items = Side.start(ratings.item_counts, settings, item_pull, random)
        order = random.permutation(len(ratings.value))
        user, item = ratings.person[order], ratings.item[order]
        hidden = min(int(_HIDDEN_SHARE * len(order)), _MOST_HIDDEN)
        value = ratings.standardized(*units)[order]
        grid = Grid.of(user, item, value, hidden)
        user, item, truth = user[:hidden], item[:hidden], ratings.value[order[:hidden]]
        reveal = int(_HIDDEN_FOR * settings.epochs)
        first_rate = settings.learning_rate * _FAR / max(float(np.abs(value).max()), _FAR)
        for epoch in tracked(range(settings.epochs), "Fitting"):
            if epoch == reveal:
                scores = _products(users.factors, user, items.factors, item)
                scores += users.biases[user] + items.biases[item]
                reach = baselines.calibrated_reach(
                    summaries[user], item, scores, truth, training.scale
                )
            rate = first_rate * (1 - epoch / settings.epochs)
            grid.sweep(users, items, rate, with_hidden=epoch >= reveal)
            _refuse_divergence(items.biases, settings)
        for side in users, items:
            _refuse_divergence(side.factors, settings)
        learnt = users.factors, users.biases, items.factors, items.biases
        return cls(
            settings.regularization, settings.prior, replace(baselines, reach=reach), *learnt
        )

    def profile(self, histories: Histories) -> Floats:
        """With the items held still, a person's best factors and bias are a ridge regression."""
        width = self.item_factors.shape[1]
        values = histories.standardized(self.baselines.mean, self.baselines.deviation)
        penalties = penalty(self.regularization, self.prior, histories.counts)
        solved = np.zeros((len(histories), width + 1), np.float32)
        with one_blas_thread:
            for person in np.flatnonzero(histories.counts).tolist():
                own = histories.entries(person)
                item = histories.item[own]
                design = np.column_stack([self.item_factors[item], np.ones(len(item))])
                ridge = np.full(width + 1, max(penalties[person], _LEAST_PENALTY))
                ridge[-1] = self.baselines.user_pull
                target = design.T @ (values[own] - self.item_biases[item])
                solved[person] = np.linalg.solve(design.T @ design + np.diag(ridge), target)
        return np.column_stack([solved, self.baselines.profile(histories)])

    def profile_users(self, training: Training) -> Floats:
        summaries = self.baselines.profile(training.by_user)
        return np.column_stack([self.user_factors, self.user_biases, summaries])

    def predict(self, people: People, person: Ints, item: Ints) -> Forecast:
        rest = people.profiles[person, self.item_factors.shape[1] :]
        scores = _products(people.profiles, person, self.item_factors, item)
        return self.baselines.forecast(
            rest[:, 1:], item, scores + rest[:, 0] + self.item_biases[item]
        )

    def likeness(self, item: int) -> Floats:
        return self._directions.products_with(item).clip(-1, 1)

    @cached_property
    def _directions(self) -> Panels:
        lengths = np.linalg.norm(self.item_factors, axis=1, keepdims=True)
        return Panels.of(self.item_factors / np.maximum(lengths, 1e-6))


def _refuse_divergence(learnt: Floats, settings: SvdSettings) -> None:
    if not np.abs(learnt).max() < _DIVERGED:
        lower = min(settings.learning_rate / 5, SvdSettings.learning_rate)
        raise InputError(
            f"The svd diverged with a learning_rate of {settings.learning_rate:g}. "
            f"Set a lower one, such as {lower:g}."
        )
