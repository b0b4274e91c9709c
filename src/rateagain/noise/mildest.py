"""Algorithm 1 of Amatriain et al. (2009), without its recursion.

A round of the paper keeps the milder of every two ratings within gamma, and rounds go on until all
that are left lie within gamma. So a value survives one round more than the longest-lived of the
less mild values within its reach, and of those only the nearest on each side can be that one. One
walk inward from both ends of the sorted values finds every lifetime.
"""

import sys
from collections.abc import Callable
from functools import cache

import numpy as np

from rateagain.data.arrays import Floats, Ints
from rateagain.noise.pairs import Pairs

_SLACK = 1e-6
"""Of the scale's range: 0.4 - 0.1 is not 0.3 in floats."""
_WORTH_NUMBA = 30_000
"""Python gets through this many repeats in the time that Numba takes to import."""


def mildest(pairs: Pairs, gamma: float) -> tuple[Floats, Ints]:
    """Each pair's denoised rating, NaN if it is dropped, and three counts of repeated pairs.

    They count agreements, mild disagreements and strong ones.
    """
    scale = pairs.ratings.scale
    result, tally = pairs.values[pairs.starts[:-1]], np.zeros(3, np.int64)
    room = int(pairs.counts.max(initial=0))
    is_compiled = pairs.repeats >= _WORTH_NUMBA or (pairs.repeats and "numba" in sys.modules)
    (_compiled() if is_compiled else _fill)(
        pairs.repeated,
        pairs.starts,
        pairs.values,
        float(scale.low + scale.high),
        float(gamma),
        _SLACK * scale.span,
        np.empty(room, np.int64),
        np.empty(room, np.int64),
        result,
        tally,
    )
    return result, tally


@cache
def _compiled() -> Callable[..., None]:
    from rateagain.kernels.compiling import kernel

    return kernel(_fill)


def _fill(
    repeated: Ints,
    starts: Ints,
    values: Floats,
    ends: float,
    gamma: float,
    slack: float,
    order: Ints,
    lifetime: Ints,
    result: Floats,
    tally: Ints,
) -> None:
    def is_milder(upper: int, lower: int) -> bool:
        """Whether the higher of two ratings is nearer the middle, or as near and given later."""
        lean = values[upper] + values[lower] - ends
        return bool(upper > lower if abs(lean) <= slack else lean < 0)

    def sort(first: int, count: int) -> None:
        """Shell sort: quick for two ratings, and not quadratic for thousands."""
        for place in range(count):
            order[place] = first + place
        gap = count
        while gap > 1:
            gap = gap // 3 + 1 if gap > 2 else 1
            for place in range(gap, count):
                row, at = order[place], place
                while at >= gap and values[order[at - gap]] > values[row]:
                    order[at] = order[at - gap]
                    at -= gap
                order[at] = row

    reach = gamma + slack
    for pair in repeated:
        first, count = starts[pair], starts[pair + 1] - starts[pair]
        sort(first, count)
        spread = values[order[count - 1]] - values[order[0]]
        tally[int(spread > slack) + int(spread > reach)] += 1

        # Equal values become one, which has agreed with itself and dates from its last trial.
        distinct = 0
        for place in range(count):
            row = order[place]
            if distinct and values[row] - values[order[distinct - 1]] <= slack:
                order[distinct - 1], lifetime[distinct - 1] = max(row, order[distinct - 1]), 1
            else:
                order[distinct], lifetime[distinct] = row, 0
                distinct += 1

        low, high = 0, distinct - 1
        while low <= high:
            at = low if is_milder(order[high], order[low]) else high
            for beyond in (low - 1, high + 1):
                if (
                    0 <= beyond < distinct
                    and abs(values[order[beyond]] - values[order[at]]) <= reach
                ):
                    lifetime[at] = max(lifetime[at], lifetime[beyond] + 1)
            low, high = (low + 1, high) if at == low else (low, high - 1)

        low, high, rounds = 0, distinct - 1, 0
        while rounds == 0 or (low < high and values[order[high]] - values[order[low]] > reach):
            rounds += 1
            while low <= high and lifetime[low] < rounds:
                low += 1
            while low <= high and lifetime[high] < rounds:
                high -= 1
        for at in range(low + 1, high + 1):
            if lifetime[at] >= rounds and is_milder(order[at], order[low]):
                low = at
        result[pair] = values[order[low]] if low <= high else np.nan
