"""Getting an archive into the cache, or saying why not."""

import logging
import math
from pathlib import Path

import httpx
import pooch

from rateagain.datasets.releases import TERMS
from rateagain.errors import InputError, UnavailableError
from rateagain.progress import log, tracked

_CHUNK = 2**20
_TIMEOUT_SECONDS = 30


def checked_address(address: str) -> str:
    try:
        url = httpx.URL(address)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise InputError(
            "The mirror is not an http:// or https:// address. "
            "If you have the archive already, put it in the cache folder."
        )
    return address.rstrip("/")


def retrieve(address: str, folder: Path, sha256: str) -> Path:
    """Pooch downloads to a temporary file, which it keeps only if the checksum is right."""
    name = f"{folder.name}.zip"
    url, path = f"{address}/{name}", folder.with_name(name)
    shown = httpx.URL(url).copy_with(userinfo=b"")

    def downloader(url: str, temporary: str, _: object) -> None:
        with httpx.stream("GET", url, follow_redirects=True, timeout=_TIMEOUT_SECONDS) as answer:
            answer.raise_for_status()
            log.warning("Downloading %s. %s The README in %s has the terms.", shown, TERMS, folder)
            _save(answer, Path(temporary))

    chatter = pooch.get_logger()  # It would print the mirror's password.
    level = chatter.level
    chatter.setLevel(logging.WARNING)
    try:
        pooch.retrieve(url, f"sha256:{sha256}", name, path.parent, downloader=downloader)
    except httpx.HTTPError as error:
        raise UnavailableError(
            f"Cannot download {shown}: {_cause(error)}. Try again, name another address with "
            f"mirror= or RATEAGAIN_MIRROR, or put a copy at {path}."
        ) from None
    except ValueError:
        cure = (
            "GroupLens may have replaced this set, which we know as of September 2018. If you "
            "trust the new archive, give its checksum as sha256=. Or use a stable set, like ml-1m."
            if "latest" in name
            else "It was damaged on the way, or is another file. Try again, or use another mirror."
        )
        raise UnavailableError(
            f"{shown} does not have the checksum {sha256}, and was not kept. {cure}"
        ) from None
    finally:
        chatter.setLevel(level)
    return path


def _save(answer: httpx.Response, path: Path) -> None:
    chunks = answer.iter_bytes(_CHUNK)
    expected = math.ceil(int(answer.headers.get("content-length", 0)) / _CHUNK)
    with path.open("wb") as file:
        for _, chunk in zip(tracked(range(expected), "Downloading"), chunks, strict=False):
            file.write(chunk)
        file.writelines(chunks)


def _cause(error: httpx.HTTPError) -> str:
    if isinstance(error, httpx.HTTPStatusError):
        return f"the server answered {error.response.status_code} {error.response.reason_phrase}"
    if isinstance(error, httpx.RemoteProtocolError | httpx.ReadError):
        return "the download was cut off"
    return f"the server cannot be reached ({error})"
