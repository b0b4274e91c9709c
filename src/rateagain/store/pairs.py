"""What stands of one user's answers about one concept, and how a new answer changes that."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from operator import attrgetter

from sqlalchemy import Connection, bindparam, update

from rateagain.store import tables
from rateagain.store.answers import Event
from rateagain.store.backend import ROWS_A_BATCH, backend_of
from rateagain.store.statements import Prepared

_log = tables.log.c
_RETIRE = Prepared(update(tables.log).values(is_current=False), _log.position)
_RENUMBER = update(tables.log).where(_log.position == bindparam("at")).values(trial=bindparam("to"))
_ADVANCE = Prepared(update(tables.head).values(log=bindparam("last")))


@dataclass(slots=True)
class Entry:
    """A row of the log."""

    position: int
    user: str
    item: str
    event: Event
    rating: float | None
    trial: int
    time: float | None
    at_random: bool | None = None
    origin: str | None = None
    id: str | None = None
    is_current: bool = True
    """Not replaced. A removal stays current so that nothing older can come back."""

    def is_after(self, time: float | None) -> bool:
        """A time in whole seconds may lie anywhere in that second."""
        if self.time is None or time is None:
            return False
        return self.time > time if time % 1 else self.time >= time + 1


_BY_TRIAL = attrgetter("trial")
_as_row = attrgetter(*(each.name for each in fields(Entry)))


@dataclass
class Draft:
    """Changes to the log, gathered so that a few statements write them all."""

    stored: int
    """The last position in the database."""
    added: list[Entry] = field(default_factory=list)
    retired: list[int] = field(default_factory=list)
    renumbered: dict[int, int] = field(default_factory=dict)

    @property
    def last(self) -> int:
        return self.stored + len(self.added)

    def add(self, entry: Entry, event: Event, trial: int, is_current: bool = True) -> None:
        self.added.append(entry)
        entry.position, entry.event = self.last, event
        entry.trial, entry.is_current = trial, is_current

    def retire(self, entry: Entry) -> None:
        entry.is_current = False
        if entry.position <= self.stored:
            self.retired.append(entry.position)

    def renumber(self, entry: Entry, trial: int) -> None:
        entry.trial = trial
        if entry.position <= self.stored:
            self.renumbered[entry.position] = trial

    def write(self, connection: Connection) -> None:
        if self.retired:
            retire(connection, self.retired)
        if self.renumbered:
            moves = [{"at": at, "to": to} for at, to in self.renumbered.items()]
            connection.execute(_RENUMBER, moves)
        if self.added:
            backend_of(connection).insert(connection, tables.log, [*map(_as_row, self.added)])
            advance(connection, self.last)


def retire(connection: Connection, positions: list[int]) -> None:
    for first in range(0, len(positions), ROWS_A_BATCH):
        _RETIRE.run(connection, positions[first : first + ROWS_A_BATCH])


def advance(connection: Connection, last: int) -> None:
    _ADVANCE.run(connection, last=last)


class Pair:
    """Its methods take a new entry, and give it its event and its trial."""

    __slots__ = ("_draft", "reset", "trials")

    def __init__(self, draft: Draft, current: Iterable[Entry] = ()) -> None:
        self._draft = draft
        self.trials: list[Entry] = []
        """The standing answers, by trial."""
        self.reset: Entry | None = None
        """The removal or correction that replaced all before it."""
        for entry in sorted(current, key=attrgetter("position")):
            if entry.event != "removal":
                self.trials.append(entry)
            if entry.event in ("removal", "correction"):
                self.reset = entry
        self.trials.sort(key=_BY_TRIAL)

    @property
    def is_rated(self) -> bool:
        return any(entry.rating is not None for entry in self.trials)

    def in_trial(self, trial: int) -> Entry | None:
        place = bisect_left(self.trials, trial, key=_BY_TRIAL)
        return next((each for each in self.trials[place : place + 1] if each.trial == trial), None)

    def start_over(self, entry: Entry, event: Event, trial: int = 1) -> None:
        """A removal, a correction or a first rating takes the place of every trial."""
        for replaced in self.trials:
            self._draft.retire(replaced)
        if event != "rating":
            if self.reset is not None and self.reset.is_current:
                self._draft.retire(self.reset)
            self.reset = entry
        self._draft.add(entry, event, trial)
        self.trials = [] if event == "removal" else [entry]

    def add_trial(self, entry: Entry, is_late: bool = False) -> None:
        """After every other trial or, if it `is_late`, before those with a later time."""
        place = len(self.trials)
        while is_late and place and self.trials[place - 1].is_after(entry.time):
            place -= 1
        earlier = self.trials[place - 1] if place else None
        if earlier is not None and earlier.rating is None:
            self.set_trial(entry, earlier.trial)
            return
        free = trial = earlier.trial + 1 if earlier else 1
        for later in self.trials[place:]:
            if later.trial > free:
                break
            free += 1
            self._draft.renumber(later, free)
        self._put(entry, trial, place)

    def set_trial(self, entry: Entry, trial: int) -> None:
        """In place of whatever stands in that trial."""
        replaced, place = self.in_trial(trial), bisect_left(self.trials, trial, key=_BY_TRIAL)
        if replaced is not None and self.is_rated and len(self.trials) == 1:
            self.start_over(entry, "correction", trial)
            return
        if replaced is not None:
            self._draft.retire(self.trials.pop(place))
        self._put(entry, trial, place)

    def pass_over(self, entry: Entry, event: Event, trial: int = 1) -> None:
        """Log an answer that a newer one has already replaced."""
        self._draft.add(entry, event, trial, is_current=False)

    def _put(self, entry: Entry, trial: int, place: int) -> None:
        event: Event = "rerating" if self.is_rated else "rating"
        self._draft.add(entry, "unknown" if entry.rating is None else event, trial)
        self.trials.insert(place, entry)
