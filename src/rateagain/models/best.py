"""Keeping the best few of a stream: a heap whose root is the worst one kept.

Of equal scores the lower number is the better, so that no result depends on the order of offers.
"""

import numpy as np

from rateagain.data.arrays import Floats, Ints, Mask
from rateagain.kernels.compiling import kernel, step


@step
def _is_worse(score: float, number: int, other_score: float, other_number: int) -> bool:
    return (score < other_score) | ((score == other_score) & (number > other_number))


@step
def _replace_root(scores: Floats, numbers: Ints, size: int, score: float, number: int) -> None:
    at = 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        last = min(child + 1, size - 1)
        child += _is_worse(scores[last], numbers[last], scores[child], numbers[child])
        if not _is_worse(scores[child], numbers[child], score, number):
            break
        scores[at], numbers[at] = scores[child], numbers[child]
        at = child
    scores[at], numbers[at] = score, number


@step
def offer(scores: Floats, numbers: Ints, score: float, number: int) -> None:
    """Keep this one if it beats the worst kept. A new heap is full of equal, hopeless entries."""
    if _is_worse(scores[0], numbers[0], score, number):
        _replace_root(scores, numbers, len(scores), score, number)


@step
def sort_best(scores: Floats, numbers: Ints) -> None:
    """Turn the heap into a list with the best first."""
    for size in range(len(scores) - 1, 0, -1):
        score, number = scores[size], numbers[size]
        scores[size], numbers[size] = scores[0], numbers[0]
        _replace_root(scores, numbers, size, score, number)


@kernel
def _keep_open(values: Floats, is_open: Mask, scores: Floats, numbers: Ints) -> int:
    for place in range(len(scores)):
        scores[place], numbers[place] = -np.inf, len(values)
    worst, kept = scores[0], 0
    for number, value in enumerate(values):
        if value > worst and is_open[number]:
            offer(scores, numbers, value, number)
            worst, kept = scores[0], kept + 1
    sort_best(scores, numbers)
    return min(kept, len(scores))


def best_open(values: Floats, is_open: Mask, n: int) -> tuple[Floats, Ints]:
    """The `n` highest of the open values, best first, and their numbers."""
    n = min(n, len(values))
    scores, numbers = np.empty(n), np.empty(n, np.int32)
    count = _keep_open(values, is_open, scores, numbers)
    return scores[:count], numbers[:count]
