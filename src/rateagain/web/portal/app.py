"""The portal as one application."""

import time
from collections.abc import Callable

from fastapi import FastAPI
from starlette.types import ASGIApp

from rateagain.service.service import Service
from rateagain.store.keys import Keys
from rateagain.web.portal import pictures
from rateagain.web.portal.curator import routes as curator
from rateagain.web.portal.error_pages import add_error_pages
from rateagain.web.portal.guards import SafeHeaders
from rateagain.web.portal.pages import collection, devices, home, suggestions, taste
from rateagain.web.portal.portal import Portal
from rateagain.web.portal.site import Site
from rateagain.web.portal.study import routes as study


def create_portal(
    service: Service, keys: Keys, site: Site, clock: Callable[[], float] = time.time
) -> ASGIApp:
    """`clock` times the rounds of studies and the sessions of curators."""
    portal = Portal(service, keys, site)
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.state.portal = portal
    add_error_pages(app, portal)
    for pages in home, suggestions, collection, taste, devices:
        app.include_router(pages.router)
    app.include_router(study.router(portal, clock))
    app.include_router(curator.router(portal, clock))
    app.include_router(portal.assets.router())
    app.include_router(pictures.router(site.images))
    return SafeHeaders(app)
