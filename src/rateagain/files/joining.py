"""From the answers of one table or several to `Ratings`: one set of ids, trials and scale."""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from rateagain.data.arrays import Floats, Ints, Mask, sums_by
from rateagain.data.blocks import constant, taken
from rateagain.data.ratings import Ratings
from rateagain.data.scale import Scale
from rateagain.data.trials import NO_TRIAL
from rateagain.files import doubts
from rateagain.files.answers import ITEM, TOPIC, Answers
from rateagain.files.origin import Origin, told
from rateagain.files.settling import settled
from rateagain.files.stacking import Span, Stack, stacked
from rateagain.files.table import quoted

_MOST_LEVELS = 10_000
"""With more distinct ratings than this there is no step to find, and only the ends matter."""


def joined(
    parts: Iterable[Answers], scale: Scale | None = None, is_history: bool = False
) -> Ratings:
    """The parts are in order, and already checked against `scale`. They are left as they were."""
    stack = stacked(parts)
    is_topic = _topics(stack)
    trial, stands, repeats, identical = settled(stack)
    if scale is None:
        scale = _inferred_scale(stack, stands, is_history)
    names = dict.fromkeys(span.origin.piece_of or span.origin.name for span in stack.filled)
    whole = Origin(name=", ".join(names), lines=range(0))
    notes = told(note for span in stack.spans for note in span.origin.notes)
    doubts.note_lookalikes(whole, "user", stack.users)
    doubts.note_lookalikes(whole, "item", stack.items)
    looks_duplicated = doubts.note_duplicates(whole, repeats, identical)

    columns = stack.columns
    columns.pop("kind", None)
    if "trial" in columns:
        states = columns["trial"] != NO_TRIAL
        columns["states_trial"] = constant(np.True_, len(states)) if states.all() else states
    columns["trial"] = trial
    if not stands.all():
        for name in columns:  # One at a time, so that each is freed before the next is copied.
            columns[name] = taken(columns[name], stands)
    return Ratings(
        stack.users,
        stack.items,
        user=columns["user"],
        item=columns["item"],
        value=columns["value"],
        trial=columns["trial"],
        time=columns.get("time"),
        scale=scale,
        is_topic=is_topic,
        notes=notes + told(whole.notes),
        at_random=columns.get("at_random"),
        looks_duplicated=looks_duplicated,
        states_trial=columns.get("states_trial"),
    )


def _topics(stack: Stack) -> Mask:
    is_topic = np.zeros(len(stack.items), np.bool_)
    if "kind" not in stack.columns:
        return is_topic
    item, kind = stack.columns["item"], stack.columns["kind"]
    is_topic[item[kind == TOPIC]] = True
    for origin, rows, *_ in stack.filled:
        if len(clashes := np.flatnonzero((kind[rows] == ITEM) & is_topic[item[rows]])):
            name = quoted(stack.items.ids[int(item[rows][clashes[0]])])
            raise origin.error(
                int(clashes[0]),
                f"{name} is of the kind 'item', but another row calls the same id a topic. "
                "Give items and topics distinct ids.",
            )
    return is_topic


def _inferred_scale(stack: Stack, stands: Mask, is_history: bool) -> Scale:
    def standing() -> Iterator[tuple[Origin, Floats]]:
        for origin, rows, *_ in stack.filled:
            value = stack.columns["value"][rows]
            yield origin, value if stands[rows].all() else np.where(stands[rows], value, np.nan)

    (levels, counts), *others = (_tally(value) for _, value in standing())
    if others:
        all_levels, all_counts = map(np.concatenate, zip((levels, counts), *others, strict=True))
        levels, place = np.unique(all_levels, return_inverse=True)
        counts = sums_by(place, all_counts).astype(np.int64)
    scale = _scale_of(stack.filled, levels)
    if not scale.is_inferred or is_history:  # A history is held to its model's scale.
        return scale
    if (strays := doubts.strays_among(levels, counts)) is None:
        for origin, value in standing():
            doubts.note_outlier(origin, value, levels)
        return scale
    for origin, value in standing():
        doubts.refuse_strays(origin, value, strays)
        doubts.note_strays(origin, value, strays)
    return scale


def _tally(value: Floats) -> tuple[Floats, Ints]:
    """The distinct ratings, in order, and how often each was given."""
    tally = pl.Series("level", value).value_counts()
    if len(tally) > _MOST_LEVELS:
        tally = tally.drop_nans().sort("level")
    if len(tally) > _MOST_LEVELS:
        tally = pl.concat([tally.head(_MOST_LEVELS // 2), tally.tail(_MOST_LEVELS // 2)])
    levels, counts = (column.to_numpy() for column in tally.get_columns())
    order = levels.argsort()[: np.count_nonzero(~np.isnan(levels))]
    return levels[order], counts[order].astype(np.int64)


def _scale_of(spans: list[Span], levels: Floats) -> Scale:
    for span in spans:
        if span.scale is not None and span.scale.holds(levels).all():
            return span.scale
    return Scale.infer(levels) if len(levels) else Scale(0, 0)
