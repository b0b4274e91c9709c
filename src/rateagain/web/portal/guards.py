"""What every response carries, and what every form must pass."""

import re
from urllib.parse import parse_qsl, urlsplit

from fastapi import HTTPException, Request
from starlette.datastructures import ImmutableMultiDict, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

Form = ImmutableMultiDict[str, str]

MOST_FORM_BYTES = 32_768
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self' https: http:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    # Under no-referrer, browsers send a null Origin with our own forms.
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class SafeHeaders:
    """Adds each of the headers above that a response has not set for itself."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await self._app(scope, receive, send_safely)


def is_from_this_site(request: Request) -> bool:
    """Browsers send Sec-Fetch-Site only to https and loopback, and Origin everywhere."""
    if site := request.headers.get("sec-fetch-site"):
        return site in ("same-origin", "none")
    origin = request.headers.get("origin")
    return origin is None or origin.partition("://")[2] == request.headers.get("host")


async def read_form(request: Request, most_bytes: int) -> Form:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > most_bytes:
            raise HTTPException(413, f"A form may hold {most_bytes:,} bytes at most.")
    return Form(parse_qsl(body.decode(errors="replace"), keep_blank_values=True))


def within_site(path: str) -> str:
    """`path`, or the home page if a browser could read it as another site's address."""
    return path if re.fullmatch(r"/(?!/)[!-\[\]-~]*", path) else "/"


def web_link(link: str | None) -> str | None:
    """A catalogue's link, if it leads to a web page."""
    try:
        parts = urlsplit(link or "")
    except ValueError:
        return None
    return parts.geturl() if parts.scheme in ("http", "https") and parts.hostname else None
