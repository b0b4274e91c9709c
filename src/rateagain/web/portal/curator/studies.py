"""Making studies, inviting participants and following them."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from fastapi import APIRouter, HTTPException, Request, Response

from rateagain.errors import FieldError
from rateagain.evaluation.rerating.trials import LEAST_RATINGS, LEAST_USERS
from rateagain.service import studies_panels, studies_plans
from rateagain.service.studies import MOST_LINKS, Seat
from rateagain.service.studies_plans import PRESETS, Plan
from rateagain.store.studies import Participant, Study, all_studies, discard_study
from rateagain.web.portal.curator.desk import AtDesk, Desk, NamedStudy, Ordered
from rateagain.web.portal.curator.plan_form import plan_in, whole_number, with_rounds_changed
from rateagain.web.portal.pages.visiting import AnyVisit
from rateagain.web.portal.paging import PageNumber, Paging
from rateagain.web.portal.study.times import exact_length
from rateagain.web.portal.visit import Visit

router = APIRouter(prefix="/studies")

_PARTICIPANTS_A_PAGE = 50
_LIMITS = {
    "concepts": studies_panels.MOST_CONCEPTS,
    "rounds": studies_plans.MOST_ROUNDS,
    "name": studies_plans.MOST_NAME,
    "welcome": studies_plans.MOST_WELCOME,
}


class RoundSummary(NamedTuple):
    done: int
    under_way: int
    waiting: int
    """Those who finished the round before, and may not begin this one yet."""


class Summary(NamedTuple):
    study: Study
    participants: int
    started: int
    rounds: list[RoundSummary]


def summary_of(study: Study, seats: Sequence[Seat]) -> Summary:
    progresses = [seat.progress for seat in seats]
    under_way = Counter(each.round for each in progresses if each.answered and each.left)
    waiting = Counter(each.round for each in progresses if each.state == "waiting")
    rounds = [
        RoundSummary(sum(each.rounds_done >= at for each in progresses), under_way[at], waiting[at])
        for at in range(1, len(study.design.rounds) + 1)
    ]
    return Summary(study, len(seats), sum(each.latest is not None for each in progresses), rounds)


def summaries(desk: Desk, most: int | None = None) -> list[Summary]:
    """Open studies first, and of those the newest."""
    listed = sorted(all_studies(desk.store), key=lambda study: study.closed is not None)
    return [summary_of(study, desk.studies.seats(study)) for study in listed[:most]]


def personal_link(request: Request, participant: Participant) -> str:
    """What follows a # reaches no server, so no log or Referer can hold it."""
    return f"{request.base_url}study/invitation#{participant.token}"


@router.get("")
def studies(visit: AnyVisit, desk: AtDesk) -> Response:
    return visit.render("curator/studies.html", studies=summaries(desk))


@router.get("/new")
def blank_plan(visit: AnyVisit, preset: str | None = None) -> Response:
    if preset is not None and preset not in PRESETS:
        raise HTTPException(404, "There is no such design.")
    return _plan_page(visit, Plan() if preset is None else PRESETS[preset])


@router.post("/new")
def create(form: Ordered, visit: AnyVisit, desk: AtDesk) -> Response:
    plan = plan_in(form)
    if "rounds" in form:
        return _plan_page(visit, with_rounds_changed(plan, form["rounds"]))
    try:
        study = desk.studies.create(plan)
    except FieldError as error:
        return _plan_page(visit, plan, error)
    return visit.redirect(f"/curator/studies/{study.number}")


def _plan_page(visit: Visit, plan: Plan, error: FieldError | None = None) -> Response:
    return visit.render(
        "curator/plan.html",
        status=200 if error is None else 400,
        plan=plan,
        errors={} if error is None else {error.place[0]: str(error).splitlines()},
        exact_length=exact_length,
        most=_LIMITS,
    )


@router.get("/{number}")
def progress(study: NamedStudy, visit: AnyVisit, desk: AtDesk, page: PageNumber = 1) -> Response:
    seats, paging = desk.studies.seats(study), Paging(page, _PARTICIPANTS_A_PAGE)
    return visit.render(
        "curator/study.html",
        summary=summary_of(study, seats),
        seats=paging.cut(seats),
        pages=paging.out_of(len(seats)),
        panel=visit.directory.many(study.design.by_popularity),
        link_of=partial(personal_link, visit.request),
        most_links=MOST_LINKS,
        least={"people": LEAST_USERS, "ratings": LEAST_RATINGS},
    )


@router.post("/{number}/links")
def invite(form: Ordered, study: NamedStudy, visit: AnyVisit, desk: AtDesk) -> Response:
    desk.studies.invite(study, whole_number(form.get("count", "")))
    return visit.redirect(f"/curator/studies/{study.number}#participants")


@router.post("/{number}/close")
def close(form: Ordered, study: NamedStudy, visit: AnyVisit, desk: AtDesk) -> Response:
    desk.studies.close(study)
    return visit.redirect(f"/curator/studies/{study.number}")


@router.post("/{number}/discard")
def discard(form: Ordered, study: NamedStudy, visit: AnyVisit, desk: AtDesk) -> Response:
    discard_study(desk.store, study)
    return visit.redirect("/curator/studies")
