"""What a catalogue adds to affinity: a walk through topics, and a start for new items."""

import numpy as np

from rateagain.data.arrays import Floats, Ints, sums_by
from rateagain.kernels.compiling import step
from rateagain.models.concepts import Concepts
from rateagain.models.sparse import Sparse
from rateagain.models.themes import rarity
from rateagain.models.training import Corpus

_WALK_WEIGHT = 0.6
_RELATED = 0.5
_UNRATED_COUNT = 0.5


@step
def walk(
    history: Ints,
    value: Floats,
    middle: np.float32,
    themes: Sparse,
    arrivals: Sparse,
    shares: Floats,
    row: Floats,
) -> None:
    """From the liked concepts of a history to their topics, and on to those topics' concepts."""
    for entry, item in enumerate(history):
        liking = max(value[entry] - middle, np.float32(0))
        for link in range(themes.starts[item], themes.starts[item + 1]):
            shares[themes.members[link]] += liking * themes.values[link] * themes.values[link]
    for item in history:
        for topic in themes.members[themes.starts[item] : themes.starts[item + 1]]:
            share, shares[topic] = shares[topic], 0
            if share:
                for link in range(arrivals.starts[topic], arrivals.starts[topic + 1]):
                    at = np.uint64(link)
                    row[np.uint32(arrivals.members[at])] += share * arrivals.values[at]


def expected_counts(training: Corpus) -> Floats:
    """Each concept's ratings, smoothed. Where most items have some, one without is likely new."""
    counts, concepts = training.item_counts, training.concepts
    expected = counts + _UNRATED_COUNT
    is_listed = concepts.is_linked & ~concepts.is_topic
    if (is_rated := is_listed & (counts > 0)).any():
        typical = np.median(counts[is_rated]) * is_rated.sum() / is_listed.sum()
        expected[is_listed & ~is_rated] = max(typical, _UNRATED_COUNT)
    return expected


def with_new_items(decoder: Floats, training: Corpus, expected: Floats) -> Floats:
    """An unrated item draws the same people as the rated ones with its topics."""
    counts, concepts = training.item_counts, training.concepts
    is_item = concepts.is_linked & ~concepts.is_topic
    rated, new = np.flatnonzero(is_item & (counts > 0)), np.flatnonzero(is_item & (counts == 0))
    if len(rated) and len(new):
        shares = training.themes.vectors.as_scipy(len(counts)).power(2)
        ratings_of_topic = shares[rated].T @ counts[rated]
        for_each_rating = shares[rated].T @ decoder[rated] / (ratings_of_topic[:, None] + 1)
        decoder[new] = shares[new] @ for_each_rating * expected[new, None]
    return decoder


def interest_of(concepts: Concepts) -> Floats:
    """1 for an item. Less for a topic that says little: one of nearly every item, or of one."""
    rare, counts = rarity(concepts), concepts.item_counts
    telling = rare**2 / (rare**2 + 1) * (counts + 0.5) / (counts + 2)
    return np.where(concepts.is_topic & concepts.is_linked, telling, 1)


def arrivals_of(training: Corpus, popularity: Floats, interest: Floats) -> Floats:
    """A topic's items share its part of the walk by popularity.

    The topic itself gets that part whole, and the topics that come with it share a little more.
    """
    vectors, concepts = training.themes.vectors, training.concepts
    owner, topic = vectors.owners, vectors.members
    is_topic = concepts.is_topic[owner]
    claims = vectors.values**2 * np.where(is_topic, interest[owner], popularity[owner])
    rivals = 2 * topic.astype(np.int64) + is_topic
    shares = claims / (sums_by(rivals, claims)[rivals] + 1e-30)
    shares = np.where(
        is_topic, np.where(owner == topic, 1, _RELATED * shares) * interest[owner], shares
    )
    return np.asarray(shares * _WALK_WEIGHT / (training.scale.span / 2 or 1), np.float32)
