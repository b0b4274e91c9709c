"""From a profile and an item to the rating to expect, and how far it may stray."""

from typing import Any

import numpy as np

from rateagain.data.arrays import Floats, Ints
from rateagain.kernels.compiling import kernel, step
from rateagain.kernels.lanes import PAD, prefetch
from rateagain.models.bayes.echoes import echo_of
from rateagain.models.bayes.leanings import forget_leanings, leaning_to, learn_leanings
from rateagain.models.bayes.profiles import DOUBT, NOISINESS
from rateagain.models.bayes.repeats import worth_in_kernel
from rateagain.models.products import row_product
from rateagain.models.sparse import Sparse

_AHEAD = 3


@step
def _fetch_row(table: Floats | Ints, row: Any) -> None:
    for cell in range(0, table.shape[1], PAD):
        prefetch(table, row * table.shape[1] + cell)


@step
def _variances(profile: Floats, item_variances: Floats, item: Any) -> tuple[Any, Any]:
    """Of a rating about the model's true value, and of that value."""
    return profile[NOISINESS] * item_variances[item, 0], profile[DOUBT] + item_variances[item, 1]


@kernel
def fill_surprises(
    starts: Ints,
    item: Ints,
    value: Floats,
    design: Floats,
    item_variances: Floats,
    profiles: Floats,
    found: Floats,
) -> None:
    """How far each standardized rating lies above what the factors give, its noise, its doubt."""
    for person in range(len(starts) - 1):
        for entry in range(starts[person], starts[person + 1]):
            rated = np.uint32(item[entry])
            found[0, entry] = value[entry] - row_product(design, rated, profiles, person)
            found[1, entry], found[2, entry] = _variances(profiles[person], item_variances, rated)


@kernel
def fill_forecasts(
    person: Ints,
    asked: Ints,
    starts: Ints,
    item: Ints,
    value: Floats,
    trials: Floats,
    profiles: Floats,
    own: Floats,
    expected: Floats,
    margins: Floats,
    numbers: Floats,
    design: Floats,
    item_variances: Floats,
    companions: Ints,
    weights: Floats,
    theme_starts: Ints,
    theme_members: Ints,
    theme_values: Floats,
) -> None:
    """Factors, leanings, echoes, then the pair's own trials. `own` is left as zeros."""
    mean, deviation, reach = numbers[0], numbers[1], numbers[2]
    noise_share, theme_penalty = numbers[3], numbers[4]
    one, themes = np.float32(1), Sparse(theme_starts, theme_members, theme_values)
    has_themes = len(theme_members) > 0 and theme_penalty > 0
    pair, inverse_deviation = 0, one / deviation
    while pair < len(person):
        who = person[pair]
        entries = range(starts[who], starts[who + 1])
        for entry in entries:
            rated = np.uint32(item[entry])
            standardized = (value[entry] - mean) * inverse_deviation
            own[rated, 0] = standardized - row_product(design, rated, profiles, who)
            own[rated, 1], own[rated, 2] = 1, trials[entry]
        history = item[starts[who] : starts[who + 1]]
        if has_themes:
            learn_leanings(history, themes, theme_penalty, own)
        while pair < len(person) and person[pair] == who:
            target, soon = np.uint32(asked[pair]), asked[min(pair + _AHEAD, len(asked) - 1)]
            _fetch_row(companions, soon)
            _fetch_row(weights, soon)
            _fetch_row(design, soon)
            echo = echo_of(companions[target], weights[target], own)
            known = np.float32(0)  # The share of the personal taste that its trials have revealed.
            if own[target, 1]:
                known = (one - noise_share) * worth_in_kernel(own[target, 2], noise_share)
                echo += known * (own[target, 0] - echo)
            if has_themes:
                echo += leaning_to(target, themes, own)
            expected[pair] = (row_product(design, target, profiles, who) + echo) * deviation + mean
            noise, doubt = _variances(profiles[who], item_variances, target)
            variance = noise * (one - known * (one - noise_share)) + doubt * (one - known) ** 2
            margins[pair] = np.sqrt(variance) * (reach * deviation)
            pair += 1
        for entry in entries:
            own[item[entry], 0] = own[item[entry], 1] = 0
        if has_themes:
            forget_leanings(history, themes, own)
