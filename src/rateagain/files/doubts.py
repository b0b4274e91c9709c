"""Warnings and refusals of what reads cleanly, yet is probably a slip."""

from typing import NamedTuple

import numpy as np
import polars as pl

from rateagain.data.arrays import Floats, Ints, Mask
from rateagain.data.glances import is_ascii
from rateagain.data.scale import Scale
from rateagain.data.vocabulary import Vocabulary, frame_of
from rateagain.files.origin import Origin
from rateagain.files.table import quoted
from rateagain.words import counted

_LEAST_OTHER_LEVELS = 3
_MOST_LEVELS, _MOST_STEPS = 100, 20
_FILLED_ROWS, _FILLED_SHARE, _FILLED_STEPS = 5, 0.005, 0.6
_MOST_STRAYS, _TINY_SHARE, _RARE_SHARE = 5, 0.005, 0.02
_SKEW = 4
_FIRST_REPEATS = 2000
_MANY_REPEATS, _NEARLY_ALL = 20, 0.98
_LOOK = pl.col("id").str.to_lowercase().str.replace_all(r"[\s\p{Cf}]|\.0?$", "")


class Strays(NamedTuple):
    """Rare values that lie apart from a well-filled scale of a few steps."""

    usual: Scale
    far: Floats
    """Too few and too far out to be ratings."""
    near: Floats


def note_lookalikes(origin: Origin, role: str, vocabulary: Vocabulary) -> None:
    """Ids that differ only in case, width, spacing or a final point stay apart."""
    ids = vocabulary.ids
    if not ids.cast(pl.Int64, strict=False).has_nulls():
        return
    plain = ids if is_ascii(ids) else ids.str.normalize("NFKC")
    key = plain.to_frame("id").select(_LOOK).to_series()
    if key.n_unique() < len(key):
        alike = pl.DataFrame({"key": key, "id": ids}).filter(key.is_duplicated()).sort("key", "id")
        first, second = map(quoted, alike["id"][:2])
        origin.note(
            f"kept {counted(len(alike), f'{role} id')} apart that look alike, such as "
            f"{first} and {second}. If they are one, spell them the same."
        )


def strays_among(levels: Floats, counts: Ints) -> Strays | None:
    """`levels` are the distinct ratings, in order, and `counts` how often each was given."""
    if not _LEAST_OTHER_LEVELS < len(levels) <= _MOST_LEVELS:
        return None
    is_filled = counts >= max(_FILLED_ROWS, _FILLED_SHARE * counts.sum())
    # A code such as -1 may be common enough to look filled, but is still apart.
    is_filled &= (levels >= 0) | (counts[levels < 0].sum() > _RARE_SHARE * counts.sum())
    if is_filled.sum() < _LEAST_OTHER_LEVELS or (is_filled[0] and is_filled[-1]):
        return None
    usual, filled = Scale.infer(levels[is_filled]), counts[is_filled]
    if usual.step is None:
        return None
    steps = round(usual.span / usual.step)
    if steps > _MOST_STEPS or len(filled) < _FILLED_STEPS * (steps + 1):
        return None
    below, above = usual.low - levels, levels - usual.high
    # Counts and amounts thin out step by step, or fall steeply from their lowest value.
    is_skewed = filled[0] == filled.max() and filled[0] > _SKEW * filled[-1]
    has_tail = is_skewed or np.isclose(above, usual.step).any()
    is_stray = (above > usual.step) & (not has_tail)
    is_stray |= (below > 0) & (levels < 0) & (usual.low >= 0)
    is_stray |= (below > usual.span) & (usual.low < 0)
    if not 0 < is_stray.sum() <= _MOST_STRAYS:
        return None
    is_far = is_stray & (np.maximum(below, above) > usual.span)
    is_far &= counts[is_far].sum() <= _TINY_SHARE * counts.sum()
    return Strays(usual, levels[is_far], levels[is_stray & ~is_far])


def refuse_strays(origin: Origin, value: Floats, strays: Strays) -> None:
    """They would stretch the inferred scale, and with it what counts as a like."""
    if len(rows := np.flatnonzero(np.isin(value, strays.far))):
        usual, stray = strays.usual, value[rows[0]]
        wider = Scale(min(usual.low, *strays.far), max(usual.high, *strays.far))
        raise origin.error(
            int(rows[0]),
            f"the rating {stray:g} lies far outside the others, which run from {usual.low:g} to "
            f"{usual.high:g}, and would stretch the scale for everyone. Correct it, or if it means "
            f'"I don\'t know", give --unknown {stray:g}. To accept it, give --scale {wider}.'
            + f" {len(rows):,} rows have this problem."
            * (len(rows) > 1),
        )


def note_strays(origin: Origin, value: Floats, strays: Strays) -> None:
    for stray in strays.near:
        _note_apart(origin, value, stray, strays.usual.low, strays.usual.high)


def note_outlier(origin: Origin, value: Floats, levels: Floats) -> None:
    """For where the ratings are too few, or their steps too fine, to be sure of a slip."""
    if len(levels) <= _LEAST_OTHER_LEVELS:
        return
    for extreme, others in ((levels[-1], levels[:-1]), (levels[0], levels[1:])):
        if np.abs(others - extreme).min() > 2 * np.ptp(others):
            _note_apart(origin, value, extreme, others[0], others[-1])


def _note_apart(origin: Origin, value: Floats, stray: float, low: float, high: float) -> None:
    origin.note_rows(
        value == stray,
        f"the ratings run from {low:g} to {high:g}, but for {{rows}} with {stray:g}. "
        "If that is no rating, correct it or declare it with --unknown",
    )


def repeats_and_identical(pair: Ints, value: Floats, is_repeat: Mask) -> tuple[int, int]:
    """How many ratings are repeats, and how many of those are identical, unless plainly few."""
    if len(pair) > _FIRST_REPEATS:
        # The first few repeats nearly always settle it, at a small part of the cost of all.
        first = pl.Series(pair[np.flatnonzero(is_repeat)[:_FIRST_REPEATS]])
        some = np.flatnonzero(pl.Series(pair).is_in(first.implode()).to_numpy())
        repeats, identical = _repeats_and_identical(pair[some], value[some])
        if identical < repeats / 2:
            return int(np.count_nonzero(is_repeat)), identical
    return _repeats_and_identical(pair, value)


def note_duplicates(origin: Origin, repeats: int, identical: int) -> bool:
    """Whether nearly all repeats are identical. People are never that steady."""
    if repeats < _MANY_REPEATS or identical < _NEARLY_ALL * repeats:
        return False
    origin.note(
        f"{identical:,} of {repeats:,} repeats are identical, so the rows look like duplicates, "
        "as from a double export. Remove the copies, or add a trial column if people really "
        "answered again."
    )
    return True


def _repeats_and_identical(pair: Ints, value: Floats) -> tuple[int, int]:
    is_rated = ~np.isnan(value)
    rows = frame_of({"pair": pair[is_rated], "value": value[is_rated]})
    return len(rows) - rows["pair"].n_unique(), len(rows) - rows.to_struct().n_unique()
