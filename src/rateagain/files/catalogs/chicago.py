"""Public-domain works from the API of the Art Institute of Chicago."""

import json
import math
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import httpx

from rateagain.data.catalog import Catalog
from rateagain.errors import InputError, UnavailableError
from rateagain.files.catalogs.read import read_catalog
from rateagain.files.catalogs.records import with_addresses
from rateagain.progress import log, tracked
from rateagain.words import counted

ADDRESS = "https://api.artic.edu/api/v1"
MOST_WORKS = 10_000
"""A search gives no more."""
CREDIT = (
    "From the Art Institute of Chicago. Its descriptions are CC BY 4.0, and its other data CC0: "
    "see https://www.artic.edu/terms."
)

_PAGE_SIZE = 100
_PAUSE_SECONDS = 1.1
"""The museum allows 60 requests a minute, one at a time."""
_RETRY_SECONDS = (2, 8, 30, 65)
"""The last outlasts the minute over which requests are counted."""
_LONGEST_WAIT_SECONDS, _TIMEOUT_SECONDS = 120, 30
_TOPICS = [f"{name}_titles" for name in ("artist", "subject", "style", "technique")]
_DATES = ["date_start", "date_end"]
_FIELDS = ["id", "title", "image_id", "is_public_domain", "description", *_DATES, *_TOPICS]
_QUERY = {
    "bool": {"must": [{"term": {"is_public_domain": True}}, {"exists": {"field": "image_id"}}]}
}


def fetch_chicago(
    most: int, address: str = ADDRESS, sleep: Callable[[float], None] = time.sleep
) -> Catalog:
    """Up to `most` works that have pictures, in the museum's own order. All or an error."""
    if not 1 <= most <= MOST_WORKS:
        raise InputError(
            f"The museum's API gives 1 to {MOST_WORKS:,} works, not {most:,}. For more, download "
            "its data dump and give that folder as --catalog."
        )
    size = min(most, _PAGE_SIZE)
    works: dict[int, dict[str, Any]] = {}
    headers = {"AIC-User-Agent": "rateagain (catalogue import)"}
    with httpx.Client(base_url=address, headers=headers, timeout=_TIMEOUT_SECONDS) as client:
        for page in tracked(range(1, math.ceil(most / size) + 1), "Asking the museum"):
            if page > 1:
                sleep(_PAUSE_SECONDS)
            records, total = _page(client, page, size, sleep)
            # The order can shift between pages, so a work may come twice.
            works |= {each["id"]: each for each in records if _is_wanted(each)}
            if not records or page * size >= total:
                break
    if not works:
        raise _failure(client, "found no public-domain work with a picture")
    rows = [_row(record) for record in list(works.values())[:most]]
    catalog = read_catalog(rows, id="id", label="title", properties=[*_TOPICS, *_DATES])
    log.info("Fetched %s. %s", counted(len(rows), "work"), CREDIT)
    return replace(catalog, notes=(*catalog.notes, CREDIT))


def _is_wanted(record: dict[str, Any]) -> bool:
    return record.get("is_public_domain") is True and bool(record.get("image_id"))


def _row(record: dict[str, Any]) -> dict[str, Any]:
    known = with_addresses(record | {"api_link": f"{ADDRESS}/artworks/{record['id']}"})
    shown = "id", "title", "picture", "link", "description"
    return {name: known.get(name) or None for name in (*shown, *_DATES, *_TOPICS)}


def _page(
    client: httpx.Client, page: int, size: int, sleep: Callable[[float], None]
) -> tuple[list[dict[str, Any]], int]:
    """Its records, and how many the whole search has."""
    search = {"query": _QUERY, "fields": _FIELDS, "page": page, "limit": size}
    response = _patiently(client, json.dumps(search, separators=(",", ":")), sleep)
    if response.status_code != httpx.codes.OK:
        cure = f" It had given {(page - 1) * size:,} works: try that many." if page > 1 else ""
        raise _failure(client, f"refused page {page} with status {response.status_code}", cure)
    try:
        answer = response.json()
        records = [record | {"id": int(record["id"])} for record in answer["data"]]
        return records, int(answer["pagination"]["total"])
    except (ValueError, KeyError, TypeError):
        raise _failure(client, "answered with something other than a list of works") from None


def _patiently(client: httpx.Client, search: str, sleep: Callable[[float], None]) -> httpx.Response:
    waits = iter(_RETRY_SECONDS)
    while True:
        asked = 0
        try:
            response = client.get("artworks/search", params={"params": search})
        except httpx.RequestError as error:
            trouble = f"could not be reached ({str(error) or type(error).__name__})"
        else:
            if (
                response.status_code != httpx.codes.TOO_MANY_REQUESTS
                and not response.is_server_error
            ):
                return response
            trouble = f"answered with status {response.status_code}"
            given = response.headers.get("Retry-After", "")
            asked = int(given[:9]) if given.isdecimal() else 0
        if (wait := next(waits, None)) is None or asked > _LONGEST_WAIT_SECONDS:
            raise _failure(client, trouble, " Check the connection, or try again later.")
        log.info("The museum's API %s. Trying again in %d s.", trouble, max(wait, asked))
        sleep(max(wait, asked))


def _failure(client: httpx.Client, trouble: str, cure: str = "") -> UnavailableError:
    return UnavailableError(
        f"The museum's API at {client.base_url.host} {trouble}, so nothing was imported.{cure}"
    )
