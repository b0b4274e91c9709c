"""Failures, as pages that say what happened and what to do."""

from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse
from starlette.exceptions import HTTPException

from rateagain.errors import InputError, UnavailableError
from rateagain.web.portal.portal import Portal

_OTHERWISE = "That did not work", "Go back and try again."
_WORDS = {
    403: ("That was not allowed", "Go back, reload the page and try again."),
    404: ("Nothing hangs here", "The page may have moved, or the address may be mistyped."),
    429: ("A little slower, please", "That was too fast for us. Wait a moment and try again."),
    500: ("Something went wrong", "The fault is ours. Please try again later."),
    503: ("Back in a moment", "We are getting the collection ready. Please try again shortly."),
}


def is_from_script(request: Request) -> bool:
    """Whether portal.js sent it, and wants only the parts of the page that change."""
    return "x-fragments" in request.headers


def add_error_pages(app: FastAPI, portal: Portal) -> None:
    def page(
        request: Request, status: int, detail: str = "", headers: Mapping[str, str] | None = None
    ) -> Response:
        phrase = HTTPStatus(status).phrase
        title, usual = _WORDS.get(status, _OTHERWISE)
        message = usual if detail in ("", phrase) else detail
        response: Response
        if status < 400:
            response = Response(status_code=status)
        elif is_from_script(request):
            response = PlainTextResponse(message, status)
        else:
            words = {"title": title, "message": message, "is_write": request.method == "POST"}
            response = portal.render(
                request, "error.html", status, code=status, control=None, **words
            )
        response.headers.update(headers or {})
        return response

    @app.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> Response:
        return page(request, error.status_code, error.detail, error.headers)

    @app.exception_handler(RequestValidationError)
    async def misaddressed(request: Request, error: RequestValidationError) -> Response:
        return page(request, 404)

    @app.exception_handler(InputError)
    async def wrong(request: Request, error: InputError) -> Response:
        return page(request, 400, str(error))

    @app.exception_handler(UnavailableError)
    async def unavailable(request: Request, error: UnavailableError) -> Response:
        return page(request, 503, headers={"Retry-After": "5"})

    @app.exception_handler(Exception)
    async def broken(request: Request, error: Exception) -> Response:
        return page(request, 500)
