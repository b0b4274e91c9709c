"""Every error has one shape: `{"detail": [{"loc", "msg", "type"}, ...]}`."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any

import orjson
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.routing import Route

from rateagain.errors import ConflictError, FieldError, InputError, UnavailableError

RETRY_SOON = {"Retry-After": "1"}
_MOST_DETAILS = 20
_TYPES = {409: "conflict", 413: "too_large", 422: "value_error", 503: "unavailable"}


class Json(Response):
    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY)


class Detail(BaseModel):
    loc: list[str | int] = Field(examples=[["body", 3, "rating"]], description="The field.")
    msg: str = Field(examples=["The rating 7 is off the scale 1:5:1."])
    type: str = Field(examples=["value_error"])


class Problem(BaseModel):
    detail: list[Detail]


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    meanings = {
        401: "The key is missing or wrong.",
        409: "This contradicts what is stored. Nothing was changed.",
        413: "The body is too large.",
        422: "A field is wrong. Nothing was changed.",
        503: "The database is away, or the first fit is running. Try again.",
    }
    return {status: {"model": Problem, "description": meanings[status]} for status in statuses}


def problem(
    status: int, message: str, *place: str | int, headers: Mapping[str, str] | None = None
) -> Response:
    kind = _TYPES.get(status) or HTTPStatus(status).name.lower()
    return Json({"detail": [{"loc": place, "msg": message, "type": kind}]}, status, headers)


@contextmanager
def blaming(*fields: str) -> Iterator[None]:
    """The library's errors have no place, so take the first of `fields` that the message names."""
    try:
        yield
    except FieldError:
        raise
    except InputError as error:
        named = [field for field in fields if field in str(error).lower()]
        raise FieldError(str(error), *named[:1]) from None


@contextmanager
def without_index(is_alone: bool) -> Iterator[None]:
    """An object that came alone is handled as a list of one, which its errors must not show."""
    try:
        yield
    except FieldError as error:
        error.place = error.place[is_alone:]
        raise


def handle_problems(app: FastAPI) -> None:
    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        return Json({"detail": error.errors()[:_MOST_DETAILS]}, 422)

    @app.exception_handler(InputError)
    async def wrong(request: Request, error: InputError) -> Response:
        part = "body" if request.method in ("POST", "PUT") else "query"
        status = 409 if isinstance(error, ConflictError) else 422
        return problem(status, str(error), part, *getattr(error, "place", ()))

    @app.exception_handler(UnavailableError)
    async def unavailable(request: Request, error: UnavailableError) -> Response:
        return problem(503, str(error), headers=RETRY_SOON)

    @app.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> Response:
        if error.status_code == 404:
            return problem(404, "There is no such route. They are listed at /docs.", "path")
        if error.status_code != 405:
            return problem(error.status_code, error.detail, "body")
        # Starlette would name only the methods of the first route with this path.
        routes = [each for each in app.routes if isinstance(each, Route)]
        routes = [each for each in routes if each.path_regex.match(request.scope["path"])]
        allowed = ", ".join(sorted(name for each in routes for name in each.methods or ()))
        return problem(405, f"This route takes {allowed}.", "path", headers={"Allow": allowed})

    @app.exception_handler(Exception)
    async def failed(request: Request, error: Exception) -> Response:
        return problem(500, "The server failed. Its log says where.")
