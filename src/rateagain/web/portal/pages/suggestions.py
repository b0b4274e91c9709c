"""Recommended works and topics, and why."""

from typing import Literal, NamedTuple

from fastapi import APIRouter, Response

from rateagain.web.portal.error_pages import is_from_script
from rateagain.web.portal.pages.visiting import FreeVisit
from rateagain.web.portal.paging import PageNumber, Paging
from rateagain.web.portal.visit import Card, Visit

router = APIRouter()

_TOP = 5
_LONGEST_LIST = 300
_REASONS = 4


class Suggestions(NamedTuple):
    works: list[Card]
    topics: list[Card]


def top_suggestions(visit: Visit, showing: str | None) -> Suggestions:
    """Without the work that is `showing`: praising it would sway the rating that it awaits."""
    user, service = visit.visitor.id, visit.service
    works = service.recommend(user, _TOP + 1)
    return Suggestions(
        visit.suggested([row for row in works if row["item"] != showing][:_TOP]),
        visit.suggested(service.recommend(user, _TOP, kind="topic")),
    )


@router.get("/recommended")
def recommended(
    visit: FreeVisit, kind: Literal["item", "topic"] = "item", page: PageNumber = 1
) -> Response:
    rows = visit.service.recommend(visit.visitor.id, _LONGEST_LIST, kind=kind)
    paging = Paging(page)
    cards, pages = visit.suggested(paging.cut(rows)), paging.out_of(len(rows))
    return visit.render("recommended.html", kind=kind, cards=cards, pages=pages)


@router.get("/why")
def why(visit: FreeVisit, id: str) -> Response:
    concept, user, service = visit.concept(id), visit.visitor.id, visit.service
    [forecast] = service.predict([(user, id)])
    rows = {row["item"]: row for row in service.explain(user, id, _REASONS)}
    causes = visit.cards(visit.directory.many(each for each in rows if each in visit.latest))
    return visit.render(
        "why_dialog.html" if is_from_script(visit.request) else "why.html",
        card=visit.suggested([forecast])[0],
        concept=concept,
        forecast=forecast,
        reasons=[(cause, rows[cause.concept.id]["topics"]) for cause in causes],
    )
