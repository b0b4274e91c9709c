"""Items that the same people rate, more often than broad taste explains: sequels, pendants."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rateagain.data.arrays import Floats, Ints
from rateagain.data.sorting import places_in_runs
from rateagain.kernels.compiling import kernel
from rateagain.kernels.lanes import LANES, PAD, load, lowest_bit, padded, reaching, spread, store
from rateagain.kernels.memory import aligned, aligned_zeros
from rateagain.kernels.threads import even_slices, in_parallel
from rateagain.models.best import offer, sort_best
from rateagain.models.histories import Histories, Matrix
from rateagain.models.panels import Panels, fill_products
from rateagain.models.parts import Parts
from rateagain.models.products import row_product
from rateagain.models.spectrum import Spectrum, damping, rater_weights

_COUNT = 32
_MOST_PROPOSED = 96
_SHRINKAGE = 20
"""Raters added to every item's count, so that a few shared raters make no strong tie."""
_MOST_VISITS = 1_000_000
"""An item whose raters hold more ratings than this is judged on an even sample of them."""
_LONGEST_HISTORY = 5_000
"""Longer ones say little about any two items, and would cost their square."""
_SCAN_SPEED = 8
"""All items are scanned in order this many times as fast as some are looked up."""
_ITEM_COST = 4000
"""Choosing an item's companions takes as long as this many visits."""
_ANY = np.float32(1e-30)


@kernel
def _find(
    first_item: int,
    item_starts: Ints,
    raters: Ints,
    strides: Ints,
    user_starts: Ints,
    rated: Ints,
    user_weight: Floats,
    own_scale: Floats,
    item_scale: Floats,
    broad: Floats,
    panels: Floats,
    shared: Floats,
    explained: Floats,
    touched: Ints,
    companions: Ints,
    ties: Floats,
) -> None:
    for row in range(len(companions)):
        item = first_item + row
        found = visits = 0
        for entry in range(item_starts[item], item_starts[item + 1], strides[item]):
            user = raters[entry]
            weight = user_weight[user]
            if weight == 0:
                continue
            history = rated[user_starts[user] : user_starts[user + 1]]
            visits += len(history)
            if visits < len(touched):
                for other in history:
                    touched[found] = other
                    found += shared[np.uint32(other)] == 0
                    shared[np.uint32(other)] += weight
            else:
                for other in history:
                    shared[np.uint32(other)] += weight
        scale, shared[item] = own_scale[item], 0
        best_ties, best = ties[row], companions[row]
        if visits < len(touched):
            for other in touched[:found]:
                together, shared[other] = shared[other] * scale * item_scale[other], 0
                tie = together - row_product(broad, item, broad, other)
                if together > 0 and tie > best_ties[0]:
                    offer(best_ties, best, tie, other)
        else:
            fill_products(panels, broad, item * broad.shape[1], 1, explained)
            for left in range(0, len(shared), LANES):
                counted = load(shared, left)
                unexplained = counted * scale * load(item_scale, left) - load(explained, left)
                store(shared, left, spread(0.0))
                store(explained, left, unexplained)
                hits = reaching(unexplained, max(best_ties[0], _ANY)) & reaching(counted, _ANY)
                while hits:
                    other = left + lowest_bit(hits)
                    offer(best_ties, best, explained[other], other)
                    hits &= hits - 1
        sort_best(best_ties, best)


@kernel
def _compare(
    starts: Ints,
    item: Ints,
    values: Floats,
    companions: Ints,
    own: Floats,
    products: Floats,
    raters: Floats,
) -> None:
    for person in range(len(starts) - 1):
        entries = range(starts[person], starts[person + 1])
        for entry in entries:
            own[item[entry], 0], own[item[entry], 1] = values[entry], 1
        for entry in entries:
            rated, value = np.uint32(item[entry]), values[entry]
            for place in range(companions.shape[1]):
                other = np.uint32(companions[rated, place])
                products[rated, place] += value * own[other, 0]
                raters[rated, place] += own[other, 1]
        for entry in entries:
            own[item[entry], 0] = own[item[entry], 1] = 0


@dataclass(frozen=True, eq=False)
class Companions:
    """Each item's closest companions, closest first. Unused places hold the newcomer item."""

    item: Ints
    tie: Floats
    """The correlation of having rated the two, once broad taste is taken out."""

    @classmethod
    def of(cls, users: Parts[Matrix], item_counts: Ints, spectrum: Spectrum) -> Self:
        item_weight = damping(item_counts)
        broad: Floats = spectrum.item_vectors[:, :PAD] * spectrum.strengths[:PAD]
        broad *= spectrum.trust[:PAD] > 0
        weights = users.total(rater_weights)
        unexplained = np.maximum(weights * item_weight**2 - (broad**2).sum(axis=1), 0)
        one_rater = weights.sum() / item_counts.sum() if item_counts.any() else 1
        size = np.sqrt(unexplained + _SHRINKAGE * one_rater * item_weight**2)
        broad, scale = aligned(broad / size[:, None]), (item_weight / size).astype(np.float32)
        proposals = users.each(_closest, weights, scale, broad)
        if len(proposals) == 1:
            return cls(*proposals[0])
        # Each part saw only its own users, so the ties of all their proposals are counted again.
        item = _commonest(np.hstack([found for found, _ in proposals]))
        tie = users.total(_shared_weights, item) * scale[:, None] * scale[item]
        for place in range(item.shape[1]):
            tie[:, place] -= np.einsum("ij,ij->i", broad, broad[item[:, place]])
        tie = np.where(item < len(item) - 1, np.maximum(tie, 0), 0)
        best = np.argsort(-tie, axis=1, kind="stable")[:, :_COUNT]
        item, tie = np.take_along_axis(item, best, 1), np.take_along_axis(tie, best, 1)
        return cls(np.where(tie > 0, item, np.int32(len(item) - 1)), tie)


def shared_sums(rows: Histories, values: Floats, companions: Ints) -> Floats:
    """Over those who rated both an item and a companion: the products of `values`, and 1."""
    sums = np.zeros((2, *companions.shape), np.float32)
    own = np.zeros((rows.item_count, 2), np.float32)
    _compare(rows.starts, rows.item, values, companions, own, sums[0], sums[1])
    return sums


def _user_weights(rows: Histories) -> Floats:
    return np.asarray(damping(rows.counts) ** 2 * (rows.counts <= _LONGEST_HISTORY))


def _closest(part: Matrix, weights: Floats, scale: Floats, broad: Floats) -> tuple[Ints, Floats]:
    """As if the part's raters of an item stood for all of them, who have these `weights`."""
    by_user, by_item, items = part.by_user, part.by_item, len(weights)
    user_weight = _user_weights(by_user)
    visits = by_item.sums(by_user.counts * (user_weight > 0)).astype(np.int64)
    strides = 1 + visits // _MOST_VISITS
    own_scale = (scale * strides * weights / np.maximum(rater_weights(part), 1e-30)).astype("f")
    found, ties = np.full((items, _COUNT), items - 1, np.int32), np.zeros((items, _COUNT), "f")
    scale, panels = np.pad(scale, (0, padded(items) - items)), Panels.of(broad).cells

    def find(some: slice) -> None:
        touched = np.zeros(items // _SCAN_SPEED, np.int32)
        scratch = aligned_zeros(len(scale)), aligned_zeros(len(scale)), touched
        columns = by_item.starts, by_item.item, strides, by_user.starts, by_user.item
        scales = user_weight, own_scale, scale
        _find(some.start, *columns, *scales, broad, panels, *scratch, found[some], ties[some])

    work = _ITEM_COST + visits // strides + np.minimum(visits * _SCAN_SPEED, items)
    in_parallel(find, even_slices(np.r_[0, np.cumsum(work)], most_work=5_000_000))
    return found, ties


def _commonest(proposed: Ints) -> Ints:
    """Each row's distinct items, the most often proposed first, padded with the newcomer item."""
    rows, newcomer = len(proposed), len(proposed) - 1
    keys, votes = np.unique(np.arange(rows)[:, None] * rows + proposed, return_counts=True)
    row, item = np.divmod(keys[np.lexsort((-votes, keys // rows))], rows)
    place = places_in_runs(np.bincount(row, minlength=rows))
    commonest = np.full((rows, _MOST_PROPOSED), newcomer, np.int32)
    fits = place < _MOST_PROPOSED
    commonest[row[fits], place[fits]] = item[fits]
    return commonest


def _shared_weights(part: Matrix, companions: Ints) -> Floats:
    rows = part.by_user
    roots = np.repeat(np.sqrt(_user_weights(rows)), rows.counts)
    return np.asarray(shared_sums(rows, roots, companions)[0])
