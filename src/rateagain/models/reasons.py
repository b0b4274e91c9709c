"""Which of a person's ratings raised an item's score: the model is asked without each."""

from typing import NamedTuple

import numpy as np

from rateagain.data.arrays import Floats, Ints
from rateagain.models.model import People
from rateagain.models.ranking import Audience, Ranker
from rateagain.models.shortlist import like_probability

_ALL_TRIED = 40
"""Of a longer history only the likeliest reasons are tried, so the cost stays linear."""
_LEAST_EFFECT = 0.005


class Reason(NamedTuple):
    target: int
    """The concept explained."""
    item: int
    rating: float
    effect: float
    """The share of the score that goes without this rating."""
    topics: list[int]
    """Those that tie the two, strongest first."""


def reasons_for(
    ranker: Ranker, audience: Audience, person: int, items: Ints, n: int
) -> list[list[Reason]]:
    """For each of `items`, up to `n` reasons, the strongest first."""
    histories, seen = audience.people.histories, audience.seen
    own, all_seen = histories.entries(person), seen.entries(person)
    rated, rating = histories.item[own], histories.value[own]
    if not len(rated):
        return [[] for _ in items]
    start, terms = ranker.affinity.terms(seen.item[all_seen], seen.value[all_seen], items)
    whole = start + terms.sum(axis=0)
    terms = terms[seen.item[all_seen].searchsorted(rated)]
    ties = ranker.affinity.themes.ties(rated, items)
    tried = _likeliest(terms, ties, rating, max(n, _ALL_TRIED // len(items), 4))

    without = histories.without_each(person, tried)
    who = np.arange(len(without), dtype=np.int32).repeat(len(items))
    item = items[None].repeat(len(without), axis=0).ravel()
    forecast = ranker.model.predict(People(without, ranker.model.profile(without)), who, item)
    affinity = np.concatenate([whole - terms[tried], whole[None]])
    affinity = np.maximum(affinity, ranker.affinity.floor[items])
    scores = affinity * like_probability(forecast, ranker.scale).reshape(affinity.shape)
    effects = (1 - scores[:-1] / scores[-1]) * (rated[tried, None] != items)

    def reason(place: int, column: int) -> Reason:
        entry = tried[place]
        topics = ranker.affinity.themes.strongest(items[column], ties[entry, column])
        return Reason(
            int(items[column]),
            int(rated[entry]),
            float(rating[entry]),
            float(effects[place, column]),
            topics,
        )

    strongest = (-effects).argsort(axis=0, kind="stable")[:n].T.tolist()
    return [
        [reason(place, column) for place in places if effects[place, column] >= _LEAST_EFFECT]
        for column, places in enumerate(strongest)
    ]


def _likeliest(terms: Floats, ties: Floats, rating: Floats, each: int) -> Ints:
    if len(rating) <= _ALL_TRIED:
        return np.arange(len(rating))
    closeness = terms / np.abs(terms).max(axis=0).clip(1e-20) + ties.sum(axis=2)
    warmth = 1 + (rating - rating.mean()) / (rating.std() + 1e-6)
    return np.unique(np.argsort(-closeness * warmth.clip(0.1)[:, None], axis=0)[:each])
