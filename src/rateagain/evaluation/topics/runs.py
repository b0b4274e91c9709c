"""Holding out pairs, and predicting them with every method."""

from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from rateagain.cluster.tasks import Client
from rateagain.data.arrays import Floats, Ints
from rateagain.data.catalog import Catalog
from rateagain.evaluation.folds import dealt
from rateagain.evaluation.repeating import repeated
from rateagain.evaluation.topics.arms import Arm
from rateagain.evaluation.topics.sample import Sample
from rateagain.recommender.fitting import fit

_FULL_COUNT = 10
_PAIRS_AT_FULL_COUNT = 50_000


class Design(NamedTuple):
    catalog: Catalog | None
    arms: list[Arm]
    settings: dict[str, Any]
    """By model."""
    splits: int
    test_share: float
    seed: int


class Predictions(NamedTuple):
    rows: Ints
    """The sample's test rows, one split after another."""
    by_arm: dict[Arm, Floats]


def default_splits(pairs: int) -> int:
    """Ten test every pair once. With more data, fewer give the same precision."""
    return min(max(_FULL_COUNT * _PAIRS_AT_FULL_COUNT // pairs, 1), _FULL_COUNT)


def held_out(sample: Sample, design: Design, split: int) -> Ints:
    """The rows of one test set: whole pairs, with all their trials."""
    pair = np.unique(sample.ratings.pair, return_inverse=True)[1]
    place, tested = dealt(sample.pairs, design.test_share, split, [design.seed])
    return np.flatnonzero((place[pair] >= tested.start) & (place[pair] < tested.stop))


def predict(sample: Sample, design: Design, client: Client = None) -> Predictions:
    label = sample.titled("Running splits")
    splits = list(repeated(_predicted, (sample, design), range(design.splits), label, client))
    by_arm = {arm: np.concatenate([each.by_arm[arm] for each in splits]) for arm in design.arms}
    return Predictions(np.concatenate([each.rows for each in splits]), by_arm)


def _predicted(common: tuple[Sample, Design], split: int) -> Predictions:
    sample, design = common
    found = Predictions(held_out(sample, design, split), {})
    test = sample.ratings.take(found.rows)
    train = sample.ratings.take(np.delete(np.arange(len(sample.ratings)), found.rows))
    for arm in design.arms:
        settings = asdict(design.settings[arm.model])
        settings.pop("mediated", None)  # The mix decides it.
        how = {"model": arm.model, "mix": arm.mix, "seed": design.seed, **settings}
        fitted = fit(train, catalog=design.catalog, **how)
        found.by_arm[arm] = fitted.predict(test)["prediction"].to_numpy()
    return found
