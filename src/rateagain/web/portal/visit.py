"""One visitor's view of the collection, for the length of a request."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from fastapi import HTTPException, Request, Response

from rateagain.service.directory import Concept, Directory
from rateagain.store.log import Standing
from rateagain.web.portal.confidence import Confidence, confidence
from rateagain.web.portal.portal import Portal
from rateagain.web.portal.visitors import Visitor
from rateagain.web.portal.wording import byline, in_label_order

_COVER_CHOICES = 8


class Card(NamedTuple):
    concept: Concept
    byline: str
    cover: Concept
    """Whose picture it shows: a topic without its own borrows one of its works'."""
    confidence: Confidence | None = None


class Visit:
    """Each thing is fetched when first needed, and once."""

    def __init__(self, portal: Portal, request: Request) -> None:
        self.portal, self.request, self.service = portal, request, portal.service
        self._covers: set[str] = set()

    @property
    def visitor(self) -> Visitor:
        return self.portal.visitor(self.request)

    @cached_property
    def directory(self) -> Directory:
        return self.service.directory

    @cached_property
    def answers(self) -> list[Standing]:
        return self.service.ratings(self.visitor.id)

    @cached_property
    def latest(self) -> dict[str, Standing]:
        """The latest rating of each concept, the most recent first."""
        latest: dict[str, Standing] = {}
        for answer in reversed(self.answers):
            if answer.rating is not None:
                latest.setdefault(answer.item, answer)
        return latest

    def rating_of(self, concept: Concept) -> float | None:
        return self.latest[concept.id].rating if concept.id in self.latest else None

    def concept(self, id: str, kind: str | None = None) -> Concept:
        concept = self.directory.get(id)
        if concept is None or kind not in (None, concept.kind):
            raise HTTPException(404, "That is not in the collection, or no longer is.")
        return concept

    def topics_of(self, work: Concept) -> list[tuple[str, Concept]]:
        return in_label_order(self.directory.topics_of(work.id))

    def card(self, concept: Concept) -> Card:
        if concept.kind == "item":
            return Card(concept, byline(self.directory.topics_of(concept.id)), concept)
        return Card(concept, self.portal.site.counted(concept.items), self._cover(concept))

    def cards(self, concepts: Iterable[Concept]) -> list[Card]:
        return [self.card(concept) for concept in concepts]

    def suggested(self, rows: Iterable[Mapping[str, Any]]) -> list[Card]:
        """Cards for rows of predictions."""
        scale, by_id = self.service.scale, {row["item"]: row for row in rows}
        cards = []
        for concept in self.directory.many(by_id):
            is_untried = self.directory.is_untried(concept)
            sureness = confidence(by_id[concept.id], scale, len(self.latest), is_untried)
            cards.append(self.card(concept)._replace(confidence=sureness))
        return cards

    def render(self, template: str, **values: Any) -> Response:
        return self.portal.render(self.request, template, visit=self, **values)

    def redirect(self, path: str) -> Response:
        return self.portal.redirect(self.request, path)

    def become(self, visitor: Visitor) -> None:
        self.portal.become(self.request, visitor)

    def _cover(self, topic: Concept) -> Concept:
        if topic.picture:
            return topic
        works = self.directory.items(topic.id, limit=_COVER_CHOICES).concepts
        pictured = (work for work in works if work.picture)
        cover = min(pictured, key=lambda work: work.id in self._covers, default=topic)
        self._covers.add(cover.id)
        return cover._replace(label=topic.label)
