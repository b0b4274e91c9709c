"""What the user alone and the item alone say of a rating, and how far to trust a model beyond it.

The baseline is `mean + user bias + item bias`. A bias is the sum of its row's residuals over
`count + pull`. All but `mean` and `deviation` are in standard deviations of the ratings.
"""

from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np

from rateagain.data.arrays import Floats, Ints
from rateagain.data.scale import Scale
from rateagain.kernels.compiling import kernel
from rateagain.models.histories import Histories
from rateagain.models.model import NORMAL_REACH, Forecast

BIAS, SQUARES, COUNT = range(3)
"""The columns that sum up a user or an item. The squares are of the residuals."""
PULL = 4.0
NO_BIAS = 1e30
"""A pull that leaves nothing of a bias."""

_ROUNDS = 4
_GUESSES = 15
"""A row's variance starts from this many ratings' worth of everyone's."""
_HALF_KNOWN = 4
"""With this many ratings, a row gets half of what the model gains over the baseline."""
_GUESSED_CHECKS = 20
"""With this many hidden ratings, they and the normal distribution have an equal say."""
_LEAST_REACH = 0.05
_USUAL_COUNT = 20
"""Rows with far fewer ratings say little of how much biases vary."""
_LEAST_BIAS_VARIANCE = 1e-3


@kernel
def _fill_summaries(
    starts: Ints, other: Ints, value: Floats, other_biases: Floats, pull: float, summaries: Floats
) -> None:
    for row in range(len(starts) - 1):
        others, values = other[starts[row] : starts[row + 1]], value[starts[row] : starts[row + 1]]
        summed = squares = 0.0
        for at in range(len(others)):
            residual = values[at] - other_biases[np.uint32(others[at])]
            summed += residual
            squares += residual * residual
        count = len(others)
        bias = summed / (count + pull) if count else 0.0
        summaries[row, BIAS], summaries[row, COUNT] = bias, count
        summaries[row, SQUARES] = max(squares - 2 * bias * summed + count * bias * bias, 0.0)


def _summaries(rows: Histories, values: Floats, others: Floats, pull: float) -> Floats:
    summaries = np.empty((len(rows), 3), np.float32)
    _fill_summaries(rows.starts, rows.item, values, others[:, BIAS].copy(), pull, summaries)
    return summaries


@dataclass(frozen=True, eq=False)
class Baselines:
    mean: float
    deviation: float
    user_pull: float
    noise: float
    """The variance that the baseline leaves."""
    items: Annotated[Floats, "float32: items 3"]
    reach: float = NORMAL_REACH
    """The 80% margin of a well known user and item, in deviations of the baseline's error."""

    def __post_init__(self) -> None:
        if not (self.deviation > 0 and self.noise > 0 and self.reach > 0 and self.user_pull >= 0):
            raise ValueError("The baselines are out of range")

    @classmethod
    def of(
        cls,
        by_user: Histories,
        by_item: Histories,
        units: tuple[float, float],
        user_pull: float = PULL,
        item_pull: float = PULL,
    ) -> Self:
        """`units` are the mean and the deviation of the ratings."""
        user_values, item_values = by_user.standardized(*units), by_item.standardized(*units)
        users: Floats = np.zeros((len(by_user), 3), np.float32)
        for _ in range(_ROUNDS):
            items = _summaries(by_item, item_values, users, item_pull)
            users = _summaries(by_user, user_values, items, user_pull)
        # Each bias uses up a share of a degree of freedom.
        spent = sum(
            float((rows.counts / np.maximum(rows.counts + pull, 1)).sum())
            for rows, pull in ((by_user, user_pull), (by_item, item_pull))
        )
        squares = float(users[:, SQUARES].sum(dtype=np.float64))
        return cls(*units, user_pull, (squares + 1) / (max(len(user_values) - spent, 0) + 1), items)

    def pulls(self, users: Floats) -> tuple[float, float]:
        """For the users, given their `profile`, and the items: harder where biases are faint."""
        return self._pull(users), self._pull(self.items)

    def _pull(self, rows: Floats) -> float:
        """The noise over the variance of the biases, by the method of moments."""
        bias, _, count = rows[rows[:, COUNT] > 0].T.astype(np.float64)
        means = bias * (count + PULL) / count
        weight = (count / (count + _USUAL_COUNT)) ** 2
        variance = (means**2 - self.noise / count) @ weight / weight.sum()
        # Each side's biases have taken up some of the other's, so the variance is too low.
        return max(self.noise / max(1.5 * float(variance), _LEAST_BIAS_VARIANCE), PULL)

    def profile(self, histories: Histories) -> Floats:
        values = histories.standardized(self.mean, self.deviation)
        return _summaries(histories, values, self.items, self.user_pull)

    def forecast(self, users: Floats, item: Ints, score: Floats) -> Forecast:
        """From each pair's row of `profile`, its item, and its standardized prediction."""
        spread, known = self._spread_and_known(users, item)
        reach = NORMAL_REACH + (self.reach - NORMAL_REACH) * known
        return Forecast(self.mean + self.deviation * score.astype(np.float64), reach * spread)

    def calibrated_reach(
        self, users: Floats, item: Ints, score: Floats, truth: Floats, scale: Scale
    ) -> float:
        """The `reach` that holds 80% of some ratings that the model did not see."""
        spread, known = self._spread_and_known(users, item)
        errors = truth - self.forecast(users, item, score).mean
        errors[scale.is_overshot(truth, errors)] = 0
        excess = (np.abs(errors) / spread - NORMAL_REACH)[known > 0] / known[known > 0]
        if not len(excess):
            return NORMAL_REACH
        say = float(known.sum() / (known.sum() + _GUESSED_CHECKS))
        return max(NORMAL_REACH + say * float(np.quantile(excess, 0.8)), _LEAST_REACH)

    def _spread_and_known(self, users: Floats, item: Ints) -> tuple[Floats, Floats]:
        """The deviation of the baseline's error, and from 0 to 1 how well the pair is known."""
        bias_variance = max(1 - self.noise, 0) / 2
        variance: Floats = np.full(len(item), self.noise)
        doubt, known = np.zeros(len(item)), np.ones(len(item))
        for rows in users, self.items.take(item, axis=0):
            count = rows[:, COUNT]
            variance *= (rows[:, SQUARES] / self.noise + _GUESSES) / (count + _GUESSES)
            doubt += bias_variance / (1 + count * (bias_variance / self.noise))
            known *= count / (count + _HALF_KNOWN)
        return self.deviation * np.sqrt(variance + doubt), known
