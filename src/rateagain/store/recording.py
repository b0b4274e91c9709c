"""Appending answers to the log: many requests in one transaction."""

import time
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection, select

from rateagain.data.scale import Scale
from rateagain.data.vocabulary import id_text
from rateagain.errors import ConflictError, FieldError, InputError
from rateagain.store import tables
from rateagain.store.answers import TIMES, Answer, Event, Recorded, id_problem
from rateagain.store.database import Store, head_of
from rateagain.store.pairs import Draft, Entry, Pair
from rateagain.store.statements import Prepared

_log = tables.log.c
_CURRENT = Prepared(select(tables.log).where(_log.is_current), _log.user, _log.item)
_WITH_ID = Prepared(select(tables.log).where(_log.id.is_not(None)), _log.user, _log.id)


class _Given(NamedTuple):
    answer: Answer
    entry: Entry


def record(store: Store, groups: Sequence[Sequence[Answer]]) -> list[list[Recorded] | InputError]:
    """Each group is recorded whole, or gets an error in place of its results."""
    with store.writing() as connection:
        head, now = head_of(connection), round(time.time(), 6)
        checked = [_checked(group, head.scale, now) for group in groups]
        entries = [each.entry for group in checked if isinstance(group, list) for each in group]
        batch = _Batch(connection, Draft(head.log), entries, now)
        results = [batch.take(group) if isinstance(group, list) else group for group in checked]
        batch.draft.write(connection)
    return results


def _checked(group: Sequence[Answer], scale: Scale, now: float) -> list[_Given] | InputError:
    try:
        return [_Given(each, _entry(each, index, scale, now)) for index, each in enumerate(group)]
    except FieldError as error:
        return error


def _entry(answer: Answer, index: int, scale: Scale, now: float) -> Entry:
    user, item = id_text(answer.user), id_text(answer.item)
    for name, text in ("user", user), ("item", item), ("id", answer.id), ("origin", answer.origin):
        if text is not None and (problem := id_problem(text)):
            raise FieldError(f"The {name} {problem}.", index, name)
    rating = None if answer.removal or answer.rating is None else float(answer.rating)
    if rating is not None and not _holds(scale, rating):
        steps = "" if scale.step is None else f", in steps of {scale.step:g}"
        message = f"The rating {rating:g} is not on the scale from {scale.low:g} to {scale.high:g}"
        raise FieldError(f"{message}{steps}.", index, "rating")
    if answer.time is not None and not TIMES[0] <= answer.time <= TIMES[1]:
        raise FieldError("The time is out of range. Give seconds since 1970.", index, "time")
    when = now if answer.time is None else round(float(answer.time), 6)
    event: Event = "removal" if answer.removal else "unknown" if rating is None else "rating"
    return Entry(0, user, item, event, rating, 1, when, answer.at_random, answer.origin, answer.id)


@lru_cache(maxsize=1024)
def _holds(scale: Scale, rating: float) -> bool:
    with np.errstate(all="ignore"):
        return bool(scale.holds(np.array([rating]))[0])


class _Batch:
    def __init__(self, connection: Connection, draft: Draft, new: list[Entry], now: float) -> None:
        self.draft, self._now = draft, now
        pairs = list({(entry.user, entry.item) for entry in new})
        current = defaultdict(list)
        for row in _CURRENT.run(connection, pairs).fetchall():
            current[row[1], row[2]].append(Entry(*row))
        self._pairs = {key: Pair(draft, current.get(key, ())) for key in pairs}
        ids = [(entry.user, entry.id) for entry in new if entry.id is not None]
        known = [Entry(*row) for row in (_WITH_ID.run(connection, ids).fetchall() if ids else ())]
        # The pairs' own entries come last, since they show what this batch replaces.
        self._by_id = {(each.user, each.id): each for each in chain(known, *current.values())}

    def take(self, group: list[_Given]) -> list[Recorded] | InputError:
        if conflict := self._conflict(group):
            return conflict
        taken = [self._take(*given) for given in group]
        # Only now, since an answer may replace one that came just before it.
        return [
            Recorded(None, 0, False)
            if entry is None
            else Recorded(entry.event, entry.trial, entry is not own, bool(entry.is_current))
            for entry, (_, own) in zip(taken, group, strict=True)
        ]

    def _conflict(self, group: list[_Given]) -> ConflictError | None:
        own: dict[tuple[str, str], Entry] = {}
        for index, (answer, entry) in enumerate(group):
            if entry.id is not None:
                key = entry.user, entry.id
                if not _repeats(answer, entry, self._by_id.get(key) or own.setdefault(key, entry)):
                    message = f"The id {entry.id!r} was used for another answer. Give a new one."
                    return ConflictError(message, index, "id")
        return None

    def _take(self, answer: Answer, entry: Entry) -> Entry | None:
        """What the log holds for it, which for a retry is the first try's entry."""
        if entry.id is not None and (first := self._by_id.get((entry.user, entry.id))):
            return first
        pair = self._pairs[entry.user, entry.item]
        if answer.removal and not pair.trials:
            return None
        if entry.id is not None:
            self._by_id[entry.user, entry.id] = entry
        starts_over = answer.removal or (entry.rating is not None and not answer.rerating)
        event = "correction" if entry.event == "rating" and pair.is_rated else entry.event
        if self._is_outdated(answer, pair, starts_over):
            is_rerating = event == "correction" and answer.rerating
            pair.pass_over(entry, "rerating" if is_rerating else event)
        elif starts_over or event == "rating":
            pair.start_over(entry, event)
        else:
            pair.add_trial(entry, is_late=answer.time is not None)
        return entry

    def _is_outdated(self, answer: Answer, pair: Pair, starts_over: bool) -> bool:
        """An answer that was delayed on its way must not undo a newer one."""
        if answer.time is None:
            return False
        rivals = [] if pair.reset is None else [pair.reset]
        if starts_over:
            rivals += [entry for entry in pair.trials if entry.rating is not None]
        # A time in the future is a wrong clock, and would otherwise freeze the pair.
        return any(each.is_after(answer.time) and not each.is_after(self._now) for each in rivals)


def _repeats(answer: Answer, entry: Entry, first: Entry) -> bool:
    """The time is not compared, since a client may read its clock again for a retry."""
    return (
        (first.item, first.rating) == (entry.item, entry.rating)
        and (first.event == "removal") == answer.removal
        and first.event != ("correction" if answer.rerating else "rerating")
    )
