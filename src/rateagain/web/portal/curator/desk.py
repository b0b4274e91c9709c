"""What the curator's routes work with, and the dependencies that guard them."""

import threading
from collections.abc import Callable
from typing import Annotated

from fastapi import Depends, HTTPException, Path, Request

from rateagain.service.insights import Insights
from rateagain.service.studies import Studies
from rateagain.store.studies import Study, find_study
from rateagain.web.bearer import bearer_key
from rateagain.web.errands import Errand
from rateagain.web.portal import guards
from rateagain.web.portal.curator.gate import CHALLENGE, Gate
from rateagain.web.portal.guards import Form
from rateagain.web.portal.portal import Portal
from rateagain.web.portal.wording import url

_MOST_FORM_BYTES = 1_000_000
"""Room for a panel of a thousand long ids."""


class Desk:
    def __init__(self, portal: Portal, clock: Callable[[], float]) -> None:
        self.portal, self.clock, self.store = portal, clock, portal.service.store
        self.gate = Gate(portal, clock)
        self.studies = Studies(portal.service, clock)
        self.insights = Insights(self.store, clock)
        self.counting = Errand(self.insights.figures)
        self.exporting = threading.Lock()
        """One export at a time bounds the memory that they take."""


async def _desk(request: Request) -> Desk:
    desk: Desk = request.state.desk
    return desk


AtDesk = Annotated[Desk, Depends(_desk)]


async def require_curator(request: Request, desk: AtDesk) -> None:
    if (key := bearer_key(request.scope)) is not None:
        if not await desk.gate.accepts(request, key):
            raise HTTPException(401, "That is not the key.", CHALLENGE)
    elif not await desk.gate.has_session(request):
        back = request.url.path if request.method == "GET" else None
        raise HTTPException(303, headers={"Location": url("/curator/sign-in", back=back)})


async def _form(
    request: Request, desk: AtDesk, _: Annotated[None, Depends(require_curator)]
) -> Form:
    """No other site can make a browser send the key, so with it there is no CSRF to check."""
    if bearer_key(request.scope) is not None:
        return await guards.read_form(request, _MOST_FORM_BYTES)
    return await desk.portal.form(request, _MOST_FORM_BYTES)


def _study(desk: AtDesk, number: Annotated[int, Path(ge=1, lt=2**31)]) -> Study:
    if (study := find_study(desk.store, number)) is None:
        raise HTTPException(404, "There is no such study.")
    return study


Ordered = Annotated[Form, Depends(_form)]
"""A form from the curator."""
NamedStudy = Annotated[Study, Depends(_study)]
