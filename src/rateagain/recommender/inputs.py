"""From what callers pass, ids and histories, to row numbers. Unknown ids get a note."""

import math
import os
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, NamedTuple, TypeAlias, cast

import numpy as np
import polars as pl

from rateagain.data.arrays import Floats, Ints, Mask
from rateagain.data.ratings import Ratings
from rateagain.data.scale import Scale
from rateagain.data.vocabulary import ABSENT, Vocabulary, id_column, id_text
from rateagain.errors import InputError
from rateagain.files.pairs import read_ids, read_pairs
from rateagain.files.ratings import RatingsSource, read_history
from rateagain.files.sources import TableSource
from rateagain.progress import log
from rateagain.words import first_of

Id: TypeAlias = str | int
Ids: TypeAlias = Id | Iterable[Id]
History: TypeAlias = Mapping[Any, float] | RatingsSource

NOBODY = Vocabulary(pl.Series([None], dtype=pl.String))
"""A visitor has no id."""

_FEW = 200
_STARS = Scale(1, 5)


class Found(NamedTuple):
    ids: pl.Series
    numbers: Ints
    """An unknown id has the newcomers' number, which follows the last known one."""


def find(vocabulary: Vocabulary, given: Ids | pl.Series, once_each: bool = False) -> Found:
    if isinstance(given, Mapping):
        raise InputError("Expected an id or a list of ids, not a dict. Pass ratings as history=.")
    if isinstance(given, os.PathLike) or hasattr(given, "columns"):
        given = read_ids(cast(Any, given))
    if isinstance(given, pl.Series) and len(given) > _FEW:
        ids = id_column(given).unique(maintain_order=True) if once_each else id_column(given)
        is_missing, numbers = ids.has_nulls(), vocabulary.numbers(ids)
    else:
        values = (
            [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
        )
        is_missing = False
        if not set(map(type, values)) <= {str, int}:
            if any(isinstance(value, tuple | list | dict) for value in values):
                raise InputError("Expected an id or a list of ids, not a list of rows.")
            is_missing = any(value is None or value != value for value in values)
        texts = [id_text(value) for value in values]
        texts = list(dict.fromkeys(texts)) if once_each else texts
        ids, numbers = pl.Series(texts, dtype=pl.String), vocabulary.numbers_of(texts)
    if is_missing:
        raise InputError("An id is empty. Remove it from the list.")
    return Found(ids, np.where(numbers == ABSENT, np.int32(len(vocabulary)), numbers))


def split_pairs(pairs: TableSource | Ratings) -> tuple[Ids | pl.Series, Ids | pl.Series]:
    """The users and the items. A few plain tuples need none of the reader's care, or its time."""
    if isinstance(pairs, list | tuple) and 0 < len(pairs) <= _FEW and all(map(_is_plain, pairs)):
        users, items = zip(*pairs, strict=True)
        return users, items
    frame = read_pairs(pairs)
    return frame["user"], frame["item"]


def _is_plain(pair: object) -> bool:
    return (
        type(pair) is tuple
        and len(pair) == 2
        and all(type(id) is int or (type(id) is str and id.strip()) for id in pair)
    )


def examples(ids: pl.Series) -> str:
    return first_of(ids.head(4).to_list(), 3, lambda text: repr(text[:60]))


def note_unknown(ids: pl.Series, is_unknown: Mask, what: str, outcome: str) -> None:
    if is_unknown.any():
        unknown = ids.filter(is_unknown).unique(maintain_order=True)
        if len(unknown) == 1:
            log.warning("The model knows no %s %s: %s.", what, examples(unknown), outcome)
        else:
            counted = f"{len(unknown):,} of the {what}s"
            log.warning("The model does not know %s (%s): %s.", counted, examples(unknown), outcome)


def note_new_users(ids: pl.Series, is_new: Mask) -> None:
    note_unknown(ids, is_new, "user", "basis is new-user, and nothing is personal")


def visitor_ratings(history: History, known: Ratings) -> Ratings:
    """One person's ratings of the model's own items, on its scale."""
    items, scale = known.items, known.scale
    value: Floats
    trial: Ints
    if (
        hasattr(history, "index")
        and hasattr(history, "to_dict")
        and not hasattr(history, "columns")
    ):
        history = history.to_dict()  # A pandas Series.
    if isinstance(history, Mapping):
        found, time = find(items, list(history)), None
        value = np.array([_rating(item, rating) for item, rating in history.items()], np.float64)
        trial = np.ones(len(value), np.int32)
    else:
        given = read_history(history)
        found = find(items, given.items.take(given.item))
        value, trial, time = given.value, given.trial, given.time
    _require_in_range(found.ids, value, scale)
    if scale.may_be_stars and ((value < scale.low) | (value > scale.high)).any():
        log.warning("The model has seen only %s, and stays within it. Fit with --scale 1:5.", scale)
    is_known = found.numbers < len(items)
    note_unknown(found.ids, ~is_known, "item", "left out of the history")
    user, is_topic = np.zeros_like(found.numbers), known.is_topic
    ratings = Ratings(NOBODY, items, user, found.numbers, value, trial, time, scale, is_topic)
    return ratings.take(is_known)


def _rating(item: object, rating: object) -> float:
    if rating is None:
        return math.nan
    try:
        return float(
            rating if isinstance(rating, (int, float, Real)) else str(rating).replace(",", ".")
        )
    except ValueError:
        raise InputError(f"The rating of {item!r} is {rating!r}. Give a number.") from None


def _require_in_range(ids: pl.Series, value: Floats, scale: Scale) -> None:
    # A small file of stars need not have used every one of them.
    allowed = _STARS if scale.may_be_stars else Scale(scale.low, scale.high)
    if len(wrong := np.flatnonzero(~allowed.holds(value) & ~np.isnan(value))):
        raise InputError(
            f"The rating {value[wrong[0]]:g} of {ids[int(wrong[0])]!r} is off the model's scale, "
            f"{allowed.low:g} to {allowed.high:g}. Correct it, or fit with a wider --scale."
        )
