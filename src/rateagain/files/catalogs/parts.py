"""What the sources say, before it is merged."""

from dataclasses import dataclass, field

import polars as pl

from rateagain.data.catalog import CONCEPT_COLUMNS, EMPTY_CATALOG, LEFT_OUT, LINK_COLUMNS, Choice
from rateagain.errors import InputError
from rateagain.files.catalogs.text import tidy
from rateagain.progress import log

STATED, GUESSED = 0, 1
"""Ranks: a guessed kind or label yields to one that any source states."""

_NOTHING_SAID = pl.DataFrame(schema={**EMPTY_CATALOG.concepts.schema, "rank": pl.Int32})
_ABSENT = {name: pl.lit(None, pl.String).alias(name) for name in CONCEPT_COLUMNS}
_CLEANED = {
    **{name: pl.col(name) for name in ("id", "kind", "property")},
    **{name: tidy(pl.col(name)) for name in ("picture", "link", "description")},
    # An id that stands in for a label must not compete with a real one.
    "label": tidy(pl.col("label")).pipe(lambda label: pl.when(label != pl.col("id")).then(label)),
}


class NotACatalogError(InputError):
    """A sound file of some other kind. In a folder, it is skipped."""


@dataclass
class Parts:
    """Gathers the statements of every source."""

    concepts: list[pl.DataFrame] = field(default_factory=lambda: [_NOTHING_SAID])
    links: list[pl.DataFrame] = field(default_factory=lambda: [EMPTY_CATALOG.links])
    notes: list[str] = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)

    def describe(self, concepts: pl.DataFrame, rank: int = STATED) -> None:
        """Add rows with an `id` and any others of `CONCEPT_COLUMNS`."""
        columns = (
            _CLEANED[name] if name in concepts else _ABSENT[name] for name in CONCEPT_COLUMNS
        )
        self.concepts.append(concepts.select(*columns, rank=pl.lit(rank, pl.Int32)))

    def join(self, links: pl.DataFrame) -> None:
        self.links.append(pl.DataFrame([links[name] for name in LINK_COLUMNS]))

    def add_values(self, name: str, values: pl.DataFrame) -> None:
        """Link each `item` to its `topic`, or else to the one that its `value` names."""
        topic = f"{name}:" + pl.col("value")
        if "topic" in values.columns:
            topic = pl.coalesce("topic", topic)
        self.join(values.with_columns(property=pl.lit(name), topic=topic))

    def choose(self, source: str, name: str, use: str, reason: str = "") -> None:
        self.choices.append(Choice(source, name, use, reason))

    def leave_out(self, source: str, name: str, reason: str) -> None:
        self.choose(source, name, LEFT_OUT, reason)

    def warn(self, message: str) -> None:
        self.notes.append(message)
        log.warning("%s", message)
