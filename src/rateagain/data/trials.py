"""Telling re-ratings from corrections, and numbering the trials of a pair."""

import numpy as np

from rateagain.data.arrays import Floats, Ints, Mask
from rateagain.data.sorting import Sorted, places_in_runs

CORRECTION_SECONDS = 600
"""Within this time a user still remembers, or sees, the earlier rating."""

NO_TRIAL = -1
"""In place of the trial of a row that states none."""

_BITMAP_BYTES_A_ROW = 32


def number_trials(pair: Ints, time: Floats | None, trial: Ints | None) -> tuple[Ints, Mask]:
    """Each row's trial, and whether the row stands: a corrected one does not.

    A given `trial` is kept, and within one trial the last answer stands. Otherwise answers are
    ordered by time, then by row, with undated ones last. An answer that follows another within
    `CORRECTION_SECONDS` corrects it, and any other starts a new trial. Rows with `NO_TRIAL`
    are ordered so among themselves, and take the lowest numbers that their pair has free.
    """
    if trial is not None and (is_open := trial == NO_TRIAL).any():
        return _number_mixed(pair, time, trial, is_open)
    numbers = np.ones(len(pair), np.int32) if trial is None else trial.astype(np.int32)
    stands = np.ones(len(pair), np.bool_)
    if _is_plainly_distinct(pair):
        return numbers, stands
    order = Sorted(pair) if trial is None else Sorted(pair, numbers)
    # Only the rows that share a pair, and a trial if that is given, have anything to settle.
    ties = order.ties(1 if trial is None else 2)
    if not ties.any():
        return numbers, stands
    places = np.flatnonzero(np.r_[ties, False] | np.r_[False, ties])
    rows, ties = order.rows[places], ties[places[:-1]]
    if time is not None:
        rows = _by_time(rows, ties, time)
    if trial is not None:
        stands[rows[:-1][ties]] = False
        return numbers, stands
    begins_trial = np.ones(len(rows), np.bool_)
    if time is not None:
        corrects = ties & (np.diff(time[rows]) <= CORRECTION_SECONDS)
        stands[rows[:-1][corrects]], begins_trial[1:] = False, ~corrects
    trials_so_far = np.cumsum(begins_trial, dtype=np.int32)
    at_first_of_pair = np.maximum.accumulate(trials_so_far * np.r_[True, ~ties])
    numbers[rows] = trials_so_far - at_first_of_pair + 1
    return numbers, stands


def _number_mixed(pair: Ints, time: Floats | None, trial: Ints, is_open: Mask) -> tuple[Ints, Mask]:
    numbers, stands = trial.astype(np.int32), np.ones(len(pair), np.bool_)
    for rows, given in (is_open, None), (~is_open, trial[~is_open]):
        when = None if time is None else time[rows]
        numbers[rows], stands[rows] = number_trials(pair[rows], when, given)
    is_taken = ~is_open & stands & (trial > 0)
    taken = np.flatnonzero(is_taken)[Sorted(pair[is_taken], trial[is_taken]).rows]
    pairs, starts, counts = np.unique(pair[taken], return_index=True, return_counts=True)
    # The k-th free number is k, plus the taken ones with fewer than k free numbers below them.
    free_below = trial[taken] - 1 - places_in_runs(counts)
    keys = (np.repeat(np.arange(len(pairs)), counts) << 32) + free_below
    moved = np.flatnonzero(is_open & np.isin(pair, pairs))
    owner = np.searchsorted(pairs, pair[moved])
    numbers[moved] += np.searchsorted(keys, (owner << 32) + numbers[moved]) - starts[owner]
    return numbers, stands


def _is_plainly_distinct(pair: Ints) -> bool:
    # Most sources have no repeats, and a bitmap shows that several times faster than a sort.
    words = int(pair.max(initial=0)) // 64 + 1
    if 8 * words > _BITMAP_BYTES_A_ROW * len(pair):
        return False
    seen = np.zeros(8 * words, np.uint8)
    # Adding is quicker than OR. A bit that is added twice carries, which leaves fewer bits set.
    np.add.at(seen, pair >> 3, np.uint8(1) << (pair.astype(np.uint8) & 7))
    return int(np.bitwise_count(seen.view(np.uint64)).sum()) == len(pair)


def _by_time(rows: Ints, ties: Mask, time: Floats) -> Ints:
    """`rows`, with each run of ties in order of time. Equal times keep their order."""
    time, run = np.nan_to_num(time[rows], nan=np.inf), np.cumsum(np.r_[0, ~ties])
    is_unsorted = np.zeros(run[-1] + 1, np.bool_)
    is_unsorted[run[1:][ties & (time[1:] < time[:-1])]] = True
    places = np.flatnonzero(is_unsorted[run])
    _, rank = np.unique(time[places], return_inverse=True)
    rows[places] = rows[places[Sorted(run[places], rank).rows]]
    return rows
