"""Reasons as data and as sentences. They name the person's own ratings and nothing else."""

import numpy as np
import polars as pl

from rateagain.data.arrays import Ints
from rateagain.data.vocabulary import frame_of
from rateagain.models.ranking import Audience
from rateagain.models.reasons import Reason, reasons_for
from rateagain.progress import tracked
from rateagain.recommender.collection import Collection
from rateagain.recommender.engine import Engine
from rateagain.recommender.estimates import ranks_to

_IN_A_SENTENCE = 2
_TOPICS_NAMED = 2
_NO_TOPICS = pl.Series([[]], dtype=pl.List(pl.String))


def reason_frame(
    collection: Collection, engine: Engine, audience: Audience, person: int, item: Ints, n: int
) -> pl.DataFrame:
    is_known = item[0] < len(collection.ids)
    reasons = reasons_for(engine.ranker, audience, person, item, n)[0] if is_known else []
    rated = np.array([reason.item for reason in reasons], np.int32)
    topics = [_shared(collection, reason) for reason in reasons]
    texts = [_sentence(collection, [reason]) for reason in reasons]
    return frame_of(
        {
            "rank": ranks_to(len(reasons)),
            **collection.named(rated),
            "kind": collection.kinds(rated),
            "rating": np.array([reason.rating for reason in reasons], np.float64),
            "effect": np.array([reason.effect for reason in reasons], np.float64),
            "topics": (
                pl.Series("", topics, _NO_TOPICS.dtype)
                if any(topics)
                else _NO_TOPICS.new_from_index(0, len(topics))
            ),
            "sentence": pl.Series("", texts, pl.String),
        }
    )


def sentences(
    collection: Collection, engine: Engine, audience: Audience, person: Ints, item: Ints
) -> pl.Series:
    """One for each pair. A person's pairs are adjacent."""
    starts = np.flatnonzero(np.diff(person, prepend=-1))
    lists = list(zip(person[starts], np.split(item, starts)[1:], strict=True))
    texts = [
        _sentence(collection, reasons)
        for who, items in tracked(lists, "Explaining")
        for reasons in reasons_for(engine.ranker, audience, who, items, _IN_A_SENTENCE)
    ]
    return pl.Series(texts, dtype=pl.String)


def _sentence(collection: Collection, reasons: list[Reason]) -> str:
    if not reasons:
        return "None of your ratings raised this one."
    clauses: dict[str, list[str]] = {}
    for reason in reasons:
        topics = [] if collection.is_topic[reason.item] else _shared(collection, reason)
        # What a low rating adds is only that they came across it.
        verb, what = "know", f"“{collection.labels[reason.item]}”"
        if reason.rating > collection.ratings.scale.middle:
            verb, what = "rated", f"{what} {round(reason.rating, 2):g}"
        shared = f" (shares {' and '.join(topics)})" if topics else ""
        clauses.setdefault(verb, []).append(what + shared)
    said = (f"{verb} {' and '.join(whats)}" for verb, whats in clauses.items())
    return f"Because you {' and '.join(said)}."


def _shared(collection: Collection, reason: Reason) -> list[str]:
    """The topics that both really have: a topic's vector also holds those that come with it."""
    links, topics = collection.concepts.topics, reason.topics
    for concept in (reason.item, reason.target) if topics else ():
        own = links.members[links.starts[concept] : links.starts[concept + 1]].tolist()
        topics = [topic for topic in topics if topic == concept or topic in own]
    return [collection.labels[topic] for topic in topics[:_TOPICS_NAMED]]
