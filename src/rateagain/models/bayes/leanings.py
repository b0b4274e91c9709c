"""A person's own leaning to each topic: a small ridge regression on what the factors miss.

It needs no other users, so loving one Vermeer lifts the others from the first rating on.
The steps share the scratch rows of `fill_forecasts`, one for each concept.
"""

from typing import Any

import numpy as np

from rateagain.data.arrays import Floats, Ints
from rateagain.kernels.compiling import step
from rateagain.models.sparse import Sparse

_SURPRISE, _CLAIM, _LEANING = 0, 3, 4
SCRATCH_COLUMNS = 5
_PASSES = 4


@step
def leaning_to(concept: Any, themes: Sparse, own: Floats) -> np.float32:
    leaning = np.float32(0)
    for link in range(themes.starts[concept], themes.starts[concept + 1]):
        at = np.uint64(link)
        leaning += themes.values[at] * own[np.uint32(themes.members[at]), _LEANING]
    return leaning


@step
def learn_leanings(history: Ints, themes: Sparse, penalty: np.float32, own: Floats) -> None:
    """By coordinate descent on the dual. The surprises are left with what remains of them."""
    rate = np.float32(1) / (np.float32(1) + penalty)
    for _ in range(_PASSES):
        for concept in history:
            left = own[concept, _SURPRISE] - leaning_to(concept, themes, own)
            change = (left - penalty * own[concept, _CLAIM]) * rate
            own[concept, _CLAIM] += change
            for link in range(themes.starts[concept], themes.starts[concept + 1]):
                at = np.uint64(link)
                own[np.uint32(themes.members[at]), _LEANING] += change * themes.values[at]
    for concept in history:
        own[concept, _SURPRISE] -= leaning_to(concept, themes, own)


@step
def forget_leanings(history: Ints, themes: Sparse, own: Floats) -> None:
    for concept in history:
        own[concept, _CLAIM] = 0
        for link in range(themes.starts[concept], themes.starts[concept + 1]):
            own[themes.members[link], _LEANING] = 0
