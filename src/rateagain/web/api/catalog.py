"""The routes that read and change the catalogue."""

from collections.abc import Callable
from typing import Annotated, Any, ClassVar, Literal

from fastapi import APIRouter, Body, Query
from pydantic import Field

from rateagain.errors import ConflictError, FieldError
from rateagain.service import directory as found
from rateagain.service.service import Service
from rateagain.web.api.fields import Count, Fields, Id, Ids, Kind, OneOrRows, Text
from rateagain.web.api.items import NewItem, catalog_of, clashing_place
from rateagain.web.api.limits import MOST_SEARCH_LENGTH
from rateagain.web.api.problems import documented, without_index
from rateagain.web.api.results import ItemId, Label, Page, Result

_EXAMPLE = {
    "id": "SK-C-5",
    "label": "The Night Watch",
    "topics": {"artist": ["Rembrandt"], "subject": ["militia", "group portrait"]},
}


class Paging(Fields):
    synonyms: ClassVar = {"n": "limit", "id": "item"}

    offset: int = Field(0, ge=0, lt=2**31)
    limit: Count = 100


class ItemSearch(Paging):
    item: Ids = Field(default_factory=list)
    """Only these. `id` means the same."""
    topic: Id | None = None
    """Only those under this topic or narrower ones."""


class TopicSearch(Paging):
    property: Id | None = None
    item: Id | None = None
    """Only the topics of this item."""


class TextSearch(Paging):
    synonyms: ClassVar = {"n": "limit"}

    q: Annotated[Text, Field(max_length=MOST_SEARCH_LENGTH)]
    kind: Kind | None = None


class Withdrawing(Fields):
    synonyms: ClassVar = {"id": "item"}

    item: Ids


class Entry(Result):
    id: ItemId
    item: ItemId
    """The id again, under the name that it has in the other lists."""
    label: Label
    picture: str | None
    link: str | None
    description: str | None


class ItemsTopic(Result):
    id: str = Field(examples=["artist:Rembrandt"])
    label: str = Field(examples=["Rembrandt"])
    property: str = Field(examples=["artist"])


class Item(Entry):
    kind: Literal["item"]
    topics: list[ItemsTopic]


class Match(Entry):
    kind: Kind
    property: str | None = Field(examples=["artist"])
    items: int
    """How many items a topic has, with those of narrower ones."""


class Topic(Match):
    broader: list[str]


class Stored(Result):
    items: int
    topics: int
    links: int


class Withdrawn(Result):
    withdrawn: int


def add_routes(api: APIRouter, service: Service) -> None:
    @api.put("/items", response_model=Stored, responses=documented(409, 413))
    def put_items(body: Annotated[OneOrRows[NewItem], Body(examples=[[_EXAMPLE]])]) -> Any:
        """Add items, or replace them whole: all or none. They can be recommended at once."""
        items = body if isinstance(body, list) else [body]
        stored = service.directory.get
        with without_index(isinstance(body, NewItem)):
            catalog = catalog_of(items, stored)
            try:
                service.put_catalog(catalog)
            except ConflictError as error:
                error.place = clashing_place(items, stored)
                raise
        return {"items": len(items), "topics": len(catalog.topics), "links": len(catalog.links)}

    @api.get("/items", response_model=Page[Item])
    def list_items(query: Annotated[ItemSearch, Query()]) -> Any:
        """The most popular first. Each is in a form that PUT takes."""
        directory = service.directory

        def described(item: found.Concept) -> dict[str, Any]:
            topics = [
                {"id": topic.id, "label": topic.label, "property": name}
                for name, topic in directory.topics_of(item.id)
            ]
            row = _entry(item) | {"topics": topics}
            del row["property"], row["items"]
            return row

        if not query.item:
            return _listed(directory.items(query.topic, query.offset, query.limit), described)
        if query.topic is not None:
            raise FieldError("Give item or topic, not both.", "topic")
        items = [each for each in directory.many(query.item) if each.kind == "item"]
        return _listed(_cut(items, query), described)

    @api.delete("/items", response_model=Withdrawn)
    def withdraw_items(query: Annotated[Withdrawing, Query()]) -> Any:
        """Never recommend or ask about these again. Their ratings stay, and PUT restores them."""
        return {"withdrawn": service.withdraw_items(query.item)}

    @api.get("/topics", response_model=Page[Topic])
    def list_topics(query: Annotated[TopicSearch, Query()]) -> Any:
        """Artists, genres and the like, which can be rated as items can."""
        directory = service.directory

        def described(topic: found.Concept) -> dict[str, Any]:
            return _entry(topic) | {"broader": [each.id for each in directory.broader(topic.id)]}

        if query.item is None:
            return _listed(directory.topics(query.property, query.offset, query.limit), described)
        linked = directory.topics_of(query.item)
        topics = {topic: None for name, topic in linked if query.property in (None, name)}
        return _listed(_cut(list(topics), query), described)

    @api.get("/search", response_model=Page[Match])
    def search(query: Annotated[TextSearch, Query()]) -> Any:
        """Items and topics that match every word, whatever its case and accents."""
        page = service.directory.search(query.q, query.kind, query.offset, query.limit)
        return _listed(page, _entry)


def _entry(concept: found.Concept) -> dict[str, Any]:
    return {"id": concept.id, "item": concept.id} | concept._asdict()


def _cut(concepts: list[found.Concept], paging: Paging) -> found.Page:
    return found.Page(concepts[paging.offset : paging.offset + paging.limit], len(concepts))


def _listed(page: found.Page, row: Callable[[found.Concept], dict[str, Any]]) -> dict[str, Any]:
    return {"results": [row(concept) for concept in page.concepts], "total": page.total}
