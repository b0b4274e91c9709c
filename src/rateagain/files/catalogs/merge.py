"""One catalogue from the statements of every source, whatever their order."""

import polars as pl

from rateagain.data.catalog import BROADER, CONCEPT_COLUMNS, LINK_COLUMNS, Catalog
from rateagain.data.vocabulary import Vocabulary
from rateagain.files.catalogs.cycles import closing_links
from rateagain.files.catalogs.parts import STATED, Parts
from rateagain.files.catalogs.text import tidy
from rateagain.files.doubts import note_lookalikes
from rateagain.files.origin import Origin
from rateagain.files.table import quoted
from rateagain.words import counted

_IS_BROADER = pl.col("property") == BROADER


def merge(parts: Parts) -> Catalog:
    said = pl.concat(parts.concepts)
    links = pl.concat(parts.links).unique().sort(LINK_COLUMNS)
    concepts = _kinds(said, links)
    links = _without_cycles(_well_formed(links, concepts, parts), parts)
    for column in ("label", "picture", "link", "description"):
        concepts = concepts.join(_best(said, column), on="id", how="left")
    _note_other_labels(said, parts)
    is_topic = pl.col("kind") == "topic"
    value = tidy(pl.col("id").str.strip_prefix(pl.col("property") + ":"))
    concepts = concepts.join(_properties(said, links), on="id", how="left").with_columns(
        label=pl.coalesce("label", pl.when(is_topic).then(value), "id"),
        property=pl.when(is_topic).then(pl.col("property").fill_null("topic")),
    )
    concepts = concepts.select(CONCEPT_COLUMNS).sort("id")
    topics = Vocabulary(concepts.filter(is_topic)["id"])
    note_lookalikes(Origin(name="The catalogue", lines=range(0)), "topic", topics)
    return Catalog(concepts, links, tuple(parts.notes), tuple(parts.choices))


def _best(said: pl.DataFrame, column: str) -> pl.DataFrame:
    known = said.select("id", "rank", column).drop_nulls()
    rivals = known["id"].is_duplicated()
    winners = known.filter(rivals).sort("rank", column).unique("id", keep="first")
    return pl.concat([known.filter(~rivals), winners]).drop("rank")


def _kinds(said: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """A stated kind, else the one that the links imply. An id with only a label is an item."""
    owners = links.filter(~_IS_BROADER)["item"]
    topics = pl.concat([links["topic"], links.filter(_IS_BROADER)["item"]])
    implied = [(owners, "item"), (topics, "topic"), (said["id"], "item")]
    frames = [ids.unique().to_frame("id").with_columns(kind=pl.lit(kind)) for ids, kind in implied]
    return pl.concat([_best(said, "kind"), *frames]).unique("id", keep="first")


def _well_formed(links: pl.DataFrame, concepts: pl.DataFrame, parts: Parts) -> pl.DataFrame:
    topics = concepts.filter(pl.col("kind") == "topic")["id"].implode()
    fits = pl.col("topic").is_in(topics) & (pl.col("item").is_in(topics) == _IS_BROADER)
    mask = links.select(fits).to_series()
    if not mask.all():
        wrong = links.filter(~mask)
        parts.warn(
            f"Skipped {counted(len(wrong), 'link')} joining neither an item to a topic nor, as "
            f"{BROADER}, two topics, such as {', '.join(map(quoted, wrong.row(0)))}."
        )
    return links.filter(mask)


def _without_cycles(links: pl.DataFrame, parts: Parts) -> pl.DataFrame:
    closing = closing_links(links.filter(_IS_BROADER).select("item", "topic").iter_rows())
    if not closing:
        return links
    narrow, wide = map(quoted, closing[0])
    parts.warn(
        f"Broader topics form a cycle. Skipped {counted(len(closing), 'link')} to break it, "
        f"such as the one from {narrow} to {wide}."
    )
    skipped = pl.DataFrame(closing, schema=["item", "topic"], orient="row")
    return links.join(skipped, on=["item", "topic"], how="anti", maintain_order="left")


def _note_other_labels(said: pl.DataFrame, parts: Parts) -> None:
    labels = said.filter(pl.col("rank") == STATED).select("id", "label").drop_nulls().unique()
    ids = labels.filter(pl.col("id").is_duplicated())["id"].unique()
    if len(ids):
        parts.warn(
            f"Found different labels for {counted(len(ids), 'id')}, such as {quoted(ids.min())}. "
            "Merged each id's rows, and kept the label that sorts first."
        )


def _properties(said: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """Each topic's commonest property, else its stated one, else that of a relative."""
    used = links.filter(~_IS_BROADER).group_by(id="topic", property="property").len()
    used = used.sort("len", "property", descending=[True, False]).drop("len")
    known = pl.concat([used, _best(said, "property")]).unique("id", keep="first")
    found = dict(known.iter_rows())
    relatives: dict[str, list[str]] = {}
    for narrow, wide in links.filter(_IS_BROADER).select("item", "topic").iter_rows():
        relatives.setdefault(narrow, []).append(wide)
        relatives.setdefault(wide, []).append(narrow)
    queue = sorted(relatives.keys() & found.keys())
    for topic in queue:
        for relative in relatives[topic]:
            if relative not in found:
                found[relative] = found[topic]
                queue.append(relative)
    return pl.DataFrame([list(found), list(found.values())], schema=known.schema, orient="col")
