"""Where a participant stands. It is worked out from their answers, and kept nowhere."""

from collections.abc import Container, Mapping
from typing import Literal, NamedTuple

from rateagain.store.studies import Sitting, Study


class Progress(NamedTuple):
    state: Literal["asking", "waiting", "finished", "closed"]
    """`closed` is for those who had not finished when the study closed."""
    round: int
    """The one that they are in or wait for, or the last if they have finished."""
    answers: tuple[int, ...]
    """How many they gave in each round."""
    latest: float | None
    """When they last answered."""
    item: str | None = None
    """What comes next."""
    left: int = 0
    """In this round, `item` included."""
    opens: float | None = None

    @property
    def answered(self) -> int:
        return self.answers[self.round - 1]

    @property
    def rounds_done(self) -> int:
        return self.round - (self.state != "finished")


class Schedule:
    """A study's rounds, without the concepts that have left the catalogue since it was made."""

    def __init__(self, study: Study, available: Container[str]) -> None:
        self._study, self._rounds = study, range(1, len(study.design.rounds) + 1)
        self._asked: dict[int, list[str]] = {}
        self._asked_until: dict[int, dict[str, int]] = {}
        for round in self._rounds:
            asked, until = self._asked[round], self._asked_until[round] = [], {}
            for item in study.design.sequence(round):
                if item in available:
                    asked.append(item)
                until[item] = len(asked)

    def progress(self, sittings: Mapping[int, Sitting], now: float) -> Progress:
        # Answers come in order, so the latest one says how far they are.
        round = max(sittings, default=1)
        sitting = sittings.get(round)
        place = self._asked_until[round][sitting.last_item] if sitting else 0
        answers = tuple(sittings[each].answers if each in sittings else 0 for each in self._rounds)
        latest, opens = sitting.last_time if sitting else None, None
        if place == len(self._asked[round]):
            if round == self._rounds[-1] or not self._asked[round] or latest is None:
                is_done = round == self._rounds[-1] and latest is not None
                return Progress("finished" if is_done else "closed", round, answers, latest)
            opens = latest + self._study.design.rounds[round].gap
            round, place = round + 1, 0
        if self._study.closed is not None:
            return Progress("closed", round, answers, latest)
        left = len(self._asked[round]) - place
        if opens is not None and now < opens:
            return Progress("waiting", round, answers, latest, left=left, opens=opens)
        return Progress("asking", round, answers, latest, self._asked[round][place], left)
