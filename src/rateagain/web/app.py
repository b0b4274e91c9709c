"""The front door: the key is checked, the API or the portal answers, and the request is counted."""

import time
from contextlib import suppress
from http import HTTPMethod

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rateagain.service.service import Service
from rateagain.store.keys import Keys
from rateagain.web.api.app import create_api
from rateagain.web.api.problems import problem
from rateagain.web.bearer import bearer_key
from rateagain.web.errands import Errand
from rateagain.web.logs import log_request
from rateagain.web.metrics import Metrics

_OPEN = frozenset({"health", "docs", "openapi.json"})
_KEYED = frozenset({"api", "metrics"})
"""By a path's first part. The rest are the portal's."""
_METHODS = frozenset(HTTPMethod)
_KEY_PATIENCE_SECONDS = 2


class App:
    def __init__(self, service: Service, keys: Keys, portal: ASGIApp | None = None) -> None:
        self._keys, self._refresh = keys, Errand(keys.refresh)
        keys.refresh()
        self._metrics = Metrics(service)
        self._api = create_api(service, self._metrics)
        self._portal = portal or self._api

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, status = time.perf_counter(), 500

        async def send_noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            app = await self._app_for(scope)
            await app(scope, receive, send_noting_status)
        finally:
            method = scope["method"] if scope["method"] in _METHODS else "other"
            route = getattr(scope.get("route"), "path", None) or "other"
            seconds = time.perf_counter() - started
            self._metrics.count_request(method, route, status, seconds)
            log_request(method, route, status, seconds)

    async def _app_for(self, scope: Scope) -> ASGIApp:
        section = scope["path"][1:].partition("/")[0]
        if section not in _KEYED:
            return self._api if section in _OPEN else self._portal
        if (key := bearer_key(scope)) is None:
            return _refusal("Send the API key in the header `Authorization: Bearer KEY`.")
        if self._keys.is_stale:
            with suppress(TimeoutError):
                await self._refresh.result(_KEY_PATIENCE_SECONDS)
        if self._keys.knows(key):
            return self._api
        return _refusal("This is not the API key. `rateagain key` makes a new one.")


def _refusal(message: str) -> ASGIApp:
    challenge = {"WWW-Authenticate": "Bearer"}
    return problem(401, message, "header", "authorization", headers=challenge)
