"""Running studies: making them, asking participants, and following their progress."""

import random
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from rateagain.errors import ConflictError, FieldError
from rateagain.service.service import Service
from rateagain.service.studies_plans import Plan, design_of
from rateagain.service.studies_progress import Progress, Schedule
from rateagain.store import studies, tallies
from rateagain.store.answers import Answer
from rateagain.store.studies import PARTICIPANT_PREFIX, Participant, Study

MOST_LINKS = 5000
"""At a time."""


def is_participant(user: str) -> bool:
    """By their id, which spares other visitors a query."""
    return user.startswith(PARTICIPANT_PREFIX)


class Seat(NamedTuple):
    """A participant in their study."""

    study: Study
    participant: Participant
    progress: Progress

    @property
    def question(self) -> str | None:
        """Names the one that is before them, if any is."""
        if (item := self.progress.item) is None:
            return None
        return f"{self.study.origin(self.progress.round)}:{self.study.design.shuffled.index(item)}"

    @property
    def has_questions_to_come(self) -> bool:
        return self.progress.state in ("asking", "waiting")

    @property
    def is_held(self) -> bool:
        """Whether the rest of the portal, which would show their answers, is shut to them."""
        is_free = self.progress.state == "finished" and self.study.design.allows_free_use
        return not is_free and self.study.closed is None


class Studies:
    """Its methods block."""

    def __init__(self, service: Service, clock: Callable[[], float] = time.time) -> None:
        self._service, self._store, self.clock = service, service.store, clock

    def create(self, plan: Plan, seed: int | None = None) -> Study:
        directory, counts = self._service.directory, tallies.raters_by_concept(self._store)
        design = design_of(plan, directory, counts, random.Random(seed))
        return studies.add_study(self._store, plan.name, design, self.clock())

    def invite(self, study: Study, count: int) -> list[Participant]:
        if not 0 < count <= MOST_LINKS:
            raise FieldError(f"Make 1 to {MOST_LINKS:,} links at a time.", "count")
        return studies.invite(self._store, study, count)

    def close(self, study: Study) -> None:
        studies.close_study(self._store, study, self.clock())

    def seats(self, study: Study) -> list[Seat]:
        schedule, now = self._schedule(study), self.clock()
        sittings = studies.sittings(self._store, study)
        return [
            Seat(study, each, schedule.progress(sittings.get(each.user, {}), now))
            for each in studies.participants_of(self._store, study)
        ]

    def seat_of(self, user: str) -> Seat | None:
        return self._seat("user", user) if is_participant(user) else None

    def seat_for(self, token: str) -> Seat | None:
        return self._seat("token", token)

    def holds(self, user: str) -> bool:
        seat = self.seat_of(user)
        return seat is not None and seat.is_held

    def answer(self, seat: Seat, question: str, rating: float | None) -> bool:
        """Record it, unless that is not the question before them. None is "unknown"."""
        study, round, item = seat.study, seat.progress.round, seat.progress.item
        if item is None or question != seat.question:
            return False
        answer = Answer(
            seat.participant.user,
            item,
            rating,
            rerating=round > 1,
            time=self.clock(),
            # Of two requests that both got this far, the log takes one.
            id=question,
            # Everything is asked again, whatever was answered, so these repeats are a fair sample.
            at_random=True if round > 1 else None,
            origin=study.origin(round),
        )
        with suppress(ConflictError):
            return not self._service.record([answer]).result()[0].is_retry
        return False

    def _seat(self, column: str, value: str) -> Seat | None:
        if (found := studies.enrolment(self._store, column, value)) is None:
            return None
        study, participant = found
        sittings = studies.sittings(self._store, study, participant.user).get(participant.user, {})
        return Seat(study, participant, self._schedule(study).progress(sittings, self.clock()))

    def _schedule(self, study: Study) -> Schedule:
        return Schedule(
            study, {each.id for each in self._service.directory.many(study.design.shuffled)}
        )
