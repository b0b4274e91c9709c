"""Who is let in: whoever shows the key, or a cookie from signing in with it."""

from collections.abc import Callable

from fastapi import HTTPException, Request, Response
from starlette.concurrency import run_in_threadpool

from rateagain.store.tallies import HOUR
from rateagain.web.portal.limits import RateLimit
from rateagain.web.portal.portal import Portal
from rateagain.web.portal.wording import fingerprint

SESSION_SECONDS = 8 * HOUR
MOST_FAILURES, _SECONDS_A_FAILURE = 10, 30
CHALLENGE = {"WWW-Authenticate": "Bearer"}


class Gate:
    def __init__(self, portal: Portal, clock: Callable[[], float]) -> None:
        self._keys, self._seal, self._clock = portal.keys, portal.seal("curator"), clock
        self._failures = RateLimit(MOST_FAILURES, 1 / _SECONDS_A_FAILURE, clock)
        # Cookies are blind to ports, so two portals on one host need two names.
        self._cookie = f"curator_{fingerprint(self._seal.close('name'))}"

    async def accepts(self, request: Request, key: str) -> bool:
        """An address that has failed too often learns nothing, even with the right key."""
        await run_in_threadpool(self._keys.refresh)
        address = request.client.host if request.client else ""
        if not self._failures.allows(address):
            message = "There were too many wrong keys. Wait half a minute and try again."
            raise HTTPException(429, message, {"Retry-After": str(_SECONDS_A_FAILURE)})
        if is_known := self._keys.knows(key):
            self._failures.refund(address)
        return is_known

    async def has_session(self, request: Request) -> bool:
        session = self._seal.open(request.cookies.get(self._cookie, ""))
        if not isinstance(session, dict) or session["until"] <= self._clock():
            return False
        return await run_in_threadpool(self._keys.is_current, session["key"])

    def open_session(self, request: Request, response: Response, key: str) -> None:
        session = {"key": self._keys.fingerprint(key), "until": self._clock() + SESSION_SECONDS}
        self._set(request, response, self._seal.close(session), SESSION_SECONDS)

    def end_session(self, request: Request, response: Response) -> None:
        self._set(request, response, "", 0)

    def _set(self, request: Request, response: Response, value: str, seconds: int) -> None:
        response.set_cookie(
            self._cookie,
            value,
            max_age=seconds,
            path="/curator",
            httponly=True,
            samesite="strict",
            secure=request.url.scheme == "https",
        )
