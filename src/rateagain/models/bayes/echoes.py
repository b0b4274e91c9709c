"""What the factors miss: liking one item more than expected says the same of its companions."""

import numpy as np

from rateagain.data.arrays import Floats, Ints
from rateagain.kernels.compiling import kernel, step
from rateagain.models.bayes.leanings import forget_leanings, leaning_to, learn_leanings
from rateagain.models.bayes.repeats import worth_in_kernel
from rateagain.models.companions import Companions
from rateagain.models.products import row_product
from rateagain.models.sparse import Sparse

# Fitted once, on validation rows of nine sets from sparse to complete.
_TIE_WEIGHT, _TIE_UNIT, _TIE_POWER = 0.25, 0.2, 2.65
_EVIDENCE_WEIGHT, _CHANCE, _SHRINKAGE = 2.4, 1.25, 64


@kernel
def fill_surprises(
    starts: Ints, item: Ints, value: Floats, design: Floats, profiles: Floats, surprises: Floats
) -> None:
    """How far each standardized rating lies above what the factors give."""
    for person in range(len(starts) - 1):
        for entry in range(starts[person], starts[person + 1]):
            surprises[entry] = value[entry] - row_product(design, item[entry], profiles, person)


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
def _echo(companions: Ints, weights: Floats, own: Floats) -> np.float32:
    # Two sums of each kind, so that one addition need not wait for the last.
    echo = other_echo = weight = other_weight = np.float32(0)
    for place in range(len(companions) // 2):
        first, second = np.uint32(companions[2 * place]), np.uint32(companions[2 * place + 1])
        echo += weights[2 * place] * own[first, 0]
        weight += weights[2 * place] * own[first, 1]
        other_echo += weights[2 * place + 1] * own[second, 0]
        other_weight += weights[2 * place + 1] * own[second, 1]
    return (echo + other_echo) / (np.float32(1) + weight + other_weight)


@kernel
def fill_expectations(
    person: Ints,
    asked: Ints,
    starts: Ints,
    item: Ints,
    value: Floats,
    trials: Floats,
    mean: np.float32,
    inverse_deviation: np.float32,
    design: Floats,
    profiles: Floats,
    companions: Ints,
    weights: Floats,
    themes: Sparse,
    theme_penalty: np.float32,
    noise_share: np.float32,
    own: Floats,
    expected: Floats,
    settled: Floats,
) -> None:
    """The standardized rating to expect: factors, leanings, echoes, then its own trials.

    `settled` gets the share of the personal taste for the item that those trials have revealed.
    """
    one = np.float32(1)
    pair, has_themes = 0, len(themes.members) > 0 and theme_penalty > 0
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
            target = np.uint32(asked[pair])
            echo = _echo(companions[target], weights[target], own)
            known = np.float32(0)
            if own[target, 1]:
                known = (one - noise_share) * worth_in_kernel(own[target, 2], noise_share)
                echo += known * (own[target, 0] - echo)
            if has_themes:
                echo += leaning_to(target, themes, own)
            expected[pair] = row_product(design, target, profiles, who) + echo
            settled[pair] = known
            pair += 1
        for entry in entries:
            own[item[entry], 0] = own[item[entry], 1] = 0
        if has_themes:
            forget_leanings(history, themes, own)
