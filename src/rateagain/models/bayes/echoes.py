"""What the factors miss: liking one item more than expected says the same of its companions."""

import numpy as np

from rateagain.data.arrays import Floats, Ints
from rateagain.kernels.compiling import step
from rateagain.models.companions import Companions

# Fitted once, on validation rows of nine sets from sparse to complete.
_TIE_WEIGHT, _TIE_UNIT, _TIE_POWER = 0.25, 0.2, 2.65
_EVIDENCE_WEIGHT, _CHANCE, _SHRINKAGE = 2.4, 1.25, 64


def tie_weights(companions: Companions) -> Floats:
    return np.asarray(_TIE_WEIGHT * (np.minimum(companions.tie, 1) / _TIE_UNIT) ** _TIE_POWER, "f")


def echo_weights(sums: Floats, companions: Companions) -> Floats:
    """How much a surprise at each companion carries over to the item.

    A close tie gives some weight by itself. More comes from surprises at the two having gone
    together beyond chance. `sums` are the `shared_sums` of surprises, in units of their noise.
    """
    products, raters = sums
    evidence = np.maximum(products - _CHANCE * np.sqrt(raters), 0) / (raters + _SHRINKAGE)
    return np.asarray(_EVIDENCE_WEIGHT * evidence + tie_weights(companions), np.float32)


@step
def echo_of(companions: Ints, weights: Floats, own: Floats) -> np.float32:
    # Two sums of each kind, so that one addition need not wait for the last.
    echo = other_echo = weight = other_weight = np.float32(0)
    for place in range(len(companions) // 2):
        first, second = np.uint32(companions[2 * place]), np.uint32(companions[2 * place + 1])
        echo += weights[2 * place] * own[first, 0]
        weight += weights[2 * place] * own[first, 1]
        other_echo += weights[2 * place + 1] * own[second, 0]
        other_weight += weights[2 * place + 1] * own[second, 1]
    return (echo + other_echo) / (np.float32(1) + weight + other_weight)
