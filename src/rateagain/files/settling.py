"""Which of a stack's rows stand, and in which trial, with notes of what became of the repeats."""

from typing import NamedTuple

import numpy as np
import polars as pl

from rateagain.data.arrays import Floats, Ints, Mask
from rateagain.data.blocks import constant, rows_by_users
from rateagain.data.ratings import UNMARKED
from rateagain.data.trials import CORRECTION_SECONDS, NO_TRIAL, number_trials
from rateagain.files import doubts
from rateagain.files.stacking import Span, Stack


class Settled(NamedTuple):
    trial: Ints
    stands: Mask
    repeats: int
    """Among the rows that state no trial."""
    identical: int


def settled(stack: Stack) -> Settled:
    size = len(stack.columns["user"])
    trial, stands = constant(np.int8(1), size), constant(np.True_, size)
    repeats = identical = 0
    for rows in rows_by_users(stack.columns["user"], len(stack.users)):
        some = _settled_among(stack, rows)
        repeats, identical = repeats + some.repeats, identical + some.identical
        if isinstance(rows, slice):
            trial, stands = some.trial, some.stands
            continue
        if not some.stands.all():
            stands = np.require(stands, requirements="W")
            stands[rows] = some.stands
        if (some.trial != 1).any():
            # A byte a row will do for nearly every long log.
            fits = some.trial.max() <= np.iinfo(trial.dtype).max
            trial = np.require(trial, trial.dtype if fits else np.int32, "W")
            trial[rows] = some.trial
    given = stack.columns.get("trial")
    for span in stack.filled:
        own = span.rows
        _note_repeats(span, trial[own], stands[own], None if given is None else given[own])
    return Settled(trial, stands, repeats, identical)


def _settled_among(stack: Stack, rows: Ints | slice) -> Settled:
    """`rows` are all those of some users."""
    time, given, at_random = (
        stack.columns[name][rows] if name in stack.columns else None
        for name in ("time", "trial", "at_random")
    )
    user, value = stack.columns["user"][rows], stack.columns["value"]
    pair = user.astype(np.int64)
    pair -= user.min(initial=len(stack.users))  # Short keys sort faster.
    pair *= len(stack.items)
    pair += stack.columns["item"][rows]
    if given is not None and time is not None and (given == NO_TRIAL).any():
        given = _with_copies_numbered(given, pair, time, value[rows], at_random)
        stack.columns["trial"] = np.require(stack.columns["trial"], requirements="W")
        stack.columns["trial"][rows] = given
    trial, stands = number_trials(pair, time, given)
    is_open = stands if given is None else stands & (given == NO_TRIAL)
    if not (is_repeat := is_open & (trial > 1)).any():
        return Settled(trial, stands, 0, 0)
    open_value = value[rows] if is_open.all() else np.where(is_open, value[rows], np.nan)
    return Settled(trial, stands, *doubts.repeats_and_identical(pair, open_value, is_repeat))


def _with_copies_numbered(
    given: Ints, pair: Ints, time: Floats, value: Floats, at_random: Ints | None
) -> Ints:
    """A row that two exports share is one answer, even if only one of them numbers trials."""
    key = ["pair", "time", "value"]
    rows = pl.DataFrame({"pair": pair, "time": time, "value": value, "trial": given})
    is_original = (given != NO_TRIAL) & ~np.isnan(time)
    if at_random is not None:  # An answer on a sheet is new, even if it is equal on the same day.
        is_original &= at_random == UNMARKED
    originals = rows.filter(is_original).unique(key, keep="first")
    found = rows.select(key).join(originals, on=key, how="left", maintain_order="left")["trial"]
    return np.where(given == NO_TRIAL, found.fill_null(NO_TRIAL).to_numpy(), given)


def _note_repeats(span: Span, trial: Ints, stands: Mask, given: Ints | None) -> None:
    minutes = f"{CORRECTION_SECONDS // 60} minutes"
    is_given = np.zeros(len(trial), np.bool_) if given is None else given != NO_TRIAL
    for rows, when in (is_given, "in the same trial"), (~is_given, f"within {minutes}"):
        span.origin.note_rows(
            rows & ~stands,
            f"dropped {{rows}} as corrected or duplicated: the user rated the item again {when}, "
            "and the last answer stands",
        )
    why = "in row order, for lack of times"
    why = f"not within {minutes} of the last" if span.has_time else why
    span.origin.note_rows(~is_given & stands & (trial > 1), f"kept {{rows}}, {why}", "re-rating")
