"""From what callers pass, ids and histories, to row numbers. Unknown ids get a note."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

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

_FEW, _FEW_FOR_A_JOIN = 200, 2_000
_STARS = Scale(1, 5)
_PLAIN_RATINGS = frozenset({int, float})


class Found(NamedTuple):
    ids: pl.Series
    numbers: Ints
    """An unknown id has the newcomers' number, which follows the last known one."""


def find(vocabulary: Vocabulary, given: Ids | pl.Series, once_each: bool = False) -> Found:
    values = _listed(given)
    if isinstance(values, pl.Series):
        ids = id_column(values).unique(maintain_order=True) if once_each else id_column(values)
        is_missing, numbers = ids.has_nulls(), vocabulary.numbers_as_written(ids)
    elif (held := vocabulary.numbers_if_held(values)) is not None:
        if once_each and len(held) > 1:
            held = np.array(list(dict.fromkeys(held.tolist())), np.int32)
        return Found(vocabulary.take(held), held)
    else:
        if any(isinstance(value, tuple | list | dict | np.ndarray) for value in values):
            raise InputError("Expected an id or a list of ids, not a list of rows.")
        is_missing = any(map(_is_missing, values))
        texts = [id_text(value) for value in values]
        texts = list(dict.fromkeys(texts)) if once_each else texts
        ids, numbers = pl.Series(texts, dtype=pl.String), vocabulary.numbers_of(texts)
    if is_missing:
        raise InputError("An id is empty. Remove it from the list.")
    return Found(ids, np.where(numbers == ABSENT, np.int32(len(vocabulary)), numbers))


def _is_missing(value: object) -> bool:
    """None, NaN or one of pandas' own, whose `NA` is neither equal nor unequal to itself."""
    return value is None or type(value).__name__ == "NAType" or value != value


def _listed(given: Any) -> Sequence[Any] | pl.Series:
    """Only many ids stay a column, as a join takes longer than looking up a few."""
    if isinstance(given, (str, int)):
        return (given,)
    if isinstance(given, (list, tuple)):
        return given
    if isinstance(given, Mapping):
        raise InputError("Expected an id or a list of ids, not a dict. Pass ratings as history=.")
    if isinstance(given, os.PathLike) or hasattr(given, "columns"):
        given = read_ids(given)
    if isinstance(given, pl.Series):
        return given if len(given) > _FEW_FOR_A_JOIN else given.to_list()
    return list(given) if isinstance(given, Iterable) else (given,)


def split_pairs(pairs: TableSource | Ratings) -> tuple[Ids | pl.Series, Ids | pl.Series]:
    """The users and the items. A few plain tuples need none of the reader's care, or its time."""
    if isinstance(pairs, (list, tuple)) and 0 < len(pairs) <= _FEW and all(map(_is_plain, pairs)):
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
    if np.count_nonzero(is_unknown):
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
    given: Sequence[Any] | pl.Series
    if (
        hasattr(history, "to_dict")
        and hasattr(history, "index")
        and not hasattr(history, "columns")
    ):
        history = history.to_dict()  # A pandas Series.
    if isinstance(history, (dict, Mapping)):
        given, time, plain = list(history), None, list(history.values())
        if not _PLAIN_RATINGS.issuperset(map(type, plain)):
            plain = list(map(_rating, given, plain))
        value: Floats = np.array(plain, np.float64)
        trial: Ints = np.ones(len(value), np.int32)
        is_clean = not plain or scale.low <= min(plain) <= max(plain) <= scale.high
        numbers = items.numbers_if_held(given) if is_clean else None
    else:
        rows, numbers = read_history(history), None
        given, value, trial, time = rows.items.take(rows.item), rows.value, rows.trial, rows.time

    def as_ratings(item: Ints) -> Ratings:
        user = np.zeros(len(item), np.int32)
        return Ratings(NOBODY, items, user, item, value, trial, time, scale, known.is_topic)

    if numbers is not None:
        return as_ratings(numbers)
    ids, numbers = find(items, given)
    _require_in_range(ids, value, scale)
    note_unknown(ids, numbers == len(items), "item", "left out of the history")
    return as_ratings(numbers).take(numbers < len(items))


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
    if scale.may_be_stars and ((value < scale.low) | (value > scale.high)).any():
        log.warning("The model has seen only %s, and stays within it. Fit with --scale 1:5.", scale)
