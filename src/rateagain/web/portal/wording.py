"""A catalogue's names, as a visitor should read them."""

import re
from functools import lru_cache
from urllib.parse import unquote, urlencode
from zlib import crc32

from rateagain.service.directory import Concept

_TONES = 6
_PREFIXED = re.compile(r"[A-Za-z][\w+.-]*:\S+")
_PLAINER = {"temporal coverage": "Era", "artist display name": "Artist"}
_MAKERS = ("Artist", "Artists", "Creator", "Maker", "Painter", "Author", "Director", "Directors")
_DATES = ("Year", "Date", "Decade", "Period")
_TELLING = ("Style", "Genre", "Genres", "Object name", "Type", "Palette")
_MOST_IN_A_BYLINE = 2

Links = list[tuple[str, Concept]]


@lru_cache(maxsize=1024)
def property_name(name: str | None) -> str:
    """`http://schema.org/artMedium`, `schema:artMedium` and `art_medium` are "Art medium"."""
    name = name or ""
    if _PREFIXED.fullmatch(name):
        name = unquote(re.split(r"[/#:]", name.rstrip("/#"))[-1])
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|_", " ", name)
    words = " ".join(word if word.isupper() else word.lower() for word in spaced.split())
    return _PLAINER.get(words) or words[:1].upper() + words[1:] or "Topic"


def in_label_order(links: Links) -> Links:
    """Each topic once, the makers first."""
    first: dict[str, tuple[str, Concept]] = {}
    for name, topic in sorted(links, key=lambda link: property_name(link[0]) not in _MAKERS):
        first.setdefault(topic.id, (name, topic))
    return list(first.values())


def attribution(links: Links) -> str:
    """Who made it and when, as on a wall label. Empty if no maker is named."""
    makers, dates = (
        [topic.label for name, topic in links if property_name(name) in names]
        for names in (_MAKERS, _DATES)
    )
    return ", ".join(makers[:2] + dates[:1]) if makers else ""


def byline(links: Links) -> str:
    telling = sorted(links, key=lambda link: property_name(link[0]) not in _TELLING)
    return attribution(links) or " · ".join(topic.label for _, topic in telling[:_MOST_IN_A_BYLINE])


def initial(label: str) -> str:
    return next(filter(str.isalnum, label), "").upper()


def url(path: str, **query: object) -> str:
    given = {name: value for name, value in query.items() if value is not None}
    return f"{path}?{urlencode(given)}" if given else path


@lru_cache(maxsize=4096)
def page_of(concept: Concept) -> str:
    return url("/topic" if concept.kind == "topic" else "/work", id=concept.id)


def fingerprint(text: str) -> str:
    """Short, and safe in an element's id. It keeps no secret."""
    return f"{crc32(text.encode()):08x}"


def tone(concept: Concept) -> int:
    """Which colour its card has when there is no picture."""
    return crc32(concept.id.encode()) % _TONES
