"""Hiding some ratings from a trial run, whose errors on them set the intervals."""

from dataclasses import replace

import numpy as np

from rateagain.data.arrays import Ints
from rateagain.models.histories import Histories

_CHECKED_ROWS = 100
_CHECKED_RATINGS = 1_500
_HIDDEN_SHARE = 0.1


def hidden_entries(rows: Histories, random: np.random.Generator) -> tuple[Ints, Ints]:
    """The rows of some entries, and the entries. The rows are few, since each costs a search."""
    chosen = random.permutation(len(rows))
    enough = np.searchsorted(np.cumsum(rows.counts[chosen]), _CHECKED_RATINGS / _HIDDEN_SHARE)
    is_chosen = np.zeros(len(rows), np.bool_)
    is_chosen[chosen[: max(int(enough) + 1, _CHECKED_ROWS)]] = True
    entries = np.flatnonzero(np.repeat(is_chosen, rows.counts))
    entries = entries[random.random(len(entries)) < _HIDDEN_SHARE]
    return np.searchsorted(rows.starts, entries, side="right") - 1, entries


def without(rows: Histories, entries: Ints) -> Histories:
    is_kept = np.ones(len(rows.item), np.bool_)
    is_kept[entries] = False
    return replace(
        rows,
        starts=rows.starts - np.searchsorted(entries, rows.starts),
        item=rows.item[is_kept],
        value=rows.value[is_kept],
        trials=rows.trials[is_kept],
    )
