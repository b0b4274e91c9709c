"""Studies and their participants. Their answers are rows of the log, tagged by `Study.origin`."""

import secrets
from typing import Any, NamedTuple

import polars as pl
from sqlalchemy import (
    ColumnElement,
    Connection,
    delete,
    func,
    insert,
    or_,
    select,
    update,
)

from rateagain.data.ratings import Ratings
from rateagain.errors import ConflictError, InputError, not_one_of
from rateagain.store import tables
from rateagain.store.answers import VISITOR_PREFIX, id_problem
from rateagain.store.database import Store, head_of
from rateagain.store.log import as_ratings
from rateagain.store.statements import read_frame
from rateagain.store.study_design import Design
from rateagain.store.tables import participants, studies

PARTICIPANT_PREFIX = VISITOR_PREFIX + "study-"

_log = tables.log.c


class Study(NamedTuple):
    number: int
    name: str
    design: Design
    invited: int
    """How many links were ever made, so that no participant's number is used twice."""
    created: float
    closed: float | None

    def origin(self, round: int) -> str:
        return f"study:{self.number}:{round}"

    @property
    def rounds_by_origin(self) -> dict[str, int]:
        return {self.origin(round): round for round in range(1, len(self.design.rounds) + 1)}


class Participant(NamedTuple):
    user: str
    study: int
    number: int
    token: str
    """The secret of their personal link."""


class Sitting(NamedTuple):
    """What one participant has answered in one round."""

    answers: int
    last_item: str
    last_time: float


def add_study(store: Store, name: str, design: Design, now: float) -> Study:
    with store.writing() as connection:
        if _studies(connection, studies.c.name == name):
            raise ConflictError(f"There is a study called “{name}”. Give another name.", "name")
        number = (connection.scalar(select(func.max(studies.c.number))) or 0) + 1
        study = Study(number, name, design, 0, now, None)
        connection.execute(insert(studies), study._asdict() | {"design": design.to_json()})
    return study


def all_studies(store: Store) -> list[Study]:
    """The newest first."""
    with store.reading() as connection:
        return _studies(connection)


def find_study(store: Store, number: int) -> Study | None:
    with store.reading() as connection:
        return next(iter(_studies(connection, studies.c.number == number)), None)


def close_study(store: Store, study: Study, now: float) -> None:
    with store.writing() as connection:
        connection.execute(update(studies).where(_if_open(study)).values(closed=now))


def discard_study(store: Store, study: Study) -> None:
    """For one that was made by mistake."""
    with store.writing() as connection:
        if connection.scalar(select(_log.position).where(*_is_answer_in(study)).limit(1)):
            raise InputError("Someone has answered in this study, so it stays. Close it instead.")
        connection.execute(delete(participants).where(participants.c.study == study.number))
        connection.execute(delete(studies).where(studies.c.number == study.number))


def invite(store: Store, study: Study, count: int) -> list[Participant]:
    is_open = _if_open(study)
    counting = update(studies).where(is_open).values(invited=studies.c.invited + count)
    secret_pairs = [(secrets.token_hex(12), secrets.token_hex(16)) for _ in range(count)]
    with store.writing() as connection:
        if not connection.execute(counting).rowcount:
            raise InputError("This study is closed, and takes no more participants.")
        last = connection.execute(select(studies.c.invited).where(is_open)).scalar_one()
        invited = [
            Participant(PARTICIPANT_PREFIX + id, study.number, number, token)
            for number, (id, token) in enumerate(secret_pairs, last - count + 1)
        ]
        connection.execute(insert(participants), [each._asdict() for each in invited])
    return invited


def participants_of(store: Store, study: Study) -> list[Participant]:
    query = select(participants).where(participants.c.study == study.number)
    with store.reading() as connection:
        return list(map(Participant._make, connection.execute(query.order_by("number"))))


def enrolment(store: Store, column: str, value: str) -> tuple[Study, Participant] | None:
    """Whoever has this `user` or `token`, and their study."""
    if id_problem(value):
        return None
    query = select(participants).where(participants.c[column] == value)
    with store.reading() as connection:
        if (row := connection.execute(query).first()) is None:
            return None
        return _studies(connection, studies.c.number == row.study)[0], Participant(*row)


def sittings(store: Store, study: Study, user: str | None = None) -> dict[str, dict[int, Sitting]]:
    """By user and round, for everyone or for one. Only rounds with an answer are there."""
    rounds = (
        select(func.count().label("answers"), func.max(_log.position).label("last"))
        .where(*_is_answer_in(study, user))
        .group_by(_log.user, _log.origin)
        .subquery()
    )
    query = select(_log.user, _log.origin, rounds.c.answers, _log.item, _log.time).join(
        rounds, rounds.c.last == _log.position
    )
    found: dict[str, dict[int, Sitting]] = {}
    numbers = study.rounds_by_origin
    with store.reading() as connection:
        for who, origin, *sitting in connection.execute(query):
            found.setdefault(who, {})[numbers[origin]] = Sitting(*sitting)
    return found


def study_ratings(store: Store, name: str) -> Ratings:
    """A study's answers as they were given, whatever was corrected later. A trial is a round."""
    columns = _log.user, _log.item, _log.rating, _log.origin, _log.time, _log.at_random
    with store.reading() as connection:
        named = {study.name: study for study in _studies(connection)}
        if (study := named.get(name)) is None:
            raise not_one_of("study", name, named)
        query = select(*columns).where(*_is_answer_in(study)).order_by(_log.position)
        answers, scale = read_frame(connection, query), head_of(connection).scale
    if answers.is_empty():
        raise InputError(f"Nobody has answered in the study {name!r} yet.")
    trial = pl.col("origin").replace_strict(study.rounds_by_origin)
    topics = pl.Series(study.design.shuffled * (study.design.kind == "topic"), dtype=pl.String)
    return as_ratings(answers.with_columns(trial=trial), scale, topics)


def _if_open(study: Study) -> ColumnElement[bool]:
    return (studies.c.number == study.number) & studies.c.closed.is_(None)


def _studies(connection: Connection, *conditions: ColumnElement[bool]) -> list[Study]:
    rows = connection.execute(select(studies).where(*conditions).order_by(studies.c.number.desc()))
    return [
        Study(number, name, Design.from_json(text), *rest) for number, name, text, *rest in rows
    ]


def _is_answer_in(study: Study, user: str | None = None) -> list[ColumnElement[Any]]:
    """The log is indexed by user, so naming the participants spares reading all of it."""
    everyone = select(participants.c.user).where(participants.c.study == study.number)
    is_theirs = _log.user.in_(everyone) if user is None else _log.user == user
    return [is_theirs, or_(*(_log.origin == each for each in study.rounds_by_origin))]
