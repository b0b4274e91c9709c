"""From a request to the arguments of an endpoint."""

import inspect
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any, get_origin, get_type_hints
from urllib.parse import parse_qs

import orjson
from fastapi import Depends, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from pydantic import TypeAdapter, ValidationError

from rateagain.store.answers import MOST_ID_LENGTH
from rateagain.web.api.fields import LONGEST_QUOTED_NAME, SHAPES, Fields
from rateagain.web.api.limits import MOST_BODY_BYTES, MOST_PARAMETERS
from rateagain.web.api.problems import Json

KEYED = (Depends(HTTPBearer(scheme_name="key")),)
"""Tells the schema that a route needs the key."""
_QUICK_BODY_BYTES = 8192
"""A longer body is parsed off the event loop."""


class JsonRoute(APIRoute):
    """An endpoint takes a `query`, a `body`, both or neither, and returns plain data.

    FastAPI documents it as usual. But each argument is checked in one call to Pydantic, and the
    result in none, which takes a fraction of the time that FastAPI's own handler does.
    """

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        endpoint, status = self.endpoint, self.status_code or 200
        parameters = inspect.signature(endpoint).parameters
        query = _QueryReader(get_type_hints(endpoint).get("query", Fields))
        declared = parameters.get("body")
        body = None if declared is None else TypeAdapter[Any](declared.annotation)
        if not inspect.iscoroutinefunction(endpoint):
            endpoint = partial(run_in_threadpool, endpoint)

        async def handle(request: Request) -> Response:
            given = query.read(request.scope["query_string"])
            arguments: dict[str, Any] = {"query": given} if "query" in parameters else {}
            if body is not None:
                content = await _content(request)
                if len(content) <= _QUICK_BODY_BYTES:
                    arguments["body"] = _parsed(body, content)
                else:
                    arguments["body"] = await run_in_threadpool(_parsed, body, content)
            return Json(await endpoint(**arguments), status)

        return handle


class _QueryReader:
    def __init__(self, model: type[Fields]) -> None:
        self._validate = model.model_validate
        fields = model.model_fields.items()
        self._single = {name for name, field in fields if get_origin(field.annotation) is not list}

    def read(self, query: bytes) -> Fields:
        try:
            given: dict[str, Any] = parse_qs(
                query.decode(), True, errors="strict", max_num_fields=MOST_PARAMETERS
            )
        except ValueError:
            message = f"A query is UTF-8, with at most {MOST_PARAMETERS:,} parameters."
            raise _invalid(message, "query") from None
        for name, values in given.items():
            if len(values) == 1:
                given[name] = values[0]
            elif name in self._single:
                raise _invalid(f"Give {name} only once.", "query", name)
        return _validated(self._validate, given, "query")  # type: ignore[no-any-return]


async def _content(request: Request) -> bytearray:
    """Starlette's own limit answers in plain text, and our errors have one shape."""
    content, size = bytearray(), int(request.headers.get("content-length", 0))
    while size <= MOST_BODY_BYTES:
        message = await request.receive()
        if message["type"] == "http.disconnect":
            raise HTTPException(400, "The body was cut short.")
        content += message.get("body", b"")
        size = len(content)
        if size <= MOST_BODY_BYTES and not message.get("more_body"):
            return content
    raise HTTPException(413, f"A body has at most {MOST_BODY_BYTES:,} bytes. Send it in parts.")


def _parsed(body: TypeAdapter[Any], content: bytearray) -> Any:
    try:
        # This refuses NaN, Infinity, half characters, bad UTF-8 and nesting beyond 1,024 levels.
        given = orjson.loads(content)
    except orjson.JSONDecodeError as error:
        raise _invalid(f"The body is not JSON: {error}.", "body", kind="json_invalid") from None
    return _validated(body.validate_python, given, "body")


def _validated(validate: Callable[[Any], Any], given: Any, part: str) -> Any:
    try:
        return validate(given)
    except ValidationError as error:
        details = []
        for each in error.errors(include_url=False, include_input=False):
            cause = each.get("ctx", {}).get("error")
            steps = (part, *each["loc"], *getattr(cause, "place", ()))
            place = [_short(step) for step in steps if step not in (*SHAPES, "[key]")]
            details.append({"loc": place, "msg": str(cause or each["msg"]), "type": each["type"]})
        raise RequestValidationError(details) from None


def _short(step: str | int) -> str | int:
    return (
        step[:LONGEST_QUOTED_NAME] if isinstance(step, str) and len(step) > MOST_ID_LENGTH else step
    )


def _invalid(message: str, *place: str, kind: str = "value_error") -> RequestValidationError:
    return RequestValidationError([{"loc": place, "msg": message, "type": kind}])
