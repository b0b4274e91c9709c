"""Taking part in a study. No route here reads a rating, so no page can show one."""

import re
from collections.abc import Callable
from dataclasses import replace

from fastapi import APIRouter, HTTPException, Response

from rateagain.service.studies import Seat, Studies
from rateagain.web.portal.controls import rating_in
from rateagain.web.portal.pages.visiting import AnyVisit, Posted
from rateagain.web.portal.portal import Portal
from rateagain.web.portal.visit import Visit

_DEAD_LINK = (
    "That personal link does not work. It may be incomplete, or its owner may have withdrawn."
)


def router(portal: Portal, clock: Callable[[], float]) -> APIRouter:
    routes, studies = APIRouter(prefix="/study"), Studies(portal.service, clock)

    def invited(link: str) -> Seat:
        """By a whole link of either form, or by its secret."""
        if (seat := studies.seat_for(re.split("[#=]", link.strip())[-1])) is None:
            raise HTTPException(404, _DEAD_LINK)
        return seat

    def welcome(visit: Visit, seat: Seat) -> Response:
        """Changes nothing, because mail scanners follow links too."""
        if seat.participant.user == visit.visitor.id:
            return visit.redirect("/study")
        is_taken = studies.seat_of(visit.visitor.id) is not None
        return visit.render("study/welcome.html", seat=seat, is_taken=is_taken)

    @routes.get("/invitation")
    @routes.get("/welcome")
    def ask_for_link(visit: AnyVisit) -> Response:
        return visit.render("study/invitation.html")

    @routes.post("/welcome")
    def open_link(form: Posted, visit: AnyVisit) -> Response:
        return welcome(visit, invited(form.get("link", "")))

    @routes.get("/join")
    def open_older_link(visit: AnyVisit, link: str = "") -> Response:
        """Links that were handed out with the secret in the query go on working."""
        response = welcome(visit, invited(link))
        response.headers["Referrer-Policy"] = "strict-origin"
        return response

    @routes.post("/join")
    def join(form: Posted, visit: AnyVisit) -> Response:
        seat = invited(form.get("link", ""))
        if seat.participant.user != visit.visitor.id and visit.answers and "replace" not in form:
            return welcome(visit, seat)
        visit.become(replace(visit.visitor, id=seat.participant.user).kept())
        return visit.redirect("/study")

    @routes.get("")
    def current(visit: AnyVisit, passed: bool = False) -> Response:
        if (seat := studies.seat_of(visit.visitor.id)) is None:
            return visit.render("study/outside.html")
        if (item := seat.progress.item) is None:
            return visit.render("study/pause.html", seat=seat, now=clock())
        concept = visit.concept(item)
        works = visit.directory.many(seat.study.design.examples.get(item, ()))
        return visit.render(
            "study/question.html", seat=seat, concept=concept, works=works, passed=passed
        )

    @routes.post("/answer")
    def answer(form: Posted, visit: AnyVisit) -> Response:
        rating = None if form.get("answer") == "unknown" else rating_in(form)
        seat = studies.seat_of(visit.visitor.id)
        is_taken = seat is not None and studies.answer(seat, form.get("question", ""), rating)
        return visit.redirect("/study" if is_taken else "/study?passed=1")

    return routes
