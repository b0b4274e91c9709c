"""What the catalogue becomes when more is put into it."""

import polars as pl

from rateagain.data.catalog import BROADER, CONCEPT_COLUMNS, Catalog
from rateagain.data.vocabulary import id_column
from rateagain.errors import ConflictError, InputError
from rateagain.files.catalogs.merge import merge
from rateagain.files.catalogs.parts import Parts
from rateagain.files.catalogs.text import tidy
from rateagain.files.table import quoted
from rateagain.progress import log
from rateagain.store.answers import MOST_ID_LENGTH, id_problem
from rateagain.words import counted

_FIELDS = ("label", "picture", "link", "description")
_IS_TOPIC = pl.col("kind") == "topic"


def require_storable(ids: pl.Series, what: str) -> None:
    suspects = ~ids.str.len_chars().is_between(1, MOST_ID_LENGTH) | ids.str.contains("\0")
    for text in ids.filter(suspects).head(1):
        raise InputError(f"The {what} {quoted(text)} {id_problem(text)}.")


def storable(catalog: Catalog) -> Catalog:
    """Without what a database cannot hold. A NUL in text becomes a space."""
    concepts = catalog.concepts.with_columns(
        pl.exclude("id").str.replace_all("\0", " "), id=id_column(catalog.concepts["id"])
    )
    links = catalog.links.with_columns(
        pl.col("property").str.replace_all("\0", " "),
        *(id_column(catalog.links[end]) for end in ("item", "topic")),
    )
    too_long = concepts.filter(_IS_TOPIC, pl.col("id").str.len_chars() > MOST_ID_LENGTH)["id"]
    if len(too_long):
        log.warning(
            f"Skipped {counted(len(too_long), 'topic')} with an id of over {MOST_ID_LENGTH} "
            f"characters, such as {quoted(too_long[0])}."
        )
    cleaned = without(Catalog(concepts, links), too_long)
    require_storable(cleaned.concepts["id"], "catalogue's id")
    return catalog if cleaned.equals(catalog) else _settled(cleaned.concepts, cleaned.links)


def without(catalog: Catalog, ids: pl.Series) -> Catalog:
    return Catalog(
        catalog.concepts.filter(~pl.col("id").is_in(ids.implode())),
        catalog.links.filter(~pl.any_horizontal(pl.col("item", "topic").is_in(ids.implode()))),
    )


def updated(stored: Catalog | None, given: Catalog, is_partial: bool = False) -> Catalog:
    """`stored` with the items of `given` replaced, and its topics merged in.

    A catalogue that `is_partial`, such as a file of tags, replaces only the fields and the
    properties that it has at all.
    """
    if stored is None:
        return given
    said, owners = _as_said(given.concepts), given.items["id"]
    both = said.join(stored.concepts, on="id", how="left", suffix="_stored")
    if is_partial:  # The reader takes an id that has only a label for an item.
        is_bare = ~pl.col("id").is_in(given.links["item"].implode())
        is_known_topic = is_bare & (pl.col("kind_stored") == "topic")
        both = both.with_columns(kind=pl.when(is_known_topic).then("kind_stored").otherwise("kind"))
    for text, kind in both.filter(pl.col("kind") != pl.col("kind_stored"))["id", "kind"].rows()[:1]:
        raise ConflictError(
            f"{quoted(text)} is given as {'an item' if kind == 'item' else 'a topic'}, but the "
            "stored catalogue has it as the other kind. Use another id, or withdraw it first."
        )
    items = both.filter(~_IS_TOPIC)
    for name in (*_FIELDS, "property"):
        keeps = _IS_TOPIC | (is_partial and not items[name].count())
        kept = pl.when(keeps).then(f"{name}_stored")
        both = both.with_columns(pl.coalesce(name, kept))
    is_replaced = pl.col("item").is_in(owners.implode()) & (pl.col("property") != BROADER)
    if is_partial:
        is_replaced &= pl.col("property").is_in(given.links["property"].unique().implode())
    others = stored.concepts.join(said, on="id", how="anti")
    return _settled(
        pl.concat([others, both.select(CONCEPT_COLUMNS)]),
        pl.concat([stored.links.filter(~is_replaced), given.links]),
    )


def _as_said(concepts: pl.DataFrame) -> pl.DataFrame:
    """Without the labels and properties that the reader makes up for a bare mention."""
    label, own = pl.col("label"), pl.col("property")
    from_id = tidy(pl.col("id").str.strip_prefix(own + ":"))
    return concepts.with_columns(
        pl.when((label != pl.col("id")) & label.ne_missing(from_id)).then(label),
        pl.when(own != "topic").then(own),
    )


def _settled(concepts: pl.DataFrame, links: pl.DataFrame) -> Catalog:
    parts = Parts()
    parts.describe(concepts)
    parts.join(links)
    return merge(parts)
