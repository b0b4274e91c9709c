"""The two ways to get a `Recommender`."""

import os
from dataclasses import replace
from inspect import signature
from typing import Any

import numpy as np

from rateagain.data.ratings import Ratings
from rateagain.data.scale import Scale
from rateagain.errors import InputError, not_one_of
from rateagain.files.catalogs.read import CatalogSource, read_catalog
from rateagain.files.model_file import is_model_file, read_model_file
from rateagain.files.ratings import RatingsSource, read_ratings, read_ratings_if_any
from rateagain.models.means import ItemMean
from rateagain.models.model import Model
from rateagain.models.registry import MODELS, model_named
from rateagain.models.settings import settings_by_model, whole_number
from rateagain.models.training import Training
from rateagain.noise.denoise import check_rule, denoise_ratings
from rateagain.progress import log
from rateagain.recommender import saving
from rateagain.recommender.collection import Collection
from rateagain.recommender.engine import Diet, Engine
from rateagain.recommender.recommender import Recommender

_FEW_RATINGS = 200
_MOST_OFFSET = 1e4
"""Models compute in float32, where ratings far from zero for their range would run together."""


def fit(
    ratings: RatingsSource | None = None,
    catalog: "CatalogSource | None" = None,
    *,
    model: str = "bayes",
    mix: str | None = None,
    repeats: str | None = None,
    gamma: float | None = None,
    seed: int = 0,
    scale: Scale | str | tuple[float, ...] | None = None,
    **settings: object,
) -> Recommender:
    """Fit a model to ratings, to a catalogue, or to both. Each may be a file or a frame.

    Args:
        model: `bayes`, `user-knn`, `item-knn`, `svd`, `content`, `hybrid`, `user-mean` or
            `item-mean`.
        mix: Whether ratings of items and of topics inform each other: `both`, `same` (they do
            not), or for user kNN `mediated`. Each model has its own default.
        repeats: A rule of `denoise` to apply first. Without one, every trial counts.
        gamma: For the rule `mildest`, as in `denoise`.
        seed: The same seed gives the same model, on any number of threads.
        scale: `"LOW:HIGH[:STEP]"`. Inferred from the ratings if left out; with none, 1 to 5.
        settings: The model's own, such as `effort="fast"`.
    """
    if reading := sorted(settings.keys() & signature(read_ratings).parameters.keys()):
        raise InputError(
            f"{reading[0]} is an option of read_ratings. Call that, and fit its result."
        )
    if isinstance(ratings, str | os.PathLike) and is_model_file(ratings):
        raise InputError(f"{ratings} is a saved model. Open it with load.")
    kind, typed = model_named(model), settings_by_model([model], settings)[model]
    seed, mix = whole_number("seed", seed, least=0), checked_mix(model, mix)
    if getattr(typed, "mediated", False) or mix == "mediated":
        mix, typed = "mediated", replace(typed, mediated=True)
    if repeats is not None:
        check_rule(repeats, gamma)
    if gamma is not None and repeats != "mildest":
        raise InputError(
            "gamma belongs to the rule mildest. Choose that for repeats, or remove it."
        )
    if catalog is not None:
        collection = Collection.of(
            _young(read_ratings_if_any(ratings, scale=scale)), read_catalog(catalog)
        )
    elif ratings is not None:
        collection = Collection.of(read_ratings(ratings, scale=scale), None)
    else:
        raise InputError("There is nothing to fit. Give ratings, a catalogue, or both.")
    whole = Diet(None, repeats, None if gamma is None else float(gamma))
    _require_enough(collection, kind, whole)
    diets = [whole]
    if mix == "same" and collection.is_topic.any():
        diets = [whole._replace(kind="item"), whole._replace(kind="topic")]
    return Recommender(collection, [_engine(collection, diet, kind, typed, seed) for diet in diets])


def load(path: str | os.PathLike[str]) -> Recommender:
    """Open what `Recommender.save` wrote."""
    return Recommender(*saving.opened(read_model_file(path), path))


def checked_mix(model: str, mix: str | None) -> str:
    mixes = model_named(model).mixes
    if mix is not None and mix not in mixes:
        if others := [name for name, kind in MODELS.items() if mix in kind.mixes]:
            raise InputError(f"The mix {mix} is only for {' and '.join(others)}, not for {model}.")
        raise not_one_of("mix", mix, mixes)
    return mix or mixes[0]


def _young(ratings: Ratings) -> Ratings:
    """A collection's first few ratings are mostly high, and must not make 4 stars the worst."""
    scale = ratings.scale
    if len(ratings) >= _FEW_RATINGS or not scale.may_be_stars or scale.low == 1 < scale.high:
        return ratings
    log.warning("So few ratings do not show the scale: taking 1:5. Declare another with --scale.")
    return replace(ratings, scale=Scale.infer(np.r_[1.0, 2, 3, 4, 5, ratings.value[ratings.rated]]))


def _require_enough(collection: Collection, kind: type[Model], diet: Diet) -> None:
    ratings, repeats = collection.ratings, diet.repeats
    if 0 < ratings.scale.span * _MOST_OFFSET < abs(ratings.scale.low):
        raise InputError(
            f"The ratings hardly differ for their size. Subtract {ratings.scale.low:g}."
        )
    if repeats is not None:
        denoised = denoise_ratings(ratings, repeats, diet.gamma)
        log.info("%s", denoised.summary)
        if denoised.dropped and not len(denoised.ratings):
            raise InputError(f"No ratings are left after the rule {repeats}. Choose another.")
    if not ratings.rated.any() and not (kind.uses_catalog and collection.catalog is not None):
        raise InputError(
            f"There are no ratings to fit {kind.name} to. With a catalogue, use bayes."
        )


def _engine(
    collection: Collection, diet: Diet, kind: type[Model], settings: Any, seed: int
) -> Engine:
    training = Training.of(diet.served(collection.ratings), collection.concepts)
    if not len(training.by_user.item) and not kind.uses_catalog:
        kind = ItemMean  # Nobody rated this kind, so it gets the middle of the scale.
    return Engine(collection.ratings, diet, training, kind.fit(training, settings, seed))
