"""What the home page asks next: a new work, or now and then a second look."""

from functools import lru_cache
from hashlib import sha256
from typing import Any, NamedTuple

import polars as pl

from rateagain.files.pictures import is_address
from rateagain.service.directory import Concept, Directory
from rateagain.web.portal.visit import Visit
from rateagain.web.portal.wording import fingerprint

_FRESH_IN_MIND = 3
"""The latest ratings are never asked again, however short the gap."""


class Ticket(NamedTuple):
    """What the server asked for. It travels sealed in the form, so nobody can make one up."""

    user: str
    item: str
    at_random: bool
    answer_id: str
    """The same for every showing of this second look, so that only one answer counts."""


class Question(NamedTuple):
    work: Concept
    ticket: Ticket | None = None


def next_question(visit: Visit) -> Question | None:
    return _second_look(visit) or _new_work(visit)


def _new_work(visit: Visit) -> Question | None:
    for among in _by_picture(visit.directory, visit.portal.site.images is not None):
        rows = visit.service.questions(visit.visitor.id, only="item", **among)
        for work in visit.directory.many(row["item"] for row in rows):
            return Question(work)
    return None


@lru_cache(maxsize=1)
def _by_picture(directory: Directory, has_folder: bool) -> list[dict[str, Any]]:
    """Filters to try in turn: our own pictures, which are sure to load; any picture; any work."""
    pictured, plain = directory.item_ids(True), directory.item_ids(False)
    works = pl.concat([pictured, plain])
    own = directory.many(pictured) if has_folder else []
    local = pl.Series(
        [each.id for each in own if not is_address(each.picture or "")], dtype=pl.String
    )
    groups = {len(ids): ids for ids in (local, pictured, works) if len(ids)}
    # The shorter list is the quicker to look up at each question.
    return [
        {"include": ids}
        if 2 * len(ids) < len(works)
        else {"exclude": works.filter(~works.is_in(ids.implode()))}
        for ids in groups.values()
    ]


def _second_look(visit: Visit) -> Question | None:
    """`ask` alone would hardly ever choose one while new works are left, so we keep the time."""
    visitor, earlier = visit.visitor, list(visit.latest)[_FRESH_IN_MIND:]
    if not (visitor.wants_second_looks and earlier and _is_time_for_a_look(visit)):
        return None
    # On a first visit nothing is old enough, and asking would only slow each click.
    recent = visit.service.manners.too_recent_from()
    old = [id for id in earlier if (visit.latest[id].time or 0) <= recent]
    open_to = [id for id in old if fingerprint(id) not in visitor.skipped]
    works = {each.id: each for each in visit.directory.many(open_to) if each.kind == "item"}
    if not works:
        return None
    for row in visit.service.questions(visitor.id, only="rerate", include=list(works)):
        last = visit.latest[row["item"]]
        answer_id = sha256(f"{last.item} {last.trial} {last.time}".encode()).hexdigest()[:32]
        ticket = Ticket(visitor.id, last.item, bool(row["at_random"]), answer_id)
        return Question(works[last.item], ticket)
    return None


def _is_time_for_a_look(visit: Visit) -> bool:
    """Whether, of the ratings since the last one, it would be no more than the allowed share."""
    count, rated = 0, set()
    for answer in visit.answers:
        if answer.rating is not None:
            is_look = answer.item in rated or (answer.time or 0) <= visit.visitor.skipped_at
            count = 0 if is_look else count + 1
            rated.add(answer.item)
    return (count + 1) * visit.service.manners.rerate_share > 1 - 1e-9
