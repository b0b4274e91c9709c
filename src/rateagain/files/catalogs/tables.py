"""Telling the kinds of table apart; and tables of links, of labels, and of both."""

import polars as pl

from rateagain.data.catalog import BROADER, CONCEPT_COLUMNS, Catalog
from rateagain.files.catalogs import names
from rateagain.files.catalogs.cells import with_ids
from rateagain.files.catalogs.headers import named_columns
from rateagain.files.catalogs.item_tables import read_items
from rateagain.files.catalogs.options import Options
from rateagain.files.catalogs.parts import NotACatalogError, Parts
from rateagain.files.column_names import plain_name, role_of
from rateagain.files.numbers import as_numbers
from rateagain.files.table import Table

_LINK = "link"
"""The `kind` of a row that holds a link, in a table of the whole catalogue."""
_TRIPLES = (("subject", "predicate", "object"), ("head", "relation", "tail"))


def as_table(catalog: Catalog) -> pl.DataFrame:
    """The whole catalogue as one table, which reads back equal."""
    links = catalog.links.rename({"item": "id"}).with_columns(kind=pl.lit(_LINK))
    return pl.concat([catalog.concepts, links], how="diagonal")


def read_any_table(table: Table, options: Options, parts: Parts) -> None:
    table, cells = named_columns(table, options)
    if not options.roles and _holds_ratings(cells):
        raise NotACatalogError(
            f"{table.name}: this holds ratings. A catalogue has a row for each item or link. "
            "To take the items' names from it, use `rateagain catalog` with --label and -o."
        )
    known = _known_columns(cells.columns)
    if _is_label_table(cells, known) and not options.roles:
        _read_labels(table, cells, known, options, parts)
        _note_uses(table.name, cells.columns, known, parts)
    elif {"id", "topic"} <= known.keys() and ("property" in known or cells.width == 2):
        known = {role: known[role] for role in ("id", "property", "topic") if role in known}
        _read_links(table, _renamed(table, cells, known), options, parts)
        _note_uses(table.name, cells.columns, known, parts)
    else:
        read_items(table, cells, options, parts)
    parts.notes += map(str, table.notes)


def _holds_ratings(cells: pl.DataFrame) -> bool:
    """A work has subjects and may have a rating. An experiment's subjects rate the same items."""
    roles = {name: role_of(name) for name in cells.columns}
    if not set(roles.values()) >= {"user", "item", "rating"}:
        return False
    people = [cells[name] for name, role in roles.items() if role == "user"]
    are_numbered = any(as_numbers(each).count() * 2 > len(each) for each in people)
    if are_numbered or not all(names.is_topical(each.name) for each in people):
        return True
    items = [cells[name] for name, role in roles.items() if role == "item"]
    return all(each.n_unique() * 2 <= len(each) for each in items)


def _known_columns(columns: list[str]) -> dict[str, str]:
    plain = {plain_name(name): name for name in columns}
    for triple in _TRIPLES:
        if plain.keys() == set(triple):
            return dict(
                zip(("id", "property", "topic"), map(plain.__getitem__, triple), strict=True)
            )
    aliases = {"topic": "topicid", "property": "relation", "kind": "kind"}
    known = {role: plain[alias] for role, alias in aliases.items() if alias in plain}
    for role in ("id", "label"):
        if found := [name for name in names.ranked(columns, role) if names.is_plainly(name, role)]:
            known[role] = found[0]
    exact = (*CONCEPT_COLUMNS, "topic", BROADER)
    return known | {role: plain[role] for role in exact if role in plain}


def _renamed(table: Table, cells: pl.DataFrame, known: dict[str, str]) -> pl.DataFrame:
    cells = with_ids(table, cells, known["id"])
    return pl.DataFrame({role: cells[name] for role, name in known.items()})


def _is_label_table(cells: pl.DataFrame, known: dict[str, str]) -> bool:
    if not {"id", "kind"} <= known.keys():
        return False
    # In a table of items, a column `kind` may say "painting".
    return cells[known["kind"]].str.contains("(?i)^(?:item|topic)s?$").any()


def _read_labels(
    table: Table, cells: pl.DataFrame, known: dict[str, str], options: Options, parts: Parts
) -> None:
    kind = pl.col("kind").str.to_lowercase().str.strip_suffix("s")
    rows = _renamed(table, cells, known).with_columns(kind)
    is_link = rows["kind"].eq_missing(_LINK) & ("topic" in known)
    table.refuse(
        ~(rows["kind"].is_in(["item", "topic"]).fill_null(True) | is_link),
        cells.get_column_index(known["kind"]),
        "{cell} is not a kind. Write item or topic.",
    )
    table.note_rows(rows["id"].is_null(), "skipped {rows} with no id")
    concepts = rows.filter(~is_link).drop_nulls("id")
    parts.describe(concepts)
    if BROADER in known:
        wider = concepts.select(item="id", property=pl.lit(BROADER), topic=BROADER)
        parts.join(wider.drop_nulls())
    if is_link.any():
        _read_links(table.keep(is_link), rows.filter(is_link), options, parts)


def _note_uses(source: str, columns: list[str], known: dict[str, str], parts: Parts) -> None:
    uses = {name: role for role, name in known.items()}
    for name in columns:
        if name in uses:
            parts.choose(source, name, uses[name])
        else:
            parts.leave_out(source, name, "no part of a table of links or labels")


def _read_links(table: Table, rows: pl.DataFrame, options: Options, parts: Parts) -> None:
    said = pl.col("property") if "property" in rows.columns else pl.lit("topic")
    said = said.str.replace(f"(?i)^(?:skos:)?{BROADER}$", BROADER)
    links = rows.select(item="id", property=said, topic="topic")
    is_partial = links.select(pl.any_horizontal(pl.all().is_null())).to_series()
    table.note_rows(is_partial, "skipped {rows} that lacked an item, a property or a topic")
    links = links.filter(~is_partial)
    properties = links["property"].unique().sort().to_list()
    wishes = options.among(properties)
    kept = []
    for name in properties:
        reason = wishes.refusal(name)
        if reason and (name != BROADER or name in wishes.ignore):
            parts.leave_out(table.name, name, reason)
        else:
            kept.append(name)
    parts.join(links.filter(pl.col("property").is_in(kept)))
