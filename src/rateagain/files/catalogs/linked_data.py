"""The items and topics of a graph."""

import polars as pl

from rateagain.data.catalog import BROADER, EMPTY_CATALOG
from rateagain.data.vocabulary import id_column
from rateagain.files.catalogs import names, ontologies
from rateagain.files.catalogs.graph import IS_RESOURCE, Graph, is_blank
from rateagain.files.catalogs.languages import in_one_language, without_dutch_twins
from rateagain.files.catalogs.ontologies import CLASS, ROLE_TERMS
from rateagain.files.catalogs.options import Options, Wishes
from rateagain.files.catalogs.parts import GUESSED, Parts
from rateagain.files.catalogs.text import without_markup
from rateagain.files.catalogs.topics import Field, TopicMaker
from rateagain.files.catalogs.triples import RDF
from rateagain.words import counted

_SUBJECT, _OBJECT = pl.col("subject"), pl.col("object")


def read_graph(statements: pl.DataFrame, source: str, options: Options, parts: Parts) -> None:
    graph = Graph(statements, source, options.language)
    wishes = options.among(list(graph.by_term))
    terms = {role: _terms(role, wishes) for role in ROLE_TERMS}
    shown = _shown(graph, terms)
    labels = shown.select("subject", "label").drop_nulls()
    items = _with_ids(graph, _items(graph, labels), labels, wishes, source, parts)
    described = items.join(shown, on="subject", how="left").with_columns(kind=pl.lit("item"))
    parts.describe(described)

    maker = TopicMaker(source, len(items), wishes, parts)
    uses = {term: role for role in ROLE_TERMS for term in terms[role] if role != "id"}
    uses |= {term: role for role, term in wishes.roles.items()}
    fields = []
    for term, rows in graph.by_term.items():
        rows = rows.join(items, on="subject", how="semi")
        if rows.is_empty() or (term == CLASS and not wishes.asks_for(term)):
            continue
        if term in uses and not wishes.asks_for(term):
            parts.choose(source, term, uses[term])
        elif term in ontologies.RELATIONS and not wishes.asks_for(term):
            maker.leave_out(term, "record keeping" if ":" in term else "points to other records")
        elif maker.admits(term):
            values = _by_their_iris(_values(rows, items, labels), graph, labels)
            if term in ontologies.MAKERS:
                values = without_dutch_twins(values, options.language)
            fields.append(Field(term, values, term))
    first = len(parts.links)
    maker.add(fields)
    _add_topics(graph, pl.concat([EMPTY_CATALOG.links, *parts.links[first:]]), items, shown, parts)


def _terms(role: str, wishes: Wishes) -> list[str]:
    usual = [term for term in ROLE_TERMS[role] if term not in wishes.ignore]
    return list(dict.fromkeys([wishes.roles[role], *usual] if role in wishes.roles else usual))


def _shown(graph: Graph, terms: dict[str, list[str]]) -> pl.DataFrame:
    """The label, picture, link and description of every subject that has one."""
    is_address = _OBJECT.str.contains(r"[/.]") & ~is_blank("object")
    # The picture may be a node of its own, which holds the address.
    files = graph.best(("contentUrl", "url", "thumbnailUrl"), is_address)
    files = files.select(object="subject", instead="object")
    shown = pl.DataFrame(schema={"subject": pl.String})
    for role in ("label", "picture", "link", "description"):
        keep = is_address if role in ("picture", "link") else ~IS_RESOURCE
        best = graph.best(terms[role], keep, files if role == "picture" else None)
        best = best.select("subject", _OBJECT.alias(role))
        shown = shown.join(best, on="subject", how="full", coalesce=True)
    return shown.with_columns(without_markup(shown["description"]))


def _items(graph: Graph, labels: pl.DataFrame) -> pl.Series:
    """Works by their class, and whatever else has a title and is nobody's value."""
    terms = graph.by_term.keys()

    def targets(of: set[str] | frozenset[str]) -> pl.Series:
        rows = graph.of(of).filter(IS_RESOURCE, _SUBJECT != _OBJECT)
        return rows["object"].unique()

    works = pl.concat([graph.instances(ontologies.WORKS), targets({"aggregatedCHO", "proxyFor"})])
    values = targets(terms - ontologies.RELATIONS - {CLASS}).implode()
    nested = targets(terms - ontologies.CONTAINS - {CLASS, "aggregatedCHO", "proxyFor"}).implode()
    hierarchy = graph.of(ontologies.WIDER | ontologies.NARROWER | {"inScheme"})["subject"]
    others = pl.concat([graph.instances(ontologies.TOPICS | ontologies.OTHERS), hierarchy])
    topical = [
        t for t in terms if t != CLASS and t not in ontologies.RELATIONS and names.is_topical(t)
    ]
    candidates = pl.concat(
        [graph.of(["title", "name", *topical])["subject"], graph.classes["subject"]]
    )
    untyped = (
        candidates.unique()
        .to_frame()
        .filter(
            ~_SUBJECT.is_in(others.implode()),
            ~_SUBJECT.is_in(values),
            _SUBJECT.is_in(pl.concat([labels["subject"], graph.of(topical)["subject"]]).implode()),
        )
    )
    found = pl.concat([works.alias("subject"), untyped["subject"]]).unique().to_frame()
    return found.filter(~(is_blank("subject") & _SUBJECT.is_in(nested)))["subject"]


def _with_ids(
    graph: Graph, items: pl.Series, labels: pl.DataFrame, wishes: Wishes, source: str, parts: Parts
) -> pl.DataFrame:
    """`subject` and `id`. A blank node goes by its identifier, its address or its label."""
    is_chosen = "id" in wishes.roles
    terms = [wishes.roles["id"]] if is_chosen else ROLE_TERMS["id"]
    keep = ~is_blank("object") & (pl.lit(is_chosen) | is_blank("subject"))
    own = pl.when(~is_blank("subject")).then("subject")
    named = (
        items.to_frame()
        .join(graph.best(terms, keep), on="subject", how="left")
        .join(labels, on="subject", how="left")
        .select("subject", id=pl.coalesce("object", own, "label").replace("", None))
    )
    if lost := named["id"].null_count():
        parts.warn(f"{source}: skipped {counted(lost, 'item')} with no id and no title.")
    return named.with_columns(id_column(named["id"])).drop_nulls()


def _values(rows: pl.DataFrame, items: pl.DataFrame, labels: pl.DataFrame) -> pl.DataFrame:
    rows = in_one_language(rows).filter(_OBJECT != RDF + "nil")
    rows = rows.join(items, left_on="object", right_on="subject", how="anti")
    rows = rows.join(labels, left_on="object", right_on="subject", how="left")
    # Exports often write an IRI as text.
    is_node = IS_RESOURCE | (pl.col("label").is_not_null() & _OBJECT.str.contains("://"))
    return rows.join(items, on="subject").select(
        item="id",
        value=pl.coalesce(
            pl.when(is_node).then("label"), pl.when(~is_blank("object")).then("object")
        ),
        topic=pl.when(is_node & ~is_blank("object")).then("object"),
    )


def _by_their_iris(values: pl.DataFrame, graph: Graph, labels: pl.DataFrame) -> pl.DataFrame:
    """A name is the topic that it stands beside, or else the only one of its kind so named."""
    if not 0 < values["topic"].count() < len(values):
        return values
    linked = values.drop_nulls("topic")
    used = graph.classes.filter(_SUBJECT.is_in(linked["topic"].implode()))
    kin = graph.instances(frozenset(used["kind"]) & ontologies.TOPICS)
    nodes = labels.filter(_SUBJECT.is_in(pl.concat([kin, linked["topic"]]).implode()))
    nodes = nodes.filter(~is_blank("subject"), pl.col("label").is_unique())
    names = values.join(linked, on=["item", "value"], how="anti").drop("topic")
    named = names.join(nodes.select(value="label", topic="subject"), on="value", how="left")
    return pl.concat([linked, named])


def _add_topics(
    graph: Graph, links: pl.DataFrame, items: pl.DataFrame, shown: pl.DataFrame, parts: Parts
) -> None:
    """Describe the topics that are nodes, also those that no item has yet."""
    declared = graph.instances(ontologies.TOPICS)
    topics = pl.concat([links["topic"].unique(), declared]).implode()
    wider = pl.concat(
        [
            graph.of(ontologies.WIDER),
            graph.of(ontologies.NARROWER).with_columns(subject=_OBJECT, object=_SUBJECT),
            graph.of(ontologies.WITHIN).filter(_SUBJECT.is_in(topics), _OBJECT.is_in(topics)),
        ]
    ).filter(IS_RESOURCE, ~is_blank("subject"), ~is_blank("object"))
    parts.join(wider.select(item="subject", property=pl.lit(BROADER), topic="object"))
    nodes = pl.concat([topics[0], wider["subject"], wider["object"]]).unique().to_frame("subject")
    nodes = nodes.filter(~is_blank("subject")).join(items, on="subject", how="anti")
    # An artist with no works is still a `creator`, like the other persons.
    used = links.select("property", subject="topic").unique().join(graph.classes, on="subject")
    usual = used.group_by("kind").agg(pl.col("property").mode().min())
    kin = graph.classes.filter(pl.col("kind").is_in(ontologies.TOPICS), pl.col("kind") != "Concept")
    kin = (
        kin.join(usual, on="kind", how="left")
        .group_by("subject")
        .agg(pl.coalesce("property", pl.col("kind").str.to_lowercase()).min())
    )
    nodes = nodes.join(shown, on="subject", how="left").join(kin, on="subject", how="left")
    nodes = nodes.rename({"subject": "id"}).with_columns(kind=pl.lit("topic"))
    parts.describe(nodes)
    last_word = (
        pl.col("id").str.extract(r"^https?://.*[/#](\pL[\pL_()'-]+)$").str.replace_all("_", " ")
    )
    parts.describe(nodes.select("id", label=last_word).drop_nulls(), GUESSED)
