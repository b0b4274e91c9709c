"""The dependencies of the visitors' routes."""

from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.concurrency import run_in_threadpool

from rateagain.service.studies import Studies, is_participant
from rateagain.web.portal.guards import Form
from rateagain.web.portal.portal import Portal
from rateagain.web.portal.visit import Visit


async def _any_visit(request: Request) -> Visit:
    return Visit(request.app.state.portal, request)


async def _free_visit(request: Request) -> Visit:
    """Someone in the middle of a study must not see their answers, or add others."""
    visit = await _any_visit(request)
    user = visit.visitor.id
    if is_participant(user) and await run_in_threadpool(Studies(visit.service).holds, user):
        raise HTTPException(303, headers={"Location": "/study"})
    return visit


async def _form(request: Request) -> Form:
    portal: Portal = request.app.state.portal
    return await portal.form(request)


AnyVisit = Annotated[Visit, Depends(_any_visit)]
FreeVisit = Annotated[Visit, Depends(_free_visit)]
Posted = Annotated[Form, Depends(_form)]
