"""The API's routes, and the page that documents them."""

from importlib.resources import files

from fastapi import APIRouter, FastAPI, HTTPException, Response
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import FileResponse

from rateagain import __version__
from rateagain.service.service import Service
from rateagain.web.api import advice, catalog, operations, ratings
from rateagain.web.api.problems import documented, handle_problems
from rateagain.web.api.routing import KEYED, JsonRoute
from rateagain.web.metrics import Metrics

_SECTIONS = {
    "Recommendations": advice,
    "Ratings": ratings,
    "Catalogue": catalog,
    "Operations": operations,
}
_UNREADABLE: dict[int | str, dict[str, str]] = {
    400: {"description": "Not HTTP, or too long a head."}
}
_ASSETS = _SCRIPT, _STYLE, _ICON = "swagger-ui-bundle.js", "swagger-ui.css", "favicon-32x32.png"
_ABOUT = """Press **Authorize** and paste the API key to try a route.

Ids are text or whole numbers: `7` and `"7"` are the same. An error's `detail` names the field."""


def create_api(service: Service, metrics: Metrics) -> FastAPI:
    """`web.app.App` checks the key, before any route is chosen or any body read."""
    app = FastAPI(
        title="rateagain",
        version=__version__,
        description=_ABOUT,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        # Traces would carry queries, and so users' ids.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    for tag, section in _SECTIONS.items():
        api = APIRouter(
            prefix="/api/v1",
            tags=[tag],
            route_class=JsonRoute,
            dependencies=KEYED,
            responses=documented(401, 422, 503) | _UNREADABLE,
        )
        section.add_routes(api, service)
        app.router.routes += api.routes  # A flat list is matched sooner than included routers.
    operations.add_probes(app, service, metrics)
    _add_docs(app)
    handle_problems(app)
    return app


def _add_docs(app: FastAPI) -> None:
    @app.get("/docs/assets/{name}", include_in_schema=False)
    async def asset(name: str) -> Response:
        if name not in _ASSETS:
            raise HTTPException(404)
        return FileResponse(str(files("fastapi_swagger") / "resources" / name))

    @app.get("/docs", include_in_schema=False)
    async def docs() -> Response:
        return get_swagger_ui_html(
            title="rateagain API",
            openapi_url="/openapi.json",
            swagger_js_url=f"/docs/assets/{_SCRIPT}",
            swagger_css_url=f"/docs/assets/{_STYLE}",
            swagger_favicon_url=f"/docs/assets/{_ICON}",
            swagger_ui_parameters={"validatorUrl": None, "defaultModelsExpandDepth": 0},
        )
