"""A sheet of questions to send out, which gives away no earlier answer."""

import numpy as np
import polars as pl

from rateagain.asking.chosen import NEW, Chosen
from rateagain.data.arrays import Floats, sums_by
from rateagain.data.ratings import Ratings
from rateagain.data.vocabulary import frame_of, picked
from rateagain.recommender.collection import Collection

_QUESTIONS = pl.Series(["rate", "rerate"])
_AT_RANDOM = pl.Series([None, False, True], dtype=pl.Boolean)
_WHYS = {
    "known item": "You probably know it, and the answer says much about other items.",
    "known topic": "You probably know it, and the answer bears on all its items.",
    "item": "You may not know it, but an answer would say much about other items.",
    "topic": "You may not know it, but an answer would bear on all its items.",
    "again": "A second look shows how firm an opinion is.",
    "popular": "Many people have rated it.",
    "entropy0": "Many people have rated it, and they disagree.",
    "random": "Drawn at random.",
}
_WHY_TEXTS = pl.Series(list(_WHYS.values()))


def as_sheet(
    collection: Collection, answers: Ratings, chosen: Chosen, strategy: str, seed: int
) -> pl.DataFrame:
    """Users come by their first question's worth. A re-rating's reason is always the same."""
    if strategy not in ("value", "popular", "entropy0") and (chosen.row != NEW).any():
        chosen = _blinded(chosen, seed)
    first_of_user = np.full(len(answers.users), len(chosen.user))
    np.minimum.at(first_of_user, chosen.user, np.arange(len(chosen.user)))
    chosen = chosen.take(np.argsort(first_of_user[chosen.user], kind="stable"))
    is_again, is_topic = chosen.row != NEW, collection.is_topic[chosen.item]
    names = list(_WHYS)
    why = names.index(strategy) if strategy in names else is_topic + 2 * (chosen.chance < 0.5)
    value: Floats = (
        chosen.value if strategy in ("value", "surprise") else np.full(len(is_again), np.nan)
    )
    trial = np.ones(len(is_again), np.int64)
    trial[is_again] += answers.trial[chosen.row[is_again]]
    return frame_of(
        {
            "user": answers.users.take(chosen.user),
            **collection.named(chosen.item),
            "kind": collection.kinds(chosen.item),
            "question": picked(_QUESTIONS, is_again),
            "value": pl.Series(value, nan_to_null=True),
            "why": picked(_WHY_TEXTS, np.where(is_again, names.index("again"), why)),
            "trial": trial,
            "at_random": picked(_AT_RANDOM, is_again * (1 + chosen.at_random)),
            "rating": pl.Series(np.full(len(trial), np.nan), nan_to_null=True),
        }
    )


def _blinded(chosen: Chosen, seed: int) -> Chosen:
    """These strategies rank by the earlier rating, so order and value would give it away."""
    chosen = chosen.take(np.random.default_rng([seed, 1]).permutation(len(chosen.user)))
    mean = sums_by(chosen.user, chosen.value) / np.bincount(chosen.user).clip(1)
    chosen = chosen._replace(value=mean[chosen.user])
    return chosen.take(np.argsort(-chosen.value, kind="stable"))
