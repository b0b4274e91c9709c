"""Where a page finds a picture, and the route that serves the local ones."""

import asyncio
import os
import re
from collections import OrderedDict
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from threading import Lock
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse

from rateagain.files.pictures import MEDIA_TYPES, extension, is_address, is_picture_path, picture_in
from rateagain.files.thumbnails import Thumbnail, thumbnail

PREFIX = "/pictures/"
WIDTHS = (200, 400, 800, 1600)
CACHE_BYTES = 64 * 2**20

_ENTRY_BYTES = 2048
"""What a place in the cache costs beside its picture, so that failures are bounded too."""
_HEADERS = {
    "Cache-Control": "public, max-age=3600",
    "X-Content-Type-Options": "nosniff",
    # An SVG that is opened directly is a document, and must not act for the site.
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; sandbox"
    ),
}
_IIIF = re.compile(r"([^?#]+/full/)(?:full|max|(\d{1,6}),)(/0/(?:default|native|color)\.jpg)")
_WORTH_ASKING = 1.25
"""A IIIF server has its usual size ready, so one that is only a little smaller is slower."""


def picture_url(picture: str | None, width: int | None = None) -> str | None:
    """An address for `<img>`, about `width` pixels wide if the source allows; else None."""
    if not picture:
        return None
    fixed = None if width is None else next((each for each in WIDTHS if each >= width), WIDTHS[-1])
    if is_address(picture):
        iiif = _IIIF.fullmatch(picture)
        if iiif and fixed and (iiif[2] is None or int(iiif[2]) > _WORTH_ASKING * fixed):
            return f"{iiif[1]}{fixed},{iiif[3]}"
        return picture
    if not is_picture_path(picture):
        return None
    return (
        PREFIX + quote(picture) + (f"?w={fixed}" if fixed and extension(picture) != "svg" else "")
    )


def router(folder: Path | None) -> APIRouter:
    routes = APIRouter(include_in_schema=False)
    if folder is None:
        return routes
    root, thumbnails = folder.resolve(), _Thumbnails()

    @routes.api_route(PREFIX + "{path:path}", methods=["GET", "HEAD"])
    async def picture(request: Request, path: str, w: str | None = None) -> Response:
        found = await run_in_threadpool(_readable, root, path)
        if found is None or w not in (None, *map(str, WIDTHS)):
            raise HTTPException(404)
        file, status = found
        media_type = MEDIA_TYPES[extension(file.name)]
        version = f'"{status.st_mtime_ns:x}-{status.st_size:x}-{w or 0}"'
        headers = _HEADERS | {"ETag": version}
        if version in request.headers.get("If-None-Match", ""):
            return Response(status_code=304, headers=headers)
        if media_type == "image/svg+xml" or (w is None and media_type != "image/tiff"):
            return FileResponse(file, headers=headers, media_type=media_type, stat_result=status)
        # Others may be waiting for the same thumbnail when this visitor leaves.
        making = thumbnails.of(file, version, int(w or WIDTHS[-1]))
        small = await asyncio.shield(asyncio.wrap_future(making))
        if small is None:
            raise HTTPException(404)
        return Response(small.content, headers=headers, media_type=small.media_type)

    return routes


def _readable(root: Path, path: str) -> tuple[Path, os.stat_result] | None:
    file = picture_in(root, path)
    return (file, file.stat()) if file and os.access(file, os.R_OK) else None


class _Thumbnails:
    """Each is made once, and the least recently used are forgotten."""

    def __init__(self) -> None:
        # Its own few threads bound the memory, and leave the server's to the pages.
        self._makers = ThreadPoolExecutor(2, "thumbnails")
        self._lock = Lock()
        self._known: dict[tuple[Path, str], Future[Thumbnail | None]] = {}
        self._sizes: OrderedDict[tuple[Path, str], int] = OrderedDict()
        self._bytes = 0

    def of(self, file: Path, version: str, width: int) -> Future[Thumbnail | None]:
        key = file, version
        with self._lock:
            if key in self._sizes:
                self._sizes.move_to_end(key)
            elif key not in self._known:
                self._known[key] = self._makers.submit(self._make, key, width)
            return self._known[key]

    def _make(self, key: tuple[Path, str], width: int) -> Thumbnail | None:
        small = thumbnail(key[0], width)
        with self._lock:
            self._sizes[key] = _ENTRY_BYTES + (len(small.content) if small else 0)
            self._bytes += self._sizes[key]
            while self._bytes > CACHE_BYTES:
                oldest, size = self._sizes.popitem(last=False)
                self._bytes -= size
                del self._known[oldest]
        return small
