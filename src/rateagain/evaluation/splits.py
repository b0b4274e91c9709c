"""Cutting ratings into a training and a test set. All trials of a pair fall on one side."""

from dataclasses import replace
from numbers import Real
from typing import Literal, NamedTuple, TypeAlias, get_args

import numpy as np
import polars as pl

from rateagain.data.arrays import Floats, Ints, Mask
from rateagain.data.ratings import Ratings
from rateagain.data.scale import Scale
from rateagain.data.vocabulary import ABSENT
from rateagain.errors import InputError, not_one_of
from rateagain.progress import log

SplitName: TypeAlias = Literal["random", "per-user", "time"]
_ENOUGH_TO_FILL = 50


class Split(NamedTuple):
    train: Ratings
    test: Ratings


def check_test_share(test_share: object) -> None:
    if not (isinstance(test_share, Real) and 0 < float(test_share) < 1):
        raise InputError(f"The test share is {test_share!r}. Give a number between 0 and 1.")


def split_ratings(
    ratings: Ratings, how: SplitName = "random", test_share: float = 0.1, seed: int = 0
) -> Split:
    """Hold out `test_share` of the pairs: of all of them, of each user's, or the latest."""
    if how not in get_args(SplitName):
        raise not_one_of("split", how, get_args(SplitName))
    check_test_share(test_share)
    ratings = ratings.take(ratings.rated)
    pair, first_rows = _numbered_pairs(ratings)
    train_count = int(round(1 - test_share, 12) * len(first_rows))
    shuffled = np.random.default_rng(seed).permutation(len(first_rows))
    if how == "random":
        is_test = np.zeros(len(first_rows), np.bool_)
        is_test[shuffled[train_count:]] = True
    elif how == "per-user":
        is_test = _share_of_each(ratings.user[first_rows], shuffled, test_share)
    else:
        latest = _latest_times(ratings, pair, len(first_rows))
        is_test = latest >= np.partition(latest, train_count)[train_count]
    if is_test.all() or not is_test.any():
        raise InputError(
            f"A {how} split of these {len(first_rows):,} pairs leaves one side empty. "
            "Add ratings, or choose another --split or --test-share."
        )
    return Split(ratings.take(~is_test[pair]), ratings.take(is_test[pair]))


def given_split(train: Ratings, test: Ratings) -> Split:
    """Two sets on one scale. A pair that both hold is taken out of the training set."""
    test = test.take(test.rated)
    user = train.users.numbers(test.users.ids)[test.user]
    item = train.items.numbers(test.items.ids)[test.item]
    tested = (user.astype(np.int64) * len(train.items) + item)[(user != ABSENT) & (item != ABSENT)]
    is_leak = np.isin(train.pair, tested)
    if not (train.rated & ~is_leak).any():
        raise InputError(
            "Every training pair is in the test set too, so there is nothing to learn from. "
            "Give a test set of other pairs, or leave it out to have the ratings split."
        )
    if is_leak.any():
        leaks = f"{int(is_leak.sum()):,}"
        log.warning("Left out %s training rows whose user and item are in the test set.", leaks)
        train = train.take(~is_leak)
    _doubt_scales(train.scale, test.value)
    if not train.scale.holds(test.value).all():
        train = replace(train, scale=Scale.infer(np.r_[train.value[train.rated], test.value]))
    return Split(train, replace(test, scale=train.scale))


def _doubt_scales(scale: Scale, tested: Floats) -> None:
    if not (scale.is_inferred and len(tested)):
        return
    own = Scale.infer(tested)
    is_outside = own.low < scale.low or own.high > scale.high
    is_narrow = len(tested) >= _ENOUGH_TO_FILL and own.span <= scale.span / 2
    # A small set of stars need not have used every one of them.
    if (is_outside or is_narrow) and not (scale.may_be_stars and own.may_be_stars):
        log.warning(
            f"The test ratings run from {own.low:g} to {own.high:g}, and the training ratings "
            f"from {scale.low:g} to {scale.high:g}. If their scales differ, the figures mean "
            "nothing: convert one. If not, declare the scale with --scale."
        )


def _numbered_pairs(ratings: Ratings) -> tuple[Ints, Ints]:
    """Each row's pair, numbered in order of first appearance, and each pair's first row."""
    rows = pl.DataFrame({"pair": ratings.pair}).with_row_index()
    first_row = rows.select(pl.col("index").min().over("pair")).to_series().to_numpy()
    is_first = first_row == np.arange(len(ratings))
    return (np.cumsum(is_first) - 1)[first_row], np.flatnonzero(is_first)


def _share_of_each(user: Ints, shuffled: Ints, test_share: float) -> Mask:
    """At least one pair of each user on each side, except that a user's only pair trains."""
    count = pl.len().over("user")
    held_out = (count * test_share).round().clip(1).clip(upper_bound=count - 1)
    pairs = pl.DataFrame({"user": user, "luck": shuffled})
    is_test = pairs.select(pl.col("luck").rank("ordinal").over("user") <= held_out)
    return is_test.to_series().to_numpy()


def _latest_times(ratings: Ratings, pair: Ints, pairs: int) -> Floats:
    """A pair goes by its last trial, so that training sees nothing from after the cut."""
    if ratings.time is None or np.isnan(ratings.time).any():
        raise InputError(
            "A split by time needs a time for every rating. "
            "Name the column with --time-column, or choose another --split."
        )
    latest = np.full(pairs, -np.inf)
    np.maximum.at(latest, pair, ratings.time)
    return latest
