"""Adding a file's ratings to the log, as if the file and the log had been read together."""

from collections import Counter, defaultdict
from operator import attrgetter
from typing import NamedTuple

import numpy as np
import polars as pl
from sqlalchemy import Connection, select

from rateagain.data.ratings import UNMARKED, Ratings
from rateagain.data.trials import CORRECTION_SECONDS
from rateagain.data.vocabulary import ABSENT
from rateagain.store import tables
from rateagain.store.backend import ROWS_A_BATCH, backend_of
from rateagain.store.database import bump, head_of
from rateagain.store.erasing import erased_rows
from rateagain.store.overlap import correcting, following_on, without_copies
from rateagain.store.pairs import Draft, Entry, Pair, advance
from rateagain.store.statements import insert_frame, read_frame

_log = tables.log.c
_STORED = select(*(column for column in _log if column.name not in ("origin", "id")))
_ANSWER = ("user", "item", "rating", "trial", "time", "at_random")
_SCANNED_ROWS_A_LOOKUP = 3
"""Reading the log straight through costs this much less a row than looking up a pair."""


class Merged(NamedTuple):
    added: Counter[str]
    """By event."""
    copies: int
    outdated: int
    """Rows that a newer stored answer overrules."""
    erased: int = 0
    """Rows of users who were erased."""


class Merger:
    """Works out what the ratings change from a snapshot, so that only writing needs the lock."""

    def __init__(self, connection: Connection, ratings: Ratings, skips_erased: bool) -> None:
        self._ratings, self._skips_erased = ratings, skips_erased
        self._plan(connection)

    def write(self, connection: Connection) -> Merged:
        if self._is_outdated(connection):
            self._plan(connection)
        self._draft.write(connection)
        first = head_of(connection).log + 1
        positions = pl.int_range(first, first + len(self._added)).alias("position")
        insert_frame(connection, tables.log, self._added.select(positions, pl.all()))
        advance(connection, first + len(self._added) - 1)
        _note_topics(connection, self._ratings)
        return self._merged

    def _is_outdated(self, connection: Connection) -> bool:
        """Whatever changes a pair adds a row about it, unless it is an erasure."""
        if head_of(connection).erasures != self._head.erasures:
            return True
        since = read_frame(connection, _STORED.where(_log.position > self._head.log))
        return len(since) > 0 and len(_about(self._ratings, since)) > 0

    def _plan(self, connection: Connection) -> None:
        self._head, rows = head_of(connection), _as_rows(self._ratings)
        if self._skips_erased:
            rows = rows.filter(~erased_rows(connection, self._ratings))
        stored = _about(self._ratings, _stored_beside(connection, rows))
        is_known = pl.col("pair").is_in(stored["pair"].implode())
        known = rows.filter(is_known)
        new = without_copies(known, stored)
        current = stored.filter("is_current", pl.col("pair").is_in(new["pair"].implode()))
        plain, tangled = following_on(new, current)
        corrections = correcting(tangled, current)
        tangled = tangled.join(corrections, on="pair", how="anti", maintain_order="left")
        appended = pl.concat(
            [
                _with_events(rows.filter(~is_known)),
                plain.with_columns(event=pl.lit("rerating")),
                corrections.drop("position").with_columns(event=pl.lit("correction")),
            ]
        )
        parts = [appended.select(*_ANSWER, "event", is_current=True)]
        added = Counter(dict(appended["event"].value_counts().iter_rows()))
        self._draft = draft = Draft(self._head.log, retired=corrections["position"].to_list())
        for pairs in tangled.select("pair").unique(maintain_order=True).iter_slices(ROWS_A_BATCH):
            some = (each.join(pairs, on="pair", how="semi") for each in (tangled, current))
            added += _weave(draft, *some)
            woven = [*map(attrgetter(*parts[0].columns), draft.added)]
            parts.append(pl.DataFrame(woven, parts[0].schema, orient="row"))
            draft.added.clear()
        self._added, copies = pl.concat(parts), len(known) - len(new)
        outdated = len(rows) - copies - added.total()
        self._merged = Merged(added, copies, outdated, len(self._ratings) - len(rows))


def _as_rows(ratings: Ratings) -> pl.DataFrame:
    size = len(ratings)
    marks = np.full(size, UNMARKED) if ratings.at_random is None else ratings.at_random
    time = np.full(size, np.nan) if ratings.time is None else ratings.time
    states = np.zeros(size, np.bool_) if ratings.states_trial is None else ratings.states_trial
    columns = {
        "user": ratings.users.take(ratings.user),
        "item": ratings.items.take(ratings.item),
        "rating": pl.Series(ratings.value, nan_to_null=True),
        "trial": ratings.trial.astype(np.int64),
        "time": pl.Series(time, nan_to_null=True),
        "at_random": pl.Series(marks).replace(UNMARKED, None).cast(pl.Boolean),
        "states_trial": states,
        "pair": ratings.pair,
    }
    return pl.DataFrame(columns).with_row_index("row")


def _stored_beside(connection: Connection, rows: pl.DataFrame) -> pl.DataFrame:
    """The log's rows about the file's pairs, and perhaps others."""
    backend, queries = backend_of(connection), iter([_STORED])
    if 0 < len(rows) * _SCANNED_ROWS_A_LOOKUP < head_of(connection).log:
        parts = rows.select("user", "item").unique().iter_slices(ROWS_A_BATCH)
        lists = (backend.listed(part.rows(), 2) for part in parts)
        queries = (_STORED.where(backend.among([_log.user, _log.item], each)) for each in lists)
    return pl.concat(read_frame(connection, query) for query in queries)


def _about(ratings: Ratings, stored: pl.DataFrame) -> pl.DataFrame:
    """Those of the log's rows that are about the file's pairs, with the column `pair`."""
    user, item = ratings.users.numbers(stored["user"]), ratings.items.numbers(stored["item"])
    stored = stored.with_columns(pair=user.astype(np.int64) * len(ratings.items) + item)
    is_named = (user != ABSENT) & (item != ABSENT)
    return stored.filter(is_named, pl.col("pair").is_in(pl.Series(ratings.pair).implode()))


def _with_events(rows: pl.DataFrame) -> pl.DataFrame:
    is_unknown, trial = pl.col("rating").is_null(), pl.col("trial")
    is_first = pl.lit(True)
    if rows["trial"].n_unique() > 1:
        is_first = trial == pl.when(~is_unknown).then(trial).min().over("pair")
    event = pl.when(is_unknown).then(pl.lit("unknown")).when(is_first).then(pl.lit("rating"))
    return rows.with_columns(event=event.otherwise(pl.lit("rerating")))


def _weave(draft: Draft, rows: pl.DataFrame, current: pl.DataFrame) -> Counter[str]:
    entries = defaultdict(list)
    for key, *cells in current.select("pair", *_STORED.selected_columns.keys()[:-1]).iter_rows():
        entries[key].append(Entry(*cells))
    pair, last_key, added = Pair(draft), None, Counter[str]()
    in_order = rows.sort("pair", "trial").select("pair", "states_trial", *_ANSWER)
    for key, states_trial, user, item, *answer in in_order.iter_rows():
        if key != last_key:
            pair, last_key = Pair(draft, entries[key]), key
        entry = Entry(0, user, item, "rating", *answer)
        if _place_untimed(pair, entry) if entry.time is None else _place(pair, entry, states_trial):
            added[entry.event] += 1
    return added


def _place(pair: Pair, entry: Entry, states_trial: bool) -> bool:
    """Whether it was taken."""
    if pair.reset is not None and pair.reset.is_after(entry.time):
        return False
    rival = pair.in_trial(entry.trial) if states_trial else _close_in_time(pair, entry)
    if rival is None and not states_trial:
        pair.add_trial(entry, is_late=True)
    elif rival is not None and _overrules(rival, entry, is_newer=rival.is_after(entry.time)):
        return False
    else:
        pair.set_trial(entry, (rival or entry).trial)
    return True


def _place_untimed(pair: Pair, entry: Entry) -> bool:
    """It may be of any age, so it yields to what has a time."""
    rival = pair.in_trial(entry.trial)
    is_removed = pair.reset is not None and not pair.trials
    if is_removed or (rival and _overrules(rival, entry, is_newer=rival.time is not None)):
        # Logged all the same, or the file would get its way once its trial is free.
        pair.pass_over(entry, "unknown" if entry.rating is None else "rating", entry.trial)
        return False
    pair.set_trial(entry, entry.trial)
    return True


def _overrules(rival: Entry, entry: Entry, is_newer: bool) -> bool:
    return rival.rating is not None and (is_newer or entry.rating is None)


def _close_in_time(pair: Pair, entry: Entry) -> Entry | None:
    for rival in reversed(pair.trials):
        if rival.time is not None and abs(rival.time - (entry.time or 0)) <= CORRECTION_SECONDS:
            return rival
    return None


def _note_topics(connection: Connection, ratings: Ratings) -> None:
    known = read_frame(connection, select(tables.rated_topics))
    topics = ratings.items.ids.filter(ratings.is_topic).to_frame("id")
    if len(new := topics.join(known, on="id", how="anti")):
        insert_frame(connection, tables.rated_topics, new)
        bump(connection, "catalog")
