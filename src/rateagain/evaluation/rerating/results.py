"""Errors pooled over the splits, and intervals from resampling the users."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import TypeAlias

import numpy as np

from rateagain.data.arrays import Floats
from rateagain.evaluation.report.blocks import Estimate
from rateagain.evaluation.rerating.split import Design
from rateagain.evaluation.resampling import Resampling, gain_from, ratio

Scored: TypeAlias = tuple[Hashable, str]
"""An arm, which is one way to make a training set, and the name of a target."""
Outcome: TypeAlias = tuple[dict[Hashable, Floats], dict[Hashable, float]]
"""The `errors` and the `shares` of one split."""


class Results:
    """Methods give an array: the figure itself, followed by its value in every draw."""

    def __init__(self, design: Design, outcomes: Iterable[Outcome]) -> None:
        self.design, self.trials = design, design.trials
        self._errors: dict[Hashable, Floats] = {}
        shares = defaultdict(list)
        for errors, own_shares in outcomes:
            for key, sums in errors.items():
                self._errors[key] = self._errors.get(key, 0) + sums
            for key, share in own_shares.items():
                shares[key].append(share)
        self.shares = {key: float(np.mean(values)) for key, values in shares.items()}
        self._is_tested = np.any([counts > 0 for _, counts in self._errors.values()], axis=0)
        self._users = Resampling(int(self._is_tested.sum()), [design.seed, 2])

    def rmse(self, model: str, arm: Hashable, target: str) -> Floats:
        squares, counts = self._errors[model, arm, target][:, self._is_tested]
        return np.sqrt(self._users.pooled(squares, counts))

    def gain(self, models: list[str], arm: Hashable, over: Hashable, target: str) -> Floats:
        """The share by which `arm` lowers RMSE, as a mean over `models`."""
        return self.fall(models, (over, target), (arm, target))

    def fall(self, models: list[str], before: Scored, after: Scored) -> Floats:
        """`gain`, where the target may change too."""
        kept = [ratio(self.rmse(model, *after), self.rmse(model, *before)) for model in models]
        return gain_from(np.mean(kept, axis=0))

    def estimate(self, draws: Floats) -> Estimate:
        return self._users.estimate(draws)
