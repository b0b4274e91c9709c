"""A recommender for star ratings that knows people rate inconsistently."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rateagain.errors import InputError, UnavailableError

if TYPE_CHECKING:
    from rateagain import datasets
    from rateagain.data.catalog import Catalog
    from rateagain.data.ratings import Ratings
    from rateagain.data.scale import Scale
    from rateagain.data.simulator import simulate
    from rateagain.evaluation.evaluate import evaluate
    from rateagain.evaluation.interview.study import study_interview
    from rateagain.evaluation.repeats import denoise, measure_noise
    from rateagain.evaluation.rerating.study import study_rerating
    from rateagain.evaluation.topics.study import study_topics
    from rateagain.files.catalogs.read import read_catalog
    from rateagain.files.ratings import read_ratings
    from rateagain.recommender.fitting import fit, load
    from rateagain.recommender.recommender import Recommender

__version__ = "0.1.0"

__all__ = [
    "Catalog",
    "InputError",
    "Ratings",
    "Recommender",
    "Scale",
    "UnavailableError",
    "datasets",
    "denoise",
    "evaluate",
    "fit",
    "load",
    "measure_noise",
    "read_catalog",
    "read_ratings",
    "simulate",
    "study_interview",
    "study_rerating",
    "study_topics",
]

# Imported on first use, so that `rateagain --help` waits for neither Numba nor Polars.
_HOMES = {
    "Catalog": "data.catalog",
    "Ratings": "data.ratings",
    "Recommender": "recommender.recommender",
    "Scale": "data.scale",
    "denoise": "evaluation.repeats",
    "evaluate": "evaluation.evaluate",
    "fit": "recommender.fitting",
    "load": "recommender.fitting",
    "measure_noise": "evaluation.repeats",
    "read_catalog": "files.catalogs.read",
    "read_ratings": "files.ratings",
    "simulate": "data.simulator",
    "study_interview": "evaluation.interview.study",
    "study_rerating": "evaluation.rerating.study",
    "study_topics": "evaluation.topics.study",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name == "datasets":
            return import_module("rateagain.datasets")
        if name not in _HOMES:
            raise AttributeError(f"module 'rateagain' has no attribute {name!r}")
        return getattr(import_module(f"rateagain.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
