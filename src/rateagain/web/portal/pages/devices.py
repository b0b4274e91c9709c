"""Carrying on from another device, by a private link."""

from dataclasses import replace

from fastapi import APIRouter, HTTPException, Response

from rateagain.store.log import events
from rateagain.web.portal.pages.visiting import AnyVisit, FreeVisit, Posted
from rateagain.web.portal.visit import Visit
from rateagain.web.portal.visitors import Visitor

router = APIRouter()

_LINK = "private link"
_DEAD_LINK = (
    "That private link does not work. It may be incomplete, or its ratings may have been deleted."
)


@router.get("/taste/link")
def private_link(visit: FreeVisit) -> Response:
    link, user = None, visit.visitor.id
    if (beginning := _beginning(visit, user)) is not None:
        # What follows a # reaches no server, so no log or Referer can hold it.
        secret = visit.portal.seal(_LINK).close([user, beginning])
        link = f"{visit.request.base_url}carry-on#{secret}"
    return visit.render("link.html", link=link)


@router.get("/carry-on")
def confirm_arrival(visit: AnyVisit) -> Response:
    return visit.render("carry_on.html")


@router.post("/carry-on")
def carry_on(form: Posted, visit: AnyVisit) -> Response:
    opened = visit.portal.seal(_LINK).open(form.get("link", "").strip().rpartition("#")[2])
    if opened is None or _beginning(visit, opened[0]) != opened[1]:
        raise HTTPException(403, _DEAD_LINK)
    visit.become(replace(visit.visitor, id=opened[0]).kept())
    return visit.redirect("/taste")


@router.post("/taste/leave")
def leave(form: Posted, visit: AnyVisit) -> Response:
    visit.become(Visitor(wants_keys=visit.visitor.wants_keys))
    return visit.redirect("/")


def _beginning(visit: Visit, user: str) -> int | None:
    """Where their log starts. A link names it, so it stays dead if a deleted id is used again."""
    positions = events(visit.service.store, user=user)["position"]
    return int(positions[0]) if len(positions) else None
