"""The models by name. Each is imported on first use, since a short command waits for that."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, cast

from rateagain.errors import not_one_of

if TYPE_CHECKING:
    from rateagain.models.model import Model

MODELS = {
    "bayes": "bayes.model:Bayes",
    "user-mean": "means:UserMean",
    "item-mean": "means:ItemMean",
    "user-knn": "knn.users:UserKnn",
    "item-knn": "knn.items:ItemKnn",
    "svd": "svd.model:Svd",
    "content": "content.model:Content",
    "hybrid": "hybrid:Hybrid",
}


def model_named(name: str) -> "type[Model]":
    if not isinstance(name, str) or name not in MODELS:
        raise not_one_of("model", name, MODELS)
    return cast("type[Model]", resolve_name(f"rateagain.models.{MODELS[name]}"))
