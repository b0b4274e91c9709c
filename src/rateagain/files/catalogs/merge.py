"""One catalogue from the statements of every source, whatever their order."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from rateagain.data.catalog import BROADER, CONCEPT_COLUMNS, LINK_COLUMNS, Catalog
from rateagain.data.vocabulary import Vocabulary, frame_of, picked
from rateagain.files.catalogs.cycles import closing_links
from rateagain.files.catalogs.parts import STATED, Parts
from rateagain.files.catalogs.text import tidy
from rateagain.files.doubts import note_lookalikes
from rateagain.files.origin import Origin
from rateagain.files.table import quoted
from rateagain.words import counted

_IS_BROADER = pl.col("property") == BROADER
_IS_TOPIC = pl.col("kind") == "topic"


def merge(parts: Parts) -> Catalog:
    best = _best(pl.concat(parts.concepts))
    links = pl.concat(parts.links).unique().sort(LINK_COLUMNS)
    concepts = _with_kinds(best, links)
    links = _without_cycles(_well_formed(links, concepts, parts), parts)
    _note_other_labels(best, parts)
    concepts = concepts.drop("property").join(_properties(best, links), on="id", how="left")
    property = pl.when(_IS_TOPIC).then(pl.col("property").fill_null("topic"))
    value = tidy(pl.col("id").str.strip_prefix(pl.col("property") + ":"))
    label = pl.coalesce("label", pl.when(_IS_TOPIC).then(value), "id")
    concepts = concepts.with_columns(label=label, property=property)
    concepts = concepts.select(CONCEPT_COLUMNS).sort("id")
    topics = Vocabulary(concepts["id"].filter(concepts["kind"] == "topic"))
    note_lookalikes(Origin(name="The catalogue", lines=range(0)), "topic", topics)
    return Catalog(concepts, links, tuple(parts.notes), tuple(parts.choices))


def _best(said: pl.DataFrame) -> pl.DataFrame:
    """A row for each id. Of rival values, the stated one that sorts first."""
    if said["id"].n_unique() == len(said):
        return said
    names = [name for name in CONCEPT_COLUMNS if name != "id"]
    stated = {f"stated {name}": pl.when(pl.col("rank") == STATED).then(name) for name in names}
    least = (
        said.with_columns(**stated)
        .group_by("id")
        .agg(pl.all().min(), last_label=pl.col("stated label").max())
    )
    best = {name: pl.coalesce(f"stated {name}", name) for name in names}
    return least.select("id", **best, has_rival=pl.col("stated label") != pl.col("last_label"))


def _with_kinds(best: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """A stated kind, else the one that the links imply. An id with only a label is an item."""
    is_broader = links["property"] == BROADER
    ends = links["item"].filter(~is_broader), links["topic"], links["item"].filter(is_broader)
    owners, topics = ends[0].unique(), pl.concat(ends[1:]).unique()
    kinds = pl.Series(["item", "topic"])
    is_topic = np.repeat([0, 1], [len(owners), len(topics)])
    implied = frame_of({"id": pl.concat([owners, topics]), "implied": picked(kinds, is_topic)})
    concepts = best.join(implied.unique("id", keep="first"), on="id", how="full", coalesce=True)
    return concepts.with_columns(pl.coalesce("kind", "implied", pl.lit("item")))


def _well_formed(links: pl.DataFrame, concepts: pl.DataFrame, parts: Parts) -> pl.DataFrame:
    topics = pl.lit(concepts["id"].filter(concepts["kind"] == "topic")).implode()
    fits = pl.col("topic").is_in(topics) & (pl.col("item").is_in(topics) == _IS_BROADER)
    mask = links.select(fits).to_series()
    if mask.all():
        return links
    wrong = links.filter(~mask)
    parts.warn(
        f"Skipped {counted(len(wrong), 'link')} joining neither an item to a topic nor, as "
        f"{BROADER}, two topics, such as {', '.join(map(quoted, wrong.row(0)))}."
    )
    return links.filter(mask)


def _narrow_and_wide(links: pl.DataFrame) -> Iterator[tuple[str, str]]:
    is_broader = links["property"] == BROADER
    return zip(*(links[end].filter(is_broader).to_list() for end in ("item", "topic")), strict=True)


def _without_cycles(links: pl.DataFrame, parts: Parts) -> pl.DataFrame:
    closing = closing_links(_narrow_and_wide(links))
    if not closing:
        return links
    narrow, wide = map(quoted, closing[0])
    parts.warn(
        f"Broader topics form a cycle. Skipped {counted(len(closing), 'link')} to break it, "
        f"such as the one from {narrow} to {wide}."
    )
    skipped = pl.DataFrame(closing, schema=["item", "topic"], orient="row")
    return links.join(skipped, on=["item", "topic"], how="anti", maintain_order="left")


def _note_other_labels(best: pl.DataFrame, parts: Parts) -> None:
    if "has_rival" in best and len(ids := best["id"].filter(best["has_rival"])):
        parts.warn(
            f"Found different labels for {counted(len(ids), 'id')}, such as {quoted(ids.min())}. "
            "Merged each id's rows, and kept the label that sorts first."
        )


def _properties(best: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """Each topic's commonest property, else its stated one, else that of a relative."""
    used = links.filter(~_IS_BROADER).group_by(id="topic", property="property").len()
    used = used.sort("len", "property", descending=[True, False]).drop("len")
    if best["property"].count():
        used = pl.concat([used, best.select("id", "property").drop_nulls()])
    known = used.unique("id", keep="first")
    relatives: dict[str, list[str]] = {}
    for narrow, wide in _narrow_and_wide(links):
        relatives.setdefault(narrow, []).append(wide)
        relatives.setdefault(wide, []).append(narrow)
    if not relatives:
        return known
    found = dict(known.iter_rows())
    queue = sorted(relatives.keys() & found.keys())
    for topic in queue:
        for relative in relatives[topic]:
            if relative not in found:
                found[relative] = found[topic]
                queue.append(relative)
    return pl.DataFrame([list(found), list(found.values())], schema=known.schema, orient="col")
