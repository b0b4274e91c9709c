"""From the answers of one table or several to `Ratings`: one set of ids, trials and scale."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rateagain.data.arrays import Floats, Ints, Mask
from rateagain.data.ratings import UNMARKED, Ratings
from rateagain.data.scale import Scale
from rateagain.data.trials import CORRECTION_SECONDS, NO_TRIAL, number_trials
from rateagain.data.vocabulary import Vocabulary
from rateagain.files import doubts
from rateagain.files.answers import Answers
from rateagain.files.table import Table, quoted


def joined(
    parts: Sequence[Answers], scale: Scale | None = None, is_history: bool = False
) -> Ratings:
    """The parts are in order, and already checked against `scale`."""
    used = [part for part in parts if len(part.value)] or parts[:1]
    users, user = _united([(part.users, part.user) for part in used])
    items, item = _united([(part.items, part.item) for part in used])
    value = _stacked([part.value for part in used])
    time = _optional(used, "time", np.float64(np.nan))
    given = _optional(used, "trial", np.int32(NO_TRIAL))
    at_random = _optional(used, "at_random", np.int8(UNMARKED))
    is_topic = _topics(used, items, item)

    pair = user.astype(np.int64) * len(items) + item
    if given is not None and time is not None and (given == NO_TRIAL).any():
        given = _with_copies_numbered(given, pair, time, value, at_random)
    trial, stands = number_trials(pair, time, given)
    for part, rows in _spans(used):
        _note_repeats(part, trial[rows], stands[rows], None if given is None else given[rows])
    if scale is None:
        levels = pl.Series(value).filter(pl.Series(stands)).unique().drop_nans().sort().to_numpy()
        scale = _scale_of(used, levels)
        if scale.is_inferred and not is_history:  # A history is held to its model's scale.
            _doubt_scale(used, value if stands.all() else np.where(stands, value, np.nan), levels)
    whole = Table.without_rows(names_of(used), 0)
    doubts.note_lookalikes(whole, "user", users)
    doubts.note_lookalikes(whole, "item", items)
    is_open = stands if given is None else stands & (given == NO_TRIAL)
    is_repeat = is_open & (trial > 1)
    open_value = value if is_open.all() else np.where(is_open, value, np.nan)
    looks_duplicated = bool(is_repeat.any()) and doubts.note_duplicates(
        whole, pair, open_value, is_repeat
    )
    notes = (*(note for part in parts for note in part.table.notes), *whole.notes)
    ratings = Ratings(users, items, user, item, value, trial, time, scale, is_topic, notes)
    ratings = replace(ratings, at_random=at_random, looks_duplicated=looks_duplicated)
    ratings = ratings if stands.all() else ratings.take(stands)
    return replace(ratings, states_trial=None if given is None else (given != NO_TRIAL)[stands])


def names_of(parts: Sequence[Answers]) -> str:
    return ", ".join(dict.fromkeys(part.table.name for part in parts))


def _spans(parts: Sequence[Answers]) -> Iterator[tuple[Answers, slice]]:
    end = 0
    for part in parts:
        start, end = end, end + len(part.value)
        yield part, slice(start, end)


def _stacked(columns: Sequence[NDArray[Any]]) -> NDArray[Any]:
    return columns[0] if len(columns) == 1 else np.concatenate(columns)


def _optional(parts: Sequence[Answers], name: str, missing: np.generic) -> NDArray[Any] | None:
    columns = [(getattr(part, name), len(part.value)) for part in parts]
    if all(column is None for column, _ in columns):
        return None
    return _stacked([np.full(size, missing) if each is None else each for each, size in columns])


def _united(coded: Sequence[tuple[Vocabulary, Ints]]) -> tuple[Vocabulary, Ints]:
    if len(coded) == 1:
        return coded[0]
    every, _ = Vocabulary.encode(pl.concat([own.ids for own, _ in coded]))
    return every, np.concatenate([every.numbers(own.ids)[numbers] for own, numbers in coded])


def _topics(parts: Sequence[Answers], items: Vocabulary, item: Ints) -> Mask:
    is_topic = np.zeros(len(items), np.bool_)
    kinded = [(part, item[rows]) for part, rows in _spans(parts) if part.kinds is not None]
    for part, own in kinded:
        is_topic[own[part.called("topic")]] = True
    for part, own in kinded:
        if len(clashes := np.flatnonzero(part.called("item") & is_topic[own])):
            raise part.table.error(
                int(clashes[0]),
                f"{quoted(items.ids[int(own[clashes[0]])])} is of the kind 'item', but another row "
                "calls the same id a topic. Give items and topics distinct ids.",
            )
    return is_topic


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


def _scale_of(parts: Sequence[Answers], levels: Floats) -> Scale:
    for part in parts:
        if part.scale is not None and part.scale.holds(levels).all():
            return part.scale
    return Scale.infer(levels) if len(levels) else Scale(0, 0)


def _doubt_scale(parts: Sequence[Answers], value: Floats, levels: Floats) -> None:
    strays = doubts.strays_among(value, levels)
    for part, rows in _spans(parts):
        if strays is None:
            doubts.note_outlier(part.table, value[rows], levels)
        else:
            doubts.refuse_strays(part.table, value[rows], strays)
            doubts.note_strays(part.table, value[rows], strays)


def _note_repeats(part: Answers, trial: Ints, stands: Mask, given: Ints | None) -> None:
    minutes = f"{CORRECTION_SECONDS // 60} minutes"
    is_given = np.zeros(len(trial), np.bool_) if given is None else given != NO_TRIAL
    for rows, when in (is_given, "in the same trial"), (~is_given, f"within {minutes}"):
        part.table.note_rows(
            rows & ~stands,
            f"dropped {{rows}} as corrected or duplicated: the user rated the item again {when}, "
            "and the last answer stands",
        )
    has_time = part.time is not None
    why = f"not within {minutes} of the last" if has_time else "in row order, for lack of times"
    part.table.note_rows(~is_given & stands & (trial > 1), f"kept {{rows}}, {why}", "re-rating")
