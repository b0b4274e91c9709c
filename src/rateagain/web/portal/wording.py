"""A catalogue's names, as a visitor should read them."""

import re
from functools import lru_cache
from urllib.parse import unquote, urlencode
from zlib import crc32

from rateagain.service.directory import Concept

_TONES = 6


@lru_cache(maxsize=1024)
def property_name(name: str | None) -> str:
    """`http://schema.org/artMedium`, `schema:artMedium` and `art_medium` are "Art medium"."""
    last = (
        unquote(re.split(r"[/#:]", name.rstrip("/#"))[-1]) if _is_iri(name or "") and name else name
    )
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|[_\s]+", " ", last or "").strip()
    words = " ".join(word if word.isupper() else word.lower() for word in spaced.split())
    return words[:1].upper() + words[1:] or "Topic"


def _is_iri(name: str) -> bool:
    return re.fullmatch(r"[A-Za-z][\w+.-]*:\S+", name) is not None


def url(path: str, **query: object) -> str:
    given = {name: value for name, value in query.items() if value is not None}
    return f"{path}?{urlencode(given)}" if given else path


def page_of(concept: Concept) -> str:
    return url("/topic" if concept.kind == "topic" else "/work", id=concept.id)


def fingerprint(text: str) -> str:
    """Short, and safe in an element's id. It keeps no secret."""
    return f"{crc32(text.encode()):08x}"


def tone(concept: Concept) -> int:
    """Which colour its card has when there is no picture."""
    return crc32(concept.id.encode()) % _TONES
