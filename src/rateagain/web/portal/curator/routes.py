"""The curator's routes. All but signing in and out are behind the key."""

from collections.abc import Callable

from fastapi import APIRouter, Depends, Request, Response
from starlette.concurrency import run_in_threadpool

from rateagain.web.portal.curator import downloads, overview, studies
from rateagain.web.portal.curator.desk import AtDesk, Desk, require_curator
from rateagain.web.portal.curator.gate import CHALLENGE
from rateagain.web.portal.pages.visiting import AnyVisit, Posted
from rateagain.web.portal.portal import Portal
from rateagain.web.portal.visit import Visit

_door = APIRouter()


def router(portal: Portal, clock: Callable[[], float]) -> APIRouter:
    desk = Desk(portal, clock)

    async def seat_at_desk(request: Request) -> None:
        request.state.desk = desk

    routes = APIRouter(dependencies=[Depends(seat_at_desk)])
    routes.include_router(_door, prefix="/curator")
    for pages in overview, studies, downloads:
        routes.include_router(
            pages.router, prefix="/curator", dependencies=[Depends(require_curator)]
        )
    return routes


@_door.get("/")
async def with_slash(visit: AnyVisit) -> Response:
    return visit.redirect("/curator")


@_door.get("/sign-in")
async def ask_for_key(visit: AnyVisit, desk: AtDesk, back: str = "") -> Response:
    if await desk.gate.has_session(visit.request):
        return visit.redirect(_within_office(back))
    return await _asking(visit, back, is_wrong=False)


@_door.post("/sign-in")
async def sign_in(form: Posted, visit: AnyVisit, desk: AtDesk) -> Response:
    key, back = form.get("key", "").strip(), form.get("back", "")
    if not await desk.gate.accepts(visit.request, key):
        return await _asking(visit, back, is_wrong=True)
    response = visit.redirect(_within_office(back))
    desk.gate.open_session(visit.request, response, key)
    return response


@_door.post("/sign-out")
async def sign_out(form: Posted, visit: AnyVisit, desk: AtDesk) -> Response:
    response = visit.redirect("/curator/sign-in")
    desk.gate.end_session(visit.request, response)
    return response


async def _asking(visit: Visit, back: str, is_wrong: bool) -> Response:
    values = {"status": 401, "back": back, "is_wrong": is_wrong}
    response = await run_in_threadpool(visit.render, "curator/sign_in.html", **values)
    response.headers.update(CHALLENGE)
    return response


def _within_office(path: str) -> str:
    return path if path.startswith("/curator/") and "sign-" not in path else "/curator"
