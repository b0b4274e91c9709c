"""What every route of the portal works with."""

import secrets
from functools import lru_cache
from pathlib import Path
from typing import Any

from fastapi import HTTPException, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from rateagain.service.service import Service
from rateagain.store.keys import Keys
from rateagain.web.portal import guards, wording
from rateagain.web.portal.assets import Assets
from rateagain.web.portal.controls import control_for
from rateagain.web.portal.guards import Form
from rateagain.web.portal.limits import WriteLimits
from rateagain.web.portal.pictures import picture_url
from rateagain.web.portal.site import Site
from rateagain.web.portal.study import times
from rateagain.web.portal.visitors import Seal, Visitor, VisitorCookie
from rateagain.words import counted

_MOST_PARTS_KEPT = 4096
_STALE_FORM = (
    "This page is out of date, or your browser refuses our cookie. Reload it and try again."
)


class Portal:
    def __init__(self, service: Service, keys: Keys, site: Site) -> None:
        self.service, self.keys, self.site = service, keys, site
        self.assets = Assets(site.accent)
        self._secret = service.store.secret()
        self._cookie = VisitorCookie(self._secret)
        self._limits = WriteLimits()
        self.templates = Environment(
            loader=FileSystemLoader(sorted(Path(__file__).parent.glob("**/templates"))),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self.templates.globals.update(
            site=site,
            asset=self.assets.url,
            counted=counted,
            picture_url=picture_url,
            url=wording.url,
            page_of=wording.page_of,
        )
        self.templates.filters.update(
            property_name=wording.property_name,
            attribution=wording.attribution,
            fingerprint=wording.fingerprint,
            initial=wording.initial,
            tone=wording.tone,
            web_link=guards.web_link,
            **times.FILTERS,
        )
        parts = self.templates.get_template("pure.html").module
        for name in "picture", "levels":
            self.templates.globals[name] = lru_cache(_MOST_PARTS_KEPT)(getattr(parts, name))

    def seal(self, purpose: str) -> Seal:
        return Seal(self._secret, purpose)

    def visitor(self, request: Request) -> Visitor:
        """Whoever the cookie names, or someone new."""
        if not hasattr(request.state, "visitor"):
            request.state.arrived_as = self._cookie.read(request)
            request.state.visitor = request.state.arrived_as or Visitor()
        visitor: Visitor = request.state.visitor
        return visitor

    def become(self, request: Request, visitor: Visitor) -> None:
        """Replace the visitor. The response of `render` or `redirect` then carries the cookie."""
        self.visitor(request)
        request.state.visitor = visitor

    async def form(self, request: Request, most_bytes: int = guards.MOST_FORM_BYTES) -> Form:
        """That of any write, once its origin, size, CSRF token and rate are in order."""
        if not guards.is_from_this_site(request):
            raise HTTPException(403, "That form was sent from another site.")
        fields, visitor = await guards.read_form(request, most_bytes), self.visitor(request)
        given, expected = fields.get("csrf", ""), self._cookie.csrf_token(visitor)
        if not secrets.compare_digest(given.encode(), expected.encode()):
            raise HTTPException(403, _STALE_FORM)
        if not self._limits.allow(visitor.id, request.client.host if request.client else ""):
            raise HTTPException(429, headers={"Retry-After": "5"})
        return fields

    def render(self, request: Request, template: str, status: int = 200, **values: Any) -> Response:
        visitor, path = self.visitor(request), request.scope["path"]
        query = request.scope["query_string"].decode("latin-1")
        shared = {
            "visitor": visitor,
            "csrf": self._cookie.csrf_token(visitor),
            "path": path,
            "here": path + (f"?{query}" if query else ""),
            "nonce": secrets.token_hex(8),
        }
        if "control" not in values:  # An error page must do without the database.
            values["control"] = control_for(self.service.scale)
        page = self.templates.get_template(template).render(shared | values)
        return self._with_cookie(request, HTMLResponse(page, status))

    def redirect(self, request: Request, path: str) -> Response:
        return self._with_cookie(request, RedirectResponse(guards.within_site(path), 303))

    def _with_cookie(self, request: Request, response: Response) -> Response:
        visitor = self.visitor(request)
        # Another site's form arrives without our cookie. Refusing it must not replace that cookie.
        is_refused_write = request.method != "GET" and response.status_code >= 400
        if visitor != request.state.arrived_as and not is_refused_write:
            self._cookie.write(request, response, visitor)
        return response
