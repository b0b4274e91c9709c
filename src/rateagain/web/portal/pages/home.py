"""The home page, and the answers that are given on every page."""

import time
from dataclasses import replace
from hashlib import sha256
from typing import Any

from fastapi import APIRouter, HTTPException, Response

from rateagain.errors import ConflictError
from rateagain.service.directory import Concept
from rateagain.store.answers import Answer
from rateagain.web.portal.controls import control_for, rating_in
from rateagain.web.portal.error_pages import is_from_script
from rateagain.web.portal.guards import Form
from rateagain.web.portal.pages.suggestions import top_suggestions
from rateagain.web.portal.pages.visiting import FreeVisit, Posted
from rateagain.web.portal.questions import Question, Ticket, next_question
from rateagain.web.portal.visit import Visit
from rateagain.web.portal.wording import fingerprint

router = APIRouter()

_TICKET = "second look"
_SKIPS_REMEMBERED = 40


@router.api_route("/", methods=["GET", "HEAD"])
def home(visit: FreeVisit, show: str | None = None) -> Response:
    """`show` keeps a work on the wall while its topics are rated without the script."""
    shown = visit.directory.get(show) if show else None
    question = Question(shown) if shown and shown.kind == "item" else next_question(visit)
    return visit.render("home.html", **_home(visit, question))


@router.post("/rate")
def rate(form: Posted, visit: FreeVisit) -> Response:
    # Fetching the concept comes first, so nothing is saved while the model is not ready.
    concept = visit.concept(form.get("item", ""))
    outcome: dict[str, Any]
    if "ticket" in form:
        outcome = {"news": _answer_second_look(visit, form, concept)}
    else:
        outcome = _answer(visit, form, concept)
    if not is_from_script(visit.request):
        return visit.redirect(form.get("back", "/"))
    if "advance" in form:
        outcome |= _home(visit, next_question(visit))
    elif "showing" in form:
        outcome |= {"suggestions": top_suggestions(visit, form["showing"])}
    return visit.render("answered.html", here="/", **outcome)


def _home(visit: Visit, question: Question | None) -> dict[str, Any]:
    if question and question.ticket:
        ticket = visit.portal.seal(_TICKET).close(question.ticket)
        # Recommendations follow from the earlier rating, and could give it away.
        return {"work": question.work, "ticket": ticket, "suggestions": None}
    work = question.work if question else None
    suggestions = top_suggestions(visit, work.id if work else None)
    return {"work": work, "ticket": None, "suggestions": suggestions}


def _answer(visit: Visit, form: Form, concept: Concept) -> dict[str, Any]:
    given = form.get("answer")
    rating = None if given in ("unknown", "remove") else rating_in(form)
    retry_id = None
    if nonce := form.get("nonce"):
        retry_id = sha256(f"{nonce} {concept.id} {given} {rating}".encode()).hexdigest()[:32]
    _record(
        visit, Answer(visit.visitor.id, concept.id, rating, removal=given == "remove", id=retry_id)
    )
    if given == "unknown":
        return {"news": f"Noted: you do not know {concept.label}."}
    if rating is None:
        return {"news": f"Removed your rating of {concept.label}.", "saved": ""}
    words = control_for(visit.service.scale).say(rating)
    return {"news": f"Saved: {words} for {concept.label}.", "saved": rating}


def _answer_second_look(visit: Visit, form: Form, work: Concept) -> str:
    visitor, opened = visit.visitor, visit.portal.seal(_TICKET).open(form["ticket"])
    ticket = opened and Ticket(*opened)
    if not ticket or (ticket.user, ticket.item) != (visitor.id, work.id):
        raise HTTPException(403, "That second look was not meant for you. Reload the page.")
    if form.get("answer") == "stop":
        visit.become(replace(visitor, wants_second_looks=False))
        return "Second looks are off. You can turn them on under My taste."
    if form.get("answer") == "skip":
        skipped = (*visitor.skipped, fingerprint(work.id))[-_SKIPS_REMEMBERED:]
        visit.become(replace(visitor, skipped=skipped, skipped_at=time.time()))
        return "Skipped."
    how: dict[str, Any] = {"rerating": True, "id": ticket.answer_id, "at_random": ticket.at_random}
    try:
        _record(visit, Answer(visitor.id, work.id, rating_in(form), **how))
    except ConflictError:
        return "You had already answered that second look, and that answer stands."
    return "Saved your second look."


def _record(visit: Visit, answer: Answer) -> None:
    visit.service.record([answer]).result()
    if not answer.removal:
        visit.become(visit.visitor.kept())
