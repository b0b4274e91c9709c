"""Comparing models on ratings that they did not see."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import numpy as np
import polars as pl

from rateagain.arguments import whole_number
from rateagain.data.catalog import Catalog
from rateagain.data.ratings import Ratings
from rateagain.data.scale import Scale
from rateagain.errors import InputError
from rateagain.evaluation.metrics import Figures, liked_pairs, list_metrics, rating_metrics, rmse
from rateagain.evaluation.splits import Split, SplitName, given_split, split_ratings
from rateagain.files.catalogs.read import CatalogSource, read_catalog
from rateagain.files.ratings import RatingsSource, read_ratings
from rateagain.models.settings import settings_by_model
from rateagain.noise.measures import magic_barrier
from rateagain.progress import log, without_warnings
from rateagain.recommender.collection import Collection
from rateagain.recommender.fitting import fit, refuse_reading_options
from rateagain.recommender.recipe import checked_mix
from rateagain.recommender.recommender import Recommender

DEFAULT_MODELS = ("bayes", "user-mean", "item-mean")


def evaluate(
    ratings: RatingsSource,
    models: str | Iterable[str] = DEFAULT_MODELS,
    *,
    catalog: "CatalogSource | None" = None,
    mix: str | None = None,
    test: RatingsSource | None = None,
    split: SplitName | None = None,
    test_share: float | None = None,
    n: int = 10,
    seed: int = 0,
    repeats: str | None = None,
    gamma: float | None = None,
    scale: Scale | str | tuple[float, ...] | None = None,
    **settings: object,
) -> pl.DataFrame:
    """A row for each model, all fitted on one training set and scored on one test set.

    Where pairs were rated more than once, `barrier` is the lowest RMSE that their noise allows.
    Where both kinds are tested, `rmse_items` and `rmse_topics` tell them apart.

    Args:
        test: The test set. Without it, `ratings` is split.
        split: `random` (the default), `per-user` or `time`.
        test_share: The share of pairs to hold out; 0.1 if left out.
        n: The length of the lists behind `ndcg`, `precision`, `recall` and `catalog_coverage`.
        catalog, mix: As for `fit`.
        repeats: A rule of `denoise` for the training set. The test set is never touched.
        gamma: For the rule `mildest`, as in `denoise`.
        settings: Each goes to the models that have it.
    """
    refuse_reading_options(settings, "evaluate")
    chosen = settings_by_model([models] if isinstance(models, str) else models, settings)
    if not chosen:
        raise InputError("Name at least one model to evaluate.")
    for name in chosen:
        checked_mix(name, mix)
    n, seed = whole_number("n", n, least=1), whole_number("seed", seed, least=0)
    if test is not None and (split is not None or test_share is not None):
        raise InputError("Give a test set, or say how to split the ratings, but not both.")
    ratings = read_ratings(ratings, scale=scale)
    if test is None:
        sets = split_ratings(
            ratings, split or "random", 0.1 if test_share is None else test_share, seed
        )
    else:
        sets = given_split(ratings, read_ratings(test, scale=scale))
    _describe(sets)
    if catalog is not None:
        catalog = read_catalog(catalog)
        Collection.of(sets.train, catalog)  # Reports missing ids once, not for each model.
    how: dict[str, Any] = {"mix": mix, "repeats": repeats, "gamma": gamma, "seed": seed}
    with without_warnings():
        rows = [
            {
                "model": name,
                **score(fit(sets.train, catalog, model=name, **how, **asdict(own)), sets, n),
            }
            for name, own in chosen.items()
        ]
    figures = pl.DataFrame(rows).with_columns(pl.exclude("model").cast(pl.Float64))
    barrier = magic_barrier(ratings)
    if barrier is None:
        barrier = magic_barrier(sets.test)
    if barrier is None:
        return figures
    return figures.select(
        "model", "rmse", pl.lit(barrier).alias("barrier"), pl.exclude("model", "rmse")
    )


def held_out_error(ratings: Ratings, catalog: Catalog | None, **recipe: Any) -> float:
    """The RMSE of `fit` with these keywords on a random tenth, without the lists' metrics."""
    train, test = split_ratings(ratings)
    predicted = fit(train, catalog, **recipe).predict(test.to_frame().select("user", "item"))
    return rmse(predicted, test.value)


def score(recommender: Recommender, sets: Split, n: int) -> Figures:
    """Every metric, for a model that was fitted on `sets.train`."""
    test, known = sets.test.to_frame(), recommender.ratings
    topics = known.items.ids.filter(known.is_topic)
    is_topic = sets.test.is_topic[sets.test.item] | test["item"].is_in(topics.implode()).to_numpy()
    predicted = recommender.predict(test.select("user", "item"))
    figures = rating_metrics(predicted, sets.test.value, known.scale)
    if is_topic.any() and not is_topic.all():
        for name, rows in ("rmse_items", ~is_topic), ("rmse_topics", is_topic):
            figures[name] = rmse(predicted.filter(rows), sets.test.value[rows])
    liked = liked_pairs(test.filter(~is_topic), known.scale)
    batches = recommender.recommend_batches(liked["user"], n)
    lists = pl.concat(batch.select("user", "rank", "item") for batch in batches)
    return figures | list_metrics(lists, liked, n, int(np.count_nonzero(~known.is_topic)))


def _describe(sets: Split) -> None:
    train, test = sets
    trained = train.take(train.rated)
    is_known_user = test.users.ids.is_in(trained.users.take(np.unique(trained.user)).implode())
    is_known_item = test.items.ids.is_in(trained.items.take(np.unique(trained.item)).implode())
    is_known = is_known_user.to_numpy()[test.user] & is_known_item.to_numpy()[test.item]
    log.info(
        f"Training on {len(trained):,} ratings and testing on {len(test):,}, "
        f"of which {np.count_nonzero(~is_known):,} have a new user or item."
    )
