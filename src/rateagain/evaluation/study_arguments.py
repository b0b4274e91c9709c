"""The arguments that every study takes."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from rateagain.arguments import whole_number
from rateagain.data.ratings import Ratings
from rateagain.errors import InputError
from rateagain.files.ratings import RatingsSource
from rateagain.models.settings import settings_by_model


def study_settings(models: list[str], settings: Mapping[str, object]) -> dict[str, Any]:
    """By model. A study fits many times, so the effort is low unless given."""
    return settings_by_model(models, {"effort": "fast", **settings})


def checked_seed_and_splits(seed: int, splits: int | None) -> tuple[int, int | None]:
    seed = whole_number("seed", seed, least=0)
    return seed, None if splits is None else whole_number("splits", splits, least=1)


def require_variety(ratings: Ratings) -> None:
    if np.ptp(ratings.value[ratings.rated]) == 0:
        raise InputError("All ratings are equal, so there is nothing to predict. Add others.")


def data_name(source: RatingsSource, name: str | None) -> str | None:
    """What the report calls the data."""
    return Path(source).name if name is None and isinstance(source, str | os.PathLike) else name
