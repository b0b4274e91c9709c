"""From the items of a request to a catalogue."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Annotated, Any, ClassVar, Literal, Self, TypeAlias

import polars as pl
from pydantic import BeforeValidator, Field, model_validator

from rateagain.data.catalog import BROADER, CONCEPT_COLUMNS, LINK_COLUMNS, Catalog
from rateagain.errors import FieldError
from rateagain.files.catalogs import topics as columns
from rateagain.files.catalogs.merge import merge
from rateagain.files.catalogs.options import Wishes
from rateagain.files.catalogs.parts import Parts
from rateagain.progress import without_warnings
from rateagain.service.directory import Concept
from rateagain.store.answers import MOST_ID_LENGTH
from rateagain.web.api.fields import (
    AS_LIST,
    BY_SHAPE,
    OTHERWISE,
    Fields,
    Id,
    Ids,
    Rows,
    Text,
)
from rateagain.web.api.limits import MOST_FILTERS

_NO_PROPERTY = "topic"

Lookup: TypeAlias = Callable[[str], Concept | None]


class Described(Fields):
    synonyms: ClassVar = {"item": "id"}

    id: Id
    label: Text | None = None
    picture: Text | None = None
    link: Text | None = None
    description: Text | None = None

    def row(self, kind: str) -> dict[str, str | None]:
        return {name: getattr(self, name, None) for name in CONCEPT_COLUMNS} | {"kind": kind}


class NewTopic(Described):
    id: Id = ""
    """`property:label`, if left out."""
    property: Id | None = None
    """If left out: the stored one, else what precedes the id's colon."""
    broader: Ids = Field(default_factory=list)

    @model_validator(mode="after")
    def _has_id(self) -> Self:
        if not (self.id or (self.property and self.label)):
            raise FieldError("Give the topic an id, or a property and a label.", "id")
        self.id = self.id or f"{self.property}:{' '.join(str(self.label).split())}"
        return self


def _values(given: Any) -> Any:
    if isinstance(given, str):
        return [value for value in given.split("|") if value.strip()]
    return given if isinstance(given, list) else [] if given is None else [given]


_Topic: TypeAlias = Annotated[
    NewTopic,
    BeforeValidator(
        lambda given: given if isinstance(given, dict) else {"id": given},
        json_schema_input_type=NewTopic | str | int,
    ),
]
_Values: TypeAlias = Annotated[
    Rows[Id], BeforeValidator(_values, json_schema_input_type=list[str | int] | str | int | None)
]
_ByProperty: TypeAlias = Annotated[dict[Id, _Values], Field(max_length=MOST_FILTERS)]


class NewItem(Described):
    kind: Literal["item"] = "item"
    topics: Annotated[
        Annotated[Rows[_Topic], AS_LIST] | Annotated[_ByProperty, OTHERWISE], BY_SHAPE
    ] = Field(default_factory=list)
    """Values by property, read as a table's columns are; or a list of topics or their ids."""

    def links(self) -> list[tuple[str | None, str]]:
        """The property, if it was given, and the id of each topic."""
        if isinstance(self.topics, list):
            return [(topic.property, topic.id) for topic in self.topics]
        return [(name, f"{name}:{each}") for name, values in self.topics.items() for each in values]


def catalog_of(items: Sequence[NewItem], stored: Lookup) -> Catalog:
    """A `FieldError` begins with the item's index, where there is one to blame."""
    _require_sound(items)
    concepts, links = [item.row("item") for item in items], []
    by_property: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
    for item in items:
        if isinstance(item.topics, dict):
            for name, values in item.topics.items():
                by_property[name] += [(item.id, value) for value in values]
            continue
        for topic in item.topics:
            concepts.append(topic.row("topic"))
            links.append((item.id, topic.property or _property_of(topic.id, stored), topic.id))
            links += [(topic.id, BROADER, wider) for wider in topic.broader]
    if len(by_property) > MOST_FILTERS:
        raise FieldError(f"A batch has at most {MOST_FILTERS} properties. List topics by id.")
    parts = Parts()
    parts.describe(pl.DataFrame(concepts, dict.fromkeys(CONCEPT_COLUMNS, pl.String)))
    parts.join(_frame(links, *LINK_COLUMNS))
    fields = [
        columns.Field(name, _frame(rows, "item", "value"), name)
        for name, rows in by_property.items()
    ]
    with without_warnings():
        columns.TopicMaker("", len(items), Wishes({}, set(by_property), set()), parts).add(fields)
        catalog = merge(parts)
    if catalog.notes:
        raise FieldError(f"Nothing was stored. An import would have noted: {catalog.notes[0]}")
    return catalog


def _frame(rows: Sequence[tuple[str, ...]], *names: str) -> pl.DataFrame:
    return pl.DataFrame(rows, dict.fromkeys(names, pl.String), orient="row")


def _property_of(topic: str, stored: Lookup) -> str:
    if (known := stored(topic)) is not None and known.property:
        return known.property
    name, _, value = topic.partition(":")
    is_named = name not in ("", "urn", BROADER) and value and not value.startswith("//")
    return name if is_named else _NO_PROPERTY


def clashing_place(items: Sequence[NewItem], stored: Lookup) -> tuple[str | int, ...]:
    """Where an id is given as one kind but stored as the other."""
    for index, item in enumerate(items):
        if (known := stored(item.id)) and known.kind == "topic":
            return index, "id"
        if any((known := stored(topic)) and known.kind == "item" for _, topic in item.links()):
            return index, "topics"
    return ()


def _require_sound(items: Sequence[NewItem]) -> None:
    first = {item.id: index for index, item in reversed(list(enumerate(items)))}
    for index, item in enumerate(items):
        if first[item.id] != index:
            raise FieldError(f"The item {item.id!r} is given twice. Keep one.", index, "id")
        for name, topic in item.links():
            if name == BROADER:
                message = f"{BROADER} joins two topics. Give it as a field of a topic."
            elif len(topic) > MOST_ID_LENGTH:
                message = f"A topic's id, property:value, has at most {MOST_ID_LENGTH} characters."
            elif topic in first:
                message = f"{topic!r} is given as an item too. Use another id for one of them."
            else:
                continue
            raise FieldError(message, index, "topics")
