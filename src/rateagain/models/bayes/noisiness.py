"""How noisy each row is. `errors` are a row's squared errors, in units of the usual variance."""

import math
from typing import Any

import numpy as np

from rateagain.data.arrays import Floats, Ints
from rateagain.kernels.compiling import step

USUAL_STEADINESS = 13.0

_STEADINESS_CHOICES = np.array([4, 6, 9, 13, 20, 30, 50, 100, 300.0])[:, None]
_CAUTION = 16
"""Steadiness added for weighing ratings. Someone who always gives the top rating makes no errors
without being any more informative, and with full weight would drag every item upwards."""


def precision_belief(steadiness: float, freedom: Any, errors: Any) -> tuple[Any, Any]:
    """The shape and rate of the Gamma distribution of the weight that each row's ratings get."""
    return (steadiness + _CAUTION + freedom) / 2, (steadiness + _CAUTION + errors) / 2


def expected_noisiness(steadiness: float, freedom: Any, errors: Any) -> Any:
    """Each row's error variance, as a multiple of the usual."""
    return (steadiness + errors) / (steadiness + freedom - 2)


belief_in_kernel, noisiness_in_kernel = step(precision_belief), step(expected_noisiness)


class Steadiness:
    """Rows' precisions are Gamma(s/2, s/2): the steadier the side, the more alike they are."""

    def __init__(self, freedom: Floats | Ints) -> None:
        self._freedom = freedom
        distinct, rows = np.unique(np.round(freedom), return_counts=True)
        choices = _STEADINESS_CHOICES
        log_gamma = np.vectorize(math.lgamma)
        terms = log_gamma((choices + distinct) / 2) - log_gamma(choices / 2)
        self._constant = (terms + choices / 2 * np.log(choices)) @ rows

    def likeliest(self, squared_errors: Floats) -> float:
        """The choice that best explains each row's errors, with its own precision summed out."""
        choices = _STEADINESS_CHOICES
        misfit = (choices + np.round(self._freedom)) / 2 * np.log(choices + squared_errors)
        belief = -(np.log(choices[:, 0] / USUAL_STEADINESS) ** 2) / 2
        return float(choices[np.argmax(self._constant - misfit.sum(axis=1) + belief), 0])
