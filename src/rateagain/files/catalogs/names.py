"""What the name of a column or property suggests."""

import re
from functools import lru_cache

from rateagain.files.column_names import plain_name, usual_role

LOOSE = 100
YEAR_IN_TITLE = "year in the title"

_WORD = re.compile(r"[A-Z]+s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Whole names, the best first.
_ROLE_NAMES = {
    "id": "id itemid objectid workid recordid identifier uid uuid objectnumber objectnummer "
    "inventorynumber inventarisnummer inventarnummer accessionnumber systemnumber uri iri",
    "label": "title titel titre titolo titulo título primarytitle label name naam nom nombre",
    "picture": "picture primaryimage image imageurl afbeelding bild poster thumbnail",
    "link": "link url weburl webpage page permalink homepage website",
    "description": "description beschrijving beschreibung summary overview synopsis plot abstract",
}
# Else a word in the name.
_ROLE_WORDS = {
    "id": word_set("id"),
    "label": word_set("title"),
    "picture": word_set("picture image images img photo poster cover thumbnail thumb"),
    "link": word_set("link url page uri"),
    "description": word_set("description summary synopsis"),
}
_NO_TOPICS = {
    "identifiers": "id ids identifier number no nr nummer uuid isbn sku gtin slug index unnamed",
    "addresses": "url urls uri link links api image images thumbnail filename path",
    "measurements": "dimension dimensions extent height width depth length diameter weight size "
    "units unit duration runtime price count latitude longitude latlon afmetingen",
    "record keeping": "accession acquisition acquired credit creditline rights copyright license "
    "licence provenance provider repository updated modified added timestamp metadata fiscal "
    "verification status sort suggest user version loan",
    "opinions": "rating ratings votes score rank popularity review reviews",
    "details of a name": "prefix suffix role bio biography qualifier birth death born died",
    "free text": "description descriptions note notes comment comments text inscription "
    "inscriptions history citation bibliography catalogue tagline remarks",
}
_REASONS = {word: reason for reason, text in _NO_TOPICS.items() for word in text.split()}
_PEOPLE = word_set(
    "artist artists creator creators maker makers author authors director directors painter "
    "contributor contributors constituent constituents actor actors cast composer kunstenaar"
)
_LISTS = word_set(
    "genre genres tag tags keyword keywords subjects themes topics categories materials "
    "techniques styles countries languages cast actors stars directors"
)
_TOPICS = word_set(
    "subject theme topic category material medium technique style movement school culture type "
    "classification department country place origin period about artform studio"
)
_DATES = word_set("date dates year years created dated dating issued datering jaar jahr datum")
_MADE = word_set("created creation production made object release released")
RANGE_ENDS = word_set("begin start earliest early from end latest late to")


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    return tuple(word.casefold() for word in _WORD.findall(name))


def role_rank(name: str, role: str) -> int | None:
    """How well a name fits a role: 0 is best, `LOOSE` is by one word, and None is not at all."""
    names = _ROLE_NAMES[role].split()
    plain, found, usual, tier = _parsed(name)
    if plain in names:
        return names.index(plain) * 2
    is_title = plain.endswith(("title", "name"))
    if usual == "item" and role == ("label" if is_title else "id"):
        # `movieId` is as good as `id`. `Object Name` is often a type, so it is a last resort.
        return 3 if plain.endswith("id") else LOOSE - 30 + tier
    if role in ("id", "label") and (is_topical(name) or "user" in found):
        return None
    return LOOSE if _ROLE_WORDS[role].intersection(found) else None


@lru_cache(maxsize=16)
def _parsed(name: str) -> tuple[str, tuple[str, ...], str | None, int]:
    """Once for all roles: the search for a header tries hundreds of cells in each."""
    plain = plain_name(re.sub(r"^(dc|dcterms|schema)[:.]|:token(_seq)?$", "", name))
    usual, tier = usual_role(name) or (None, 0)
    return plain, tuple(words(name)), usual, tier


def ranked(columns: list[str], role: str) -> list[str]:
    """Those that fit a role, the best first."""
    ranks = {name: rank for name in columns if (rank := role_rank(name, role)) is not None}
    return sorted(ranks, key=ranks.__getitem__)


def is_plainly(name: str, role: str) -> bool:
    return role_rank(name, role) in range(LOOSE)


def reason_against(name: str) -> str | None:
    """Why a field of this name makes no topics."""
    found = words(name)
    if _PEOPLE.intersection(found) and _DATES.intersection(found):
        return "details of a name"
    return next((_REASONS[word] for word in reversed(found) if word in _REASONS), None)


def is_topical(name: str) -> bool:
    return any(word in _PEOPLE or word in _LISTS or word in _TOPICS for word in words(name))


def is_list(name: str) -> bool:
    return not _LISTS.isdisjoint(words(name))


def is_people(name: str) -> bool:
    return not _PEOPLE.isdisjoint(words(name))


def date_rank(name: str) -> int | None:
    """For a name that says when the item was made, lower for a better one. Else None."""
    found = words(name)
    if _DATES.isdisjoint(found) and found != ("released",):
        return 2 if found == ("temporal",) else None
    if found[-1] in ("at", "by"):  # When or by whom the record was made.
        return None
    if name == YEAR_IN_TITLE:  # A film's release date may be that of a reissue.
        return -1
    return 1 if _MADE.isdisjoint(found) else 0
