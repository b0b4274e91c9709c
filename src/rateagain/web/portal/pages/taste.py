"""A visitor's own data: seeing it, taking it away, and deleting it."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Literal

import orjson
from fastapi import APIRouter, Response

from rateagain.service.directory import Concept
from rateagain.service.studies import Studies
from rateagain.store.log import events
from rateagain.web.portal.pages.visiting import AnyVisit, FreeVisit, Posted
from rateagain.web.portal.paging import PageNumber, Paging
from rateagain.web.portal.visitors import Visitor

router = APIRouter()

_PREFERENCES = {"keys": "wants_keys", "second_looks": "wants_second_looks"}


@router.get("/taste")
def taste(
    visit: FreeVisit, kind: Literal["item", "topic"] | None = None, page: PageNumber = 1
) -> Response:
    rated: dict[str, list[Concept]] = {"item": [], "topic": []}
    for concept in visit.directory.many(visit.latest):
        rated[concept.kind].append(concept)
    paging, lists = Paging(page), []
    for each in [kind] if kind else rated:
        # Removing the last page's only rating must not lead to a page that is not found.
        shown = paging if paging.cut(rated[each]) else Paging(1)
        total = len(rated[each])
        lists.append((each, total, visit.cards(shown.cut(rated[each])), shown.out_of(total)))
    return visit.render("taste.html", lists=lists)


@router.post("/preferences")
def set_preferences(form: Posted, visit: AnyVisit) -> Response:
    for name, field in _PREFERENCES.items():
        if name in form:
            visit.become(replace(visit.visitor, **{field: form[name] == "on"}))  # type: ignore[arg-type]
    return visit.redirect(form.get("back", "/"))


@router.get("/taste/download")
def download(visit: AnyVisit) -> Response:
    seat = Studies(visit.service).seat_of(visit.visitor.id)
    if seat is not None and seat.has_questions_to_come:
        return visit.redirect("/study")
    log = events(visit.service.store, user=visit.visitor.id)
    labels = {each.id: each.label for each in visit.directory.many(log["item"].unique())}
    answers = [
        {
            "time": row["time"] and datetime.fromtimestamp(round(row["time"]), UTC),
            "label": labels.get(row["item"]),
            **{
                name: row[name]
                for name in ("item", "event", "rating", "trial", "at_random", "origin")
            },
        }
        for row in log.iter_rows(named=True)
    ]
    about = {
        "site": visit.portal.site.name,
        "user": visit.visitor.id,
        "scale": str(visit.service.scale),
    }
    return Response(
        orjson.dumps(about | {"answers": answers}, option=orjson.OPT_INDENT_2),
        headers={"Content-Disposition": 'attachment; filename="my-taste.json"'},
        media_type="application/json",
    )


@router.get("/taste/delete")
def confirm_deletion(visit: AnyVisit) -> Response:
    return visit.render("delete.html")


@router.post("/taste/delete")
def delete(form: Posted, visit: AnyVisit) -> Response:
    visit.service.erase_user(visit.visitor.id)
    visit.become(Visitor(wants_keys=visit.visitor.wants_keys))
    return visit.redirect("/taste/deleted")


@router.get("/taste/deleted")
def deleted(visit: FreeVisit) -> Response:
    return visit.redirect("/taste") if visit.answers else visit.render("deleted.html")
