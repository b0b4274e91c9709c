"""The first page: what visitors said, how far it can be trusted, and how the model is doing."""

from typing import Annotated, Any, Literal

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

PATIENCE_SECONDS = 0.7
_STUDIES_SHOWN = 3


async def _figures(desk: AtDesk) -> Figures | None:
    """A long count goes on in its thread, and the page makes do with the one before."""
    try:
        return await desk.counting.result(PATIENCE_SECONDS)
    except TimeoutError:
        return desk.insights.latest


@router.get("")
def overview(
    visit: AnyVisit,
    desk: AtDesk,
    figures: Annotated[Figures | None, Depends(_figures)],
    span: Literal["hours", "days", "season", "months", "years"] | None = None,
) -> Response:
    is_ready = visit.service.is_ready
    response = visit.render(
        "curator/overview.html",
        figures=figures,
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
