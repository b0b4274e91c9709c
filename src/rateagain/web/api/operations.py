"""The routes for those who run the service."""

from typing import Any, Literal

from fastapi import APIRouter, FastAPI, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from pydantic import Field

from rateagain.errors import UnavailableError
from rateagain.service.service import Service
from rateagain.web.api.problems import RETRY_SOON, Json, documented
from rateagain.web.api.results import Result, Results, Seconds
from rateagain.web.api.routing import KEYED
from rateagain.web.errands import Errand
from rateagain.web.metrics import Metrics, has_failed_refit

_HEALTH_PATIENCE_SECONDS = 2


class Refit(Result):
    number: int
    state: Literal["waiting", "running", "done", "failed"]
    reason: str
    requested: Seconds
    started: Seconds | None
    finished: Seconds | None
    report: str | None


class Scale(Result):
    low: float = Field(examples=[1])
    high: float = Field(examples=[5])
    step: float | None = Field(examples=[1])


class Status(Result):
    is_ready: bool
    scale: Scale
    model: str = Field(examples=["bayes"])
    fitted_at: Seconds | None
    fitted_ratings: int
    changes_since_fit: int
    is_refitting: bool
    error: float | None = Field(examples=[0.81])
    """The RMSE on ratings that were held out."""
    refits: list[Refit]
    """The newest first."""


class Health(Result):
    status: Literal["ok", "starting", "unavailable"]
    warnings: list[str]


def add_routes(api: APIRouter, service: Service) -> None:
    @api.get("/status", response_model=Status)
    def status() -> Any:
        """The model, the scale and the latest refits."""
        scale, found = service.scale, service.status()
        return {
            "is_ready": service.is_ready,
            "scale": {name: getattr(scale, name) for name in Scale.model_fields},
            **vars(found),
            "refits": [refit._asdict() for refit in found.refits],
        }

    @api.post("/refit", response_model=Results[Refit], status_code=202)
    @api.post("/refits", response_model=Results[Refit], status_code=202)
    def request_refit() -> Any:
        """Refit in the background, while the present model serves. Gives the newest refit."""
        service.request_refit()
        return {"results": status()["refits"][:1]}

    @api.get("/refits", response_model=Results[Refit])
    def list_refits() -> Any:
        """The latest refits, newest first."""
        return {"results": status()["refits"]}


def add_probes(app: FastAPI, service: Service, metrics: Metrics) -> None:
    def check() -> Health:
        try:
            has_failed = has_failed_refit(service.status())
        except UnavailableError:
            return Health(status="unavailable", warnings=["The database is away."])
        warnings = ["The last refit failed. See /api/v1/status."] * has_failed
        return Health(status="ok" if service.is_ready else "starting", warnings=warnings)

    checking = Errand(check)

    @app.get(
        "/health", tags=["Operations"], response_model=Health, responses={503: {"model": Health}}
    )
    async def health() -> Response:
        """Needs no key. 503 while the first fit runs or the database is away."""
        try:
            found = await checking.result(_HEALTH_PATIENCE_SECONDS)
        except TimeoutError:
            found = Health(status="unavailable", warnings=["The database is slow to answer."])
        if found.status == "ok":
            return Json(found.model_dump())
        return Json(found.model_dump(), 503, RETRY_SOON)

    @app.get(
        "/metrics",
        tags=["Operations"],
        dependencies=KEYED,
        response_class=Response,
        responses={200: {"content": {"text/plain": {}}}} | documented(401),
    )
    def read_metrics() -> Response:
        """For Prometheus."""
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)
