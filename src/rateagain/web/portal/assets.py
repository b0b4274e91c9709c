"""Stylesheets, the script and the icon. They are served from memory, so no path is ever opened."""

from hashlib import sha256
from pathlib import Path

from fastapi import APIRouter, HTTPException, Response

from rateagain.web.portal.accent import accent_styles

_HERE = Path(__file__).parent
_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_FOR_GOOD = {"Cache-Control": "public, max-age=31536000, immutable"}


class Assets:
    """Whatever lies in a `static` folder, and `site.css`: the accent and all of `styles`."""

    def __init__(self, accent: str) -> None:
        self._contents = {path.name: path.read_bytes() for path in _HERE.glob("**/static/*.*")}
        styles = [path.read_bytes() for path in sorted(_HERE.glob("styles/*.css"))]
        self._contents["site.css"] = b"\n".join([accent_styles(accent).encode(), *styles])
        self._urls = {
            name: f"/static/{name}?v={sha256(content).hexdigest()[:10]}"
            for name, content in self._contents.items()
        }

    def url(self, name: str) -> str:
        return self._urls[name]

    def router(self) -> APIRouter:
        routes = APIRouter()

        @routes.get("/static/{name}")
        async def asset(name: str) -> Response:
            if name not in self._contents:
                raise HTTPException(404)
            media_type = _MEDIA_TYPES[Path(name).suffix]
            return Response(self._contents[name], headers=_FOR_GOOD, media_type=media_type)

        return routes
