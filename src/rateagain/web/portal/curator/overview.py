"""The first page: what visitors said, how far it can be trusted, and how the model is doing."""

from typing import Annotated, Any, Literal, NamedTuple

from fastapi import APIRouter, Depends, Response

from rateagain.noise.basis import LEAST_REPEATS
from rateagain.service.insights import Figures
from rateagain.service.insights_activity import SPANS
from rateagain.service.insights_opinions import LEAST_RATERS
from rateagain.web.portal.curator.charts import chart_of
from rateagain.web.portal.curator.desk import AtDesk, Ordered
from rateagain.web.portal.curator.studies import summaries
from rateagain.web.portal.pages.visiting import AnyVisit

router = APIRouter()

PATIENCE_SECONDS = 1.0
_GLANCE_SECONDS = 0.1
"""Enough to learn that nothing needs counting."""
_STUDIES_SHOWN = 3


class Counted(NamedTuple):
    figures: Figures | None
    is_counting: bool


async def _counted(desk: AtDesk) -> Counted:
    """A long count goes on in its thread, and the page makes do with the one before."""
    patience = _GLANCE_SECONDS if desk.insights.is_slow else PATIENCE_SECONDS
    try:
        return Counted(await desk.counting.result(patience), False)
    except TimeoutError:
        return Counted(desk.insights.latest, True)


@router.get("")
def overview(
    visit: AnyVisit,
    desk: AtDesk,
    counted: Annotated[Counted, Depends(_counted)],
    span: Literal["hours", "days", "season", "months", "years"] | None = None,
) -> Response:
    figures, is_ready = counted.figures, visit.service.is_ready
    response = visit.render(
        "curator/overview.html",
        figures=figures,
        is_counting=counted.is_counting,
        is_ready=is_ready,
        model=visit.service.status(),
        studies=summaries(desk, _STUDIES_SHOWN) if is_ready else None,
        least_repeats=LEAST_REPEATS,
        least_raters=LEAST_RATERS,
        **({} if figures is None else _charts(figures, span, desk.clock())),
    )
    if figures is None:
        response.headers["Refresh"] = "2"
    return response


def _charts(figures: Figures, chosen: str | None, now: float) -> dict[str, Any]:
    activity = figures.activity
    name = chosen or activity.fitting_span(now)
    charts = {
        is_topic: chart_of(activity.periods(SPANS[name], is_topic, now), SPANS[name].unit)
        for is_topic in (False, True)
        if activity.count(is_topic=is_topic)
    }
    return {"charts": charts, "span": name, "spans": SPANS}


@router.post("/refit")
def refit(form: Ordered, visit: AnyVisit) -> Response:
    visit.service.request_refit()
    return visit.redirect("/curator#model")
