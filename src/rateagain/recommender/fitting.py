"""The two ways to get a `Recommender`."""

import os
from dataclasses import replace
from inspect import signature
from typing import TYPE_CHECKING, Any

import numpy as np

from rateagain.cluster.tasks import Client
from rateagain.data.ratings import Ratings
from rateagain.data.scale import Scale
from rateagain.errors import InputError
from rateagain.files.model_file import is_model_file, read_model_file
from rateagain.files.ratings import RatingsSource, read_ratings, read_ratings_if_any
from rateagain.memory import require_memory
from rateagain.models.bayes.model import Bayes
from rateagain.models.means import ItemMean
from rateagain.models.model import Model
from rateagain.models.training import Training
from rateagain.noise.denoise import denoise_ratings
from rateagain.progress import log
from rateagain.recommender import saving
from rateagain.recommender.collection import Collection
from rateagain.recommender.engine import Diet, Engine
from rateagain.recommender.recipe import Recipe
from rateagain.recommender.recommender import Recommender

if TYPE_CHECKING:
    from rateagain.data.catalog import Catalog
    from rateagain.files.catalogs.read import CatalogSource

_READING = signature(read_ratings).parameters.keys()
_BYTES_A_RATING, _BYTES_A_USER, _BYTES_AN_ITEM = 32, 1200, 2000
"""A little under what a fit was measured to need."""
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
    client: Client = None,
    **settings: Any,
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
        client: A Dask client, whose workers read `ratings`, a folder of Parquet files, and keep
            them. The options of `read_ratings` may then be given here.
        settings: The model's own, such as `effort="fast"`.
    """
    if client is None:
        refuse_reading_options(settings, "fit")
    reading = {name: settings.pop(name) for name in sorted(settings.keys() & _READING)}
    if isinstance(ratings, str | os.PathLike) and is_model_file(ratings):
        raise InputError(f"{ratings} is a saved model. Open it with load.")
    recipe = Recipe.of(model, mix, repeats, gamma, seed, **settings)
    if client is not None:
        from rateagain.cluster.reading import read_shards
        from rateagain.recommender.cluster_fitting import fit_shards

        if recipe.kind is not Bayes:
            raise InputError(f"A cluster fits only bayes, not {model}. Fit that on one machine.")
        shards = read_shards(client, ratings, scale=scale, **reading)
        collection = Collection.of(shards.outline, _catalog_of(catalog))
        _require_spread(collection.ratings.scale)
        return fit_shards(
            shards, collection, recipe.diets(collection), recipe.settings, recipe.seed
        )
    if catalog is not None:
        collection = Collection.of(
            _young(read_ratings_if_any(ratings, scale=scale)), _catalog_of(catalog)
        )
    elif ratings is not None:
        collection = Collection.of(read_ratings(ratings, scale=scale), None)
    else:
        raise InputError("There is nothing to fit. Give ratings, a catalogue, or both.")
    _require_spread(collection.ratings.scale)
    if not collection.ratings.rated.any() and not (
        recipe.kind.uses_catalog and catalog is not None
    ):
        raise InputError(f"There are no ratings to fit {model} to. With a catalogue, use bayes.")
    _require_room(collection.ratings, recipe.kind)
    served = _by_rule(collection.ratings, recipe.diet)
    return Recommender(
        collection, [_engine(collection, served, diet, recipe) for diet in recipe.diets(collection)]
    )


def load(path: str | os.PathLike[str]) -> Recommender:
    """Open what `Recommender.save` wrote."""
    return Recommender(*saving.opened(read_model_file(path), path))


def refuse_reading_options(settings: dict[str, Any], verb: str) -> None:
    if given := settings.keys() & _READING:
        raise InputError(
            f"{min(given)} is an option of read_ratings. Call that, and {verb} its result."
        )


def _catalog_of(source: "CatalogSource | None") -> "Catalog | None":
    if source is None:
        return None
    from rateagain.files.catalogs.read import read_catalog  # Slow to import.

    return read_catalog(source)


def _young(ratings: Ratings) -> Ratings:
    """A collection's first few ratings are mostly high, and must not make 4 stars the worst."""
    scale = ratings.scale
    if len(ratings) >= _FEW_RATINGS or not scale.may_be_stars or scale.low == 1 < scale.high:
        return ratings
    log.warning("So few ratings do not show the scale: taking 1:5. Declare another with --scale.")
    return replace(ratings, scale=Scale.infer(np.r_[1.0, 2, 3, 4, 5, ratings.value[ratings.rated]]))


def _require_spread(scale: Scale) -> None:
    if 0 < scale.span * _MOST_OFFSET < abs(scale.low):
        raise InputError(f"The ratings hardly differ for their size. Subtract {scale.low:g}.")


def _require_room(ratings: Ratings, kind: type[Model]) -> None:
    size = len(ratings) * (_BYTES_A_RATING + 8 * (ratings.time is not None))
    if kind is Bayes:
        size += len(ratings.users) * _BYTES_A_USER + len(ratings.items) * _BYTES_AN_ITEM
    what = f"Fitting {kind.name} to {len(ratings):,} ratings by {len(ratings.users):,} users"
    require_memory(size, what, "Use fewer ratings, a larger machine, or --cluster.")


def _by_rule(ratings: Ratings, diet: Diet) -> Ratings:
    if diet.repeats is None:
        return ratings
    denoised = denoise_ratings(ratings, diet.repeats, diet.gamma)
    log.info("%s", denoised.summary)
    if denoised.dropped and not len(denoised.ratings):
        raise InputError(f"No ratings are left after the rule {diet.repeats}. Choose another.")
    return denoised.ratings


def _engine(collection: Collection, served: Ratings, diet: Diet, recipe: Recipe) -> Engine:
    training, kind = Training.of(diet.of_kind(served), collection.concepts), recipe.kind
    if not training.pairs and not kind.uses_catalog:
        kind = ItemMean  # Nobody rated this kind, so it gets the middle of the scale.
    model = kind.fit(training, recipe.settings, recipe.seed)
    return Engine(collection.ratings, diet, training, model)
