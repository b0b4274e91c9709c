"""What a live site cannot wait for a refit to do: learn of new items, and forget people."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import polars as pl

from rateagain.data.arrays import Mask
from rateagain.data.catalog import Catalog
from rateagain.data.scale import Scale
from rateagain.data.vocabulary import Vocabulary
from rateagain.models.resizing import with_more_items
from rateagain.models.training import Training
from rateagain.recommender.collection import Collection
from rateagain.recommender.engine import Engine
from rateagain.recommender.recommender import Recommender


def grown(
    recommender: Recommender, catalog: Catalog | None, ids: Iterable[str], scale: Scale
) -> Recommender:
    """With this catalogue in place of its own, and with `ids` too. No number changes."""
    before, ratings = recommender.collection, recommender.ratings
    listed = [ratings.items.ids, pl.Series(sorted(ids), dtype=pl.String)]
    listed += [] if catalog is None else [catalog.concepts["id"]]
    items = Vocabulary(pl.concat(listed).unique(maintain_order=True))
    known, added = len(ratings.items), len(items) - len(ratings.items)
    is_topic = np.append(ratings.is_topic, np.zeros(added, np.bool_))
    if catalog is not None:
        is_topic[items.numbers(catalog.concepts["id"])] = catalog.concepts["kind"] == "topic"
    ratings = replace(ratings, items=items, is_topic=is_topic, scale=scale)
    collection = replace(before, ratings=ratings, catalog=catalog)
    is_relinked = _relinked(before, collection)

    def engine(old: Engine) -> Engine:
        by_user = replace(old.training.by_user, item_count=len(items) + 1)
        training = Training(by_user, scale, collection.concepts)
        model = with_more_items(old.model, known, added).relinked(training, is_relinked)
        affinity = with_more_items(old.affinity, known, added).relinked(training)
        return Engine(ratings, old.diet, training, model, affinity)

    return Recommender(collection, [engine(old) for old in recommender.engines])


def withdrawing(recommender: Recommender, ids: Iterable[str]) -> Recommender:
    """One that never recommends these or asks about them. Their ratings still count."""
    collection = replace(recommender.collection, withdrawn=frozenset(ids))
    return Recommender(collection, recommender.engines)


def keeping_users(recommender: Recommender, is_kept: Mask) -> Recommender:
    """Without the others' ids, ratings and tastes. What they taught it about items stays."""
    before = recommender.ratings
    rows = before.take(is_kept[before.user])
    numbers = np.cumsum(is_kept, dtype=np.int32) - 1
    users = Vocabulary(before.users.ids.filter(is_kept))
    ratings = replace(rows, users=users, user=numbers[rows.user])
    collection = replace(recommender.collection, ratings=ratings)

    def engine(old: Engine) -> Engine:
        training = Training.of(old.diet.served(ratings), old.training.concepts)
        model = old.model.keeping_users(np.append(is_kept, True))
        return Engine(ratings, old.diet, training, model, old.affinity)

    return Recommender(collection, [engine(old) for old in recommender.engines])


def _relinked(before: Collection, after: Collection) -> Mask:
    """The concepts whose topics differ."""
    links = before.concepts.topics, after.concepts.topics
    old, new = ((each.owners.astype(np.int64) << 32) + each.members for each in links)
    is_relinked = np.zeros_like(after.is_topic)
    is_relinked[np.setxor1d(old, new, assume_unique=True) >> 32] = True
    return is_relinked
