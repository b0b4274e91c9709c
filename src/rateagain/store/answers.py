"""What goes into the log, and what comes back."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from rateagain.data.vocabulary import id_text

VISITOR_PREFIX = "visitor:"
"""Starts the ids of the portal's visitors."""
MOST_ID_LENGTH = 300
"""Characters. Two such ids still fit one entry of a PostgreSQL index, in any script."""
TIMES = (-62_135_596_800.0, 253_402_300_799.0)
"""Seconds since 1970 of the years 1 and 9999, which an export can spell."""

Event: TypeAlias = Literal["rating", "rerating", "correction", "unknown", "removal"]

_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Answer:
    user: str
    item: str
    rating: float | None = None
    """None is "unknown"."""
    rerating: bool = False
    removal: bool = False
    time: float | None = None
    """Seconds since 1970. None is now."""
    id: str | None = None
    """Makes a retry count once. Each user has ids of their own."""
    at_random: bool | None = None
    origin: str | None = None
    """A free tag, such as a study's round."""


class Recorded(NamedTuple):
    event: Event | None
    """None if there was nothing to remove."""
    trial: int
    is_retry: bool
    stands: bool = True
    """False if it is only logged, because a newer answer has taken its place."""


def id_problem(text: str) -> str | None:
    """Why a database cannot hold this id, to follow its name in a sentence."""
    if not text:
        return "is empty. Give one"
    if len(text) > MOST_ID_LENGTH:
        return f"has {len(text):,} characters. Shorten it to {MOST_ID_LENGTH}"
    if _NOT_TEXT.search(text):
        return "holds a NUL or half a surrogate pair, which is not text. Remove it"
    return None


def storable_ids(given: Iterable[str]) -> list[str]:
    """As the library spells them. Those that no database holds can match nothing."""
    return [text for text in map(id_text, given) if id_problem(text) is None]
