"""A curator's plan for a study, and the design that it becomes."""

import random
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

from rateagain.errors import FieldError
from rateagain.service.directory import Directory
from rateagain.service.studies_panels import MOST_CONCEPTS, across_bands, listed_panel
from rateagain.store.study_design import Design, Round
from rateagain.store.tallies import DAY, HOUR

Choice: TypeAlias = Literal["bands", "popular", "random", "listed"]

MOST_ROUNDS, MOST_NAME, MOST_WELCOME, MOST_GAP = 8, 80, 2000, 3650 * DAY
_EXAMPLES, _EXAMPLES_TRIED = 4, 40
_ALL = 2**31


@dataclass(frozen=True)
class Plan:
    name: str = ""
    kind: Literal["item", "topic"] = "item"
    choice: Choice = "popular"
    size: int = 30
    """Unless the panel is `listed`."""
    listed: str = ""
    """An id or a label on each line."""
    property: str | None = None
    """Topics are chosen from this one."""
    rounds: tuple[Round, ...] = (Round("random"), Round("random", DAY))
    allows_free_use: bool = True
    welcome: str = ""


PRESETS = {
    "rate-it-again": Plan(
        "Rate it again",
        choice="bands",
        size=100,
        rounds=(Round("random"), Round("popular", 24 * HOUR), Round("random", 15 * DAY)),
        allows_free_use=False,
    ),
    "topics-first": Plan("Topics first", "topic", "popular", 45, rounds=(Round("random"),)),
}
"""Amatriain et al. (2009), and the directed study of Rutledge et al. (2008)."""


def design_of(
    plan: Plan, directory: Directory, ratings: Mapping[str, int], chance: random.Random
) -> Design:
    """`ratings` says how many each concept has. Raises `FieldError`, with a field of `Plan`."""
    _check(plan)
    ranked = _ranked(plan, directory, ratings)
    if plan.choice == "listed":
        panel = listed_panel(plan.listed, directory.many(ranked), directory)
    elif plan.size > len(ranked):
        raise FieldError(f"There are only {len(ranked):,} to choose from. Ask for fewer.", "size")
    elif plan.choice == "bands":
        panel = across_bands(ranked, ratings, plan.size, chance)
    else:
        panel = (
            ranked[: plan.size] if plan.choice == "popular" else chance.sample(ranked, plan.size)
        )
    members = set(panel)
    return Design(
        plan.kind,
        by_popularity=tuple(id for id in ranked if id in members),
        shuffled=tuple(chance.sample(panel, len(panel))),
        rounds=(Round(plan.rounds[0].order), *plan.rounds[1:]),
        allows_free_use=plan.allows_free_use,
        welcome=plan.welcome,
        examples={id: _examples(id, directory) for id in panel if plan.kind == "topic"},
    )


def _examples(topic: str, directory: Directory) -> list[str]:
    works = directory.items(topic, limit=_EXAMPLES_TRIED).concepts
    return [work.id for work in sorted(works, key=lambda work: not work.picture)[:_EXAMPLES]]


def _check(plan: Plan) -> None:
    if not (0 < len(plan.name) <= MOST_NAME and plan.name.isprintable()):
        raise FieldError(f"Give a name of 1 to {MOST_NAME} characters, on one line.", "name")
    if len(plan.welcome) > MOST_WELCOME:
        raise FieldError(f"Shorten this to {MOST_WELCOME:,} characters.", "welcome")
    if plan.choice != "listed" and not 0 < plan.size <= MOST_CONCEPTS:
        raise FieldError(f"Give a whole number from 1 to {MOST_CONCEPTS:,}.", "size")
    if not 0 < len(plan.rounds) <= MOST_ROUNDS:
        raise FieldError(f"Give 1 to {MOST_ROUNDS} rounds.", "rounds")
    for number, round in enumerate(plan.rounds, 1):
        if not 0 <= round.gap <= MOST_GAP:
            raise FieldError(f"Give round {number} a gap from 0 to ten years.", "rounds")


def _ranked(plan: Plan, directory: Directory, ratings: Mapping[str, int]) -> list[str]:
    """All that the panel could hold, the most popular first."""
    if plan.kind == "item":
        ids = [each.id for each in directory.items(limit=_ALL).concepts]
        ids.sort(key=lambda id: -ratings.get(id, 0))
    else:
        # The directory's order counts the ratings of a topic's works too.
        property = None if plan.choice == "listed" else plan.property
        ids = [each.id for each in directory.topics(property, limit=_ALL).concepts]
    if not ids:
        raise FieldError("The catalogue has none of these. Import some, or choose others.", "kind")
    return ids
