"""The dependencies of the visitors' routes."""

from typing import Annotated

from fastapi import Depends, HTTPException, Request

from rateagain.service.studies import Studies
from rateagain.web.portal.guards import Form
from rateagain.web.portal.visit import Visit


async def _any_visit(request: Request) -> Visit:
    return Visit(request.app.state.portal, request)


def _free_visit(visit: Annotated[Visit, Depends(_any_visit)]) -> Visit:
    """Someone in the middle of a study must not see their answers, or add others."""
    if Studies(visit.service).holds(visit.visitor.id):
        raise HTTPException(303, headers={"Location": "/study"})
    return visit


async def _form(visit: Annotated[Visit, Depends(_any_visit)]) -> Form:
    return await visit.portal.form(visit.request)


AnyVisit = Annotated[Visit, Depends(_any_visit)]
FreeVisit = Annotated[Visit, Depends(_free_visit)]
Posted = Annotated[Form, Depends(_form)]
