"""The usual names of the columns of a ratings table."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Literal, TypeAlias

from rateagain.files.table import HeaderTest, Row, is_number

Role: TypeAlias = Literal["user", "item", "rating", "time", "trial", "kind", "at_random"]
Column: TypeAlias = str | int
"""A column's name, or its position from 1."""
Choices: TypeAlias = Mapping[Role, Column | None]

_PEOPLE = (
    "customer cust reviewer rater visitor participant panelist panellist respondent member person "
    "reader subject"
)
_THINGS = (
    "movie film product article book artwork object song track game anime joke recipe business "
    "stimulus"
)
_ID_FORMS = ("{}id id{} {}no {}number", "{}", "{}s", "{}name {}title")


def _id_tiers(nouns: str) -> list[str]:
    return [" ".join(form.replace("{}", noun) for noun in nouns.split()) for form in _ID_FORMS]


# Where several columns fit one role the earliest tier wins, so `movieId` beats `title`.
_TIERS: dict[Role, list[str]] = {
    "user": [*_id_tiers("user"), "uid", *_id_tiers(_PEOPLE)],
    "item": [*_id_tiers("item"), "iid isbn asin sku", *_id_tiers(_THINGS), "title"],
    "rating": [
        "rating",
        "ratings userrating yourrating myrating starrating bookrating ratingvalue",
        "stars star overall starsgiven ratinggiven reviewrating reviewscore",
        "score grade vote rate",
        "value",
    ],
    "time": [
        "timestamp datetime ratedat daterated ratingdate unixtime unixreviewtime ts",
        "date createdat reviewdate ratedon reviewedon reviewedat submittedon submittedat",
        "time",
    ],
    "trial": ["trial", "trialnumber trialno", "round wave repetition occasion"],
    "kind": ["kind"],
    "at_random": ["atrandom"],
}
_KNOWN: dict[str, tuple[Role, int]] = {
    name: (role, tier)
    for role, tiers in _TIERS.items()
    for tier, names in enumerate(tiers)
    for name in names.split()
}
_REMARK = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|:(token|float)$")


def plain_name(name: str) -> str:
    """A name without case, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


def usual_role(name: str) -> tuple[Role, int] | None:
    """The role that a name suggests, and its tier. "Rating (1-5)" counts as "rating"."""
    return _KNOWN.get(name) or _KNOWN.get(plain_name(_REMARK.sub("", name)))


def role_of(name: str | None) -> Role | None:
    return usual[0] if (usual := usual_role(name or "")) else None


def is_plainly(name: str | None, role: Role) -> bool:
    """Whether a cell is `user` or `user_id` (or so for the item): nobody's id, unlike `visitor`."""
    return plain_name(name or "") in (role, f"{role}id")


def header_test(chosen: Choices) -> HeaderTest:
    """Knows a header by its usual names, or by one that the caller chose."""
    names = {plain_name(name) for name in chosen.values() if isinstance(name, str)}
    names = {name for name in names if name and not name.isdecimal()}

    def is_header(row: Row) -> bool:
        words = [cell.strip() for cell in row if cell and not is_number(cell)]
        roles = set(map(role_of, words)) - {None}
        if any(map(is_number, row)):  # Data, unless the names leave no doubt.
            return roles >= {"user", "item", "rating"}
        return len(roles) >= 2 or any(plain_name(word) in names for word in words)

    return is_header
