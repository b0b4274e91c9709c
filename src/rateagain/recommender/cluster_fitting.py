"""Fitting `bayes` to ratings that a cluster holds."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rateagain.cluster.corpus import ClusterCorpus
from rateagain.cluster.reading import Shards
from rateagain.cluster.remote import Remote, cuts_of
from rateagain.data.arrays import Floats, Ints
from rateagain.data.ratings import Ratings
from rateagain.models.affinity import Affinity
from rateagain.models.bayes.model import Bayes
from rateagain.models.bayes.settings import BayesSettings
from rateagain.models.histories import Histories, Matrix
from rateagain.models.training import Training
from rateagain.recommender.collection import Collection
from rateagain.recommender.engine import Diet, Engine
from rateagain.recommender.recommender import Recommender
from rateagain.recommender.sharded import ShardedRecommender

_Learnt = tuple[Diet, Bayes, Affinity, Ints]
"""With how often each item was rated."""


def fit_shards(
    shards: Shards,
    collection: Collection,
    diets: Sequence[Diet],
    settings: BayesSettings,
    seed: int,
) -> ShardedRecommender:
    """`collection` is that of the shards' outline."""
    shards = shards.renumbered(collection.ratings)
    parts = _with_newcomers(shards)
    is_kept = np.ones(parts.cuts[-1].stop, np.bool_)
    is_kept[[cut.stop - 1 for cut in parts.cuts[:-1]]] = False

    learnt: list[_Learnt] = []
    for diet in diets:
        corpus = ClusterCorpus(
            matrices(shards, diet), collection.ratings.scale, collection.concepts
        )
        model = Bayes.fit(corpus, settings, seed)
        learnt.append((diet, model, Affinity.of(corpus), corpus.item_counts))

    tastes = [own for _, model, *_ in learnt for own in (model.user_rows, model.user_noisiness)]
    nobody = np.zeros_like(is_kept)
    common = [
        (diet, model.keeping_users(nobody), affinity, counts)
        for diet, model, affinity, counts in learnt
    ]
    bare = Collection(collection.ratings.without_idle_users(), collection.catalog)
    serving = parts.kept(_recommender, bare, common, own=tastes)
    whole = [own[is_kept] for own in tastes]
    return ShardedRecommender(
        _recommender(collection.ratings, collection, common, *whole), serving, shards
    )


def matrices(shards: Shards, diet: Diet) -> Remote[Matrix]:
    return _with_newcomers(shards).kept(_matrix, diet)


def _with_newcomers(shards: Shards) -> Remote[Ratings]:
    """Every part has a row for newcomers after its users, and the whole model only the last."""
    return replace(shards.parts, cuts=cuts_of(cut.stop - cut.start + 1 for cut in shards.cuts))


def _matrix(ratings: Ratings, diet: Diet) -> Matrix:
    return Matrix(Histories.of(diet.served(ratings)))


def _recommender(
    ratings: Ratings, collection: Collection, learnt: Sequence[_Learnt], *tastes: Floats
) -> Recommender:
    """For the users of `ratings`, who have two arrays of `tastes` in each model."""
    collection, engines = replace(collection, ratings=ratings), []
    for (diet, model, affinity, counts), rows, noisiness in zip(
        learnt, tastes[::2], tastes[1::2], strict=True
    ):
        training = Training.of(diet.served(ratings), collection.concepts)
        vars(training)["item_counts"] = counts  # Everyone's, so that no rated item looks new.
        own = replace(model, user_rows=rows, user_noisiness=noisiness)
        engines.append(Engine(ratings, diet, training, own, affinity))
    return Recommender(collection, engines)
