"""What a saved recommender holds, and under which names."""

import io
import json
import os
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rateagain.data.catalog import Catalog
from rateagain.data.ratings import Ratings
from rateagain.data.scale import Scale
from rateagain.data.vocabulary import Vocabulary
from rateagain.errors import InputError
from rateagain.files.model_file import Contents, damaged
from rateagain.models.affinity import Affinity
from rateagain.models.registry import MODELS, model_named
from rateagain.models.training import Training
from rateagain.recommender.collection import Collection
from rateagain.recommender.engine import Diet, Engine
from rateagain.recommender.forms import checked, get, put

_RATINGS_FORMS = {
    "user": "int32: answers < users",
    "item": "int32: answers < items",
    "value": "float64: answers",
    "trial": "int32: answers",
    "time": "float64: answers",
    "at_random": "int8: answers",
    "is_topic": "bool: items",
}


def contents_of(collection: Collection, engines: Sequence[Engine]) -> Contents:
    ratings, catalog = collection.ratings, collection.catalog
    recipes = [[engine.model.name, *engine.diet] for engine in engines]
    contents = Contents({}, {"engines": recipes, "withdrawn": sorted(collection.withdrawn)})
    contents.arrays.update(users=_packed(ratings.users), items=_packed(ratings.items))
    for name, form in _RATINGS_FORMS.items():
        if (column := getattr(ratings, name)) is not None:
            contents.arrays[f"ratings.{name}"] = np.asarray(column, form.partition(":")[0])
    put(ratings.scale, "scale", contents)
    if catalog is not None:
        contents.arrays.update(
            concepts=_as_parquet(catalog.concepts), links=_as_parquet(catalog.links)
        )
    for number, engine in enumerate(engines):
        put(engine.model, f"{number}.model", contents)
        put(engine.affinity, f"{number}.affinity", contents)
    return contents


def opened(contents: Contents, path: str | os.PathLike[str]) -> tuple[Collection, list[Engine]]:
    try:
        recipes = contents.facts["engines"]
        if not (newer := {name for name, *_ in recipes} - set(MODELS)):
            collection = _collection(contents)
            return collection, [
                _engine(contents, collection, number) for number in range(len(recipes))
            ]
    except (KeyError, TypeError, ValueError, pl.exceptions.PolarsError) as error:
        raise damaged(path) from error
    raise InputError(f"{path}: holds a {newer.pop()!r} model, which is newer. Upgrade rateagain.")


def _collection(contents: Contents) -> Collection:
    arrays = contents.arrays
    users, items = _unpacked(arrays["users"]), _unpacked(arrays["items"])
    sizes = {"users": len(users), "items": len(items)}
    columns: dict[str, Any] = {"time": None} | {
        name: checked(arrays[f"ratings.{name}"], form, sizes)
        for name, form in _RATINGS_FORMS.items()
        if f"ratings.{name}" in arrays
    }
    ratings = Ratings(users, items, scale=get(Scale, "scale", contents, sizes), **columns)
    withdrawn = frozenset(contents.facts.get("withdrawn", ()))
    if "concepts" not in arrays:
        return Collection(ratings, None, withdrawn)
    concepts, links = (pl.read_parquet(arrays[name].tobytes()) for name in ("concepts", "links"))
    return Collection(ratings, Catalog(concepts, links), withdrawn)


def _engine(contents: Contents, collection: Collection, number: int) -> Engine:
    name, *fed = contents.facts["engines"][number]
    ratings, diet = collection.ratings, Diet(*fed)
    sizes = {"users": len(ratings.users) + 1, "items": len(ratings.items) + 1}
    model = get(model_named(name), f"{number}.model", contents, dict(sizes))
    affinity = get(Affinity, f"{number}.affinity", contents, dict(sizes))
    training = Training.of(diet.served(ratings), collection.concepts)
    return Engine(ratings, diet, training, model, affinity)


def _as_parquet(frame: pl.DataFrame) -> NDArray[np.uint8]:
    stream = io.BytesIO()
    frame.write_parquet(stream)
    return np.frombuffer(stream.getvalue(), np.uint8)


def _packed(vocabulary: Vocabulary) -> NDArray[np.uint8]:
    return np.frombuffer(json.dumps(vocabulary.ids.to_list()).encode(), np.uint8)


def _unpacked(packed: NDArray[np.uint8]) -> Vocabulary:
    return Vocabulary(pl.Series("id", json.loads(packed.tobytes()), pl.String))
