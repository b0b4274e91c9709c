"""A collection's items, its topics, and the links between them."""

from dataclasses import dataclass

import polars as pl

from rateagain.display import cards

BROADER = "broader"
"""The property of a link from a topic to a wider one."""
LEFT_OUT = "left out"

CONCEPT_COLUMNS = ("id", "kind", "label", "property", "picture", "link", "description")
LINK_COLUMNS = ("item", "property", "topic")


@dataclass(frozen=True, order=True)
class Choice:
    """What the reader did with one column or property of a source."""

    source: str
    field: str
    use: str
    """id, label, picture, link, description, topics, or `LEFT_OUT`."""
    reason: str = ""


@dataclass(frozen=True, eq=False)
class Catalog:
    """Every column is text. Both frames are sorted, so the order of a source never matters."""

    concepts: pl.DataFrame
    """`CONCEPT_COLUMNS`, a row for each distinct id. `kind` is item or topic, and `label` is never
    null. `property` is a topic's commonest one, and null for an item."""
    links: pl.DataFrame
    """`LINK_COLUMNS`, distinct. Both ends are in `concepts`, and `topic` is a topic. `item` is an
    item, or with `BROADER` a topic; those links form no cycle."""
    notes: tuple[str, ...] = ()
    """What the reader skipped, merged or assumed."""
    choices: tuple[Choice, ...] = ()
    """Routine decisions, which `rateagain catalog` shows. A saved model need not keep them."""

    def __repr__(self) -> str:
        return f"<Catalog: {self.summary}>"

    def _repr_html_(self) -> str:
        properties = self.topics.group_by("property").agg(
            topics=pl.len(), such_as=pl.col("label").head(4).str.join(", ")
        )
        properties = properties.sort("topics", "property", descending=[True, False])
        return cards.card(
            "Catalog",
            self.summary,
            cards.first_rows("The first items", self.items.select("id", "label"), most=3),
            cards.first_rows("The largest properties", properties.rename({"such_as": "such as"})),
            cards.notes(self.notes),
        )

    def equals(self, other: "Catalog") -> bool:
        """Whether both hold the same concepts and links, however they were read."""
        return self.concepts.equals(other.concepts) and self.links.equals(other.links)

    @property
    def items(self) -> pl.DataFrame:
        return self.concepts.filter(pl.col("kind") == "item")

    @property
    def topics(self) -> pl.DataFrame:
        return self.concepts.filter(pl.col("kind") == "topic")

    @property
    def summary(self) -> str:
        return f"{len(self.items):,} items, {len(self.topics):,} topics, {len(self.links):,} links"


EMPTY_CATALOG = Catalog(
    pl.DataFrame(schema=dict.fromkeys(CONCEPT_COLUMNS, pl.String)),
    pl.DataFrame(schema=dict.fromkeys(LINK_COLUMNS, pl.String)),
)
