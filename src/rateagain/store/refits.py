"""The record of refits, which all servers of a database share."""

import time
from typing import Literal, NamedTuple

from sqlalchemy import Connection, delete, insert, select, update

from rateagain.store.database import Store
from rateagain.store.tables import refits

_KEPT = 20
_is_open = refits.c.state.in_(["waiting", "running"])


class Refit(NamedTuple):
    number: int
    state: Literal["waiting", "running", "done", "failed"]
    reason: str
    requested: float
    started: float | None
    finished: float | None
    report: str | None
    """What was fitted, or why that failed."""


def recent_refits(store: Store) -> list[Refit]:
    """The newest first."""
    query = select(*(refits.c[name] for name in Refit._fields)).order_by(refits.c.number.desc())
    with store.reading() as connection:
        return [Refit(*row) for row in connection.execute(query)]


def request_refit(store: Store, reason: str) -> None:
    """One that is running may have missed the latest ratings, so only a waiting one will do."""
    with store.writing() as connection:
        if connection.scalar(select(refits.c.number).where(refits.c.state == "waiting")) is None:
            _add(connection, reason)


def begin_refit(store: Store, reason: str) -> None:
    """For the holder of the refit lock. It takes over requests, and what a dead server left."""
    with store.writing() as connection:
        begun = update(refits).where(_is_open).values(state="running", started=time.time())
        if not connection.execute(begun).rowcount:
            _add(connection, reason)
            connection.execute(begun)


def end_refit(store: Store, state: Literal["done", "failed"], report: str) -> None:
    with store.writing() as connection:
        ended = update(refits).values(state=state, finished=time.time(), report=report)
        connection.execute(ended.where(refits.c.state == "running"))
        newest = select(refits.c.number).order_by(refits.c.number.desc()).limit(_KEPT)
        connection.execute(delete(refits).where(refits.c.number.not_in(newest)))


def _add(connection: Connection, reason: str) -> None:
    connection.execute(
        insert(refits), {"state": "waiting", "reason": reason, "requested": time.time()}
    )
