"""A catalogue as numbers and sparse matrices. Rows are in order of popularity."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from rateagain.data.arrays import Ints, Mask
from rateagain.data.catalog import BROADER, CONCEPT_COLUMNS, Catalog
from rateagain.data.vocabulary import Vocabulary

GENERATIONS = 32
"""Broader links are followed this far. Real thesauri are half as deep."""
_MOST_AT_HAND = 20_000
"""Rows that are kept as Python objects, since taking one out of a frame is slow."""


class Concept(NamedTuple):
    id: str
    kind: str
    label: str
    property: str | None
    picture: str | None
    link: str | None
    description: str | None
    items: int
    """A topic's number of works, with those of its narrower topics. 0 for an item."""


def members(matrix: Any, row: int) -> Ints:
    return np.asarray(matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]])


class Index:
    """Every matrix has a row and a column for each concept, and a row's members ascend."""

    def __init__(self, catalog: Catalog, popularity: Mapping[str, float]) -> None:
        concepts, links = catalog.concepts.select(CONCEPT_COLUMNS), catalog.links
        ids, size = Vocabulary(concepts["id"]), len(concepts)
        owner, topic = ids.numbers(links["item"]), ids.numbers(links["topic"])
        is_broader = (links["property"] == BROADER).to_numpy()
        parents = _matrix(owner[is_broader], topic[is_broader], size)
        ancestors = _ancestors(parents)
        owner, topic = owner[~is_broader], topic[~is_broader]
        topics = _matrix(owner, topic, size)
        topics = topics + topics @ ancestors

        liking = np.array([popularity.get(id, 0.0) for id in concepts["id"].to_list()], np.float64)
        ranked = (
            concepts.with_columns(items=pl.Series(np.bincount(topics.indices, minlength=size)))
            .with_row_index("row")
            .with_columns(liking=pl.Series(liking + topics.T @ liking))
            .sort(-(pl.col("liking") + pl.col("items")), pl.col("picture").is_null(), "label", "id")
        )
        order = ranked["row"].to_numpy()
        place = np.empty(size, np.int32)
        place[order] = np.arange(size)

        def ranked_transpose(matrix: Any) -> Any:
            turned = matrix[order]
            return _square((turned.data, place[turned.indices], turned.indptr), size).T.tocsr()

        table = ranked.drop("row", "liking").rechunk()
        self.labels = table["label"]
        self.concept = lru_cache(_MOST_AT_HAND)(lambda row: Concept(*table.row(row)))
        self.rows: dict[str, int] = dict(zip(ranked["id"].to_list(), range(size), strict=True))
        self.is_topic: Mask = (ranked["kind"] == "topic").to_numpy()
        self.items = np.flatnonzero(~self.is_topic)
        ids_of = ranked.filter(kind="item").select(
            "id", has_picture=pl.col("picture").is_not_null()
        )
        self.item_ids = {has: ids_of.filter(has_picture=has)["id"] for has in (True, False)}
        self.sizes: Ints = ranked["items"].to_numpy()
        self.works = ranked_transpose(topics)
        """A topic's items, with those of its narrower topics."""
        self.topics = self.works.T.tocsr()
        self.children = ranked_transpose(parents)
        self.parents = self.children.T.tocsr()
        self.descendants = ranked_transpose(ancestors)
        self.ancestors = self.descendants.T.tocsr()

        # Links are sorted by item, so an item's own are one run of them.
        own = links.select("property", "topic").rechunk()
        runs = links["item"].rle()
        lengths = runs.struct["len"].to_numpy()
        spans = np.zeros((size, 2), np.int64)
        spans[place[ids.numbers(runs.struct["value"])]] = np.column_stack(
            [np.cumsum(lengths) - lengths, lengths]
        )
        self.links_of = lru_cache(_MOST_AT_HAND)(lambda row: own.slice(*spans[row].tolist()).rows())
        """The property and the topic's id of each of a concept's own links."""

        # Vocabularies name many topics that nobody could find anything under.
        is_in_use = (pl.col("items") > 0) | (pl.col("liking") > 0)
        listed = ranked.drop("row").with_row_index("row").filter(is_in_use, kind="topic")
        groups = listed.group_by("property", maintain_order=True).agg("row")
        self.by_property: dict[str | None, Ints] = {
            name: rows.to_numpy()
            for name, rows in zip(groups["property"], groups["row"], strict=True)
        }
        self.by_property[None] = listed["row"].to_numpy()


def _matrix(rows: Ints, columns: Ints, size: int) -> Any:
    return _square((np.ones(len(rows), np.bool_), (rows, columns)), size)


def _square(cells: Any, size: int) -> Any:
    from scipy import sparse  # A server is ready for lists sooner without it.

    return sparse.csr_array(cells, (size, size))


def _ancestors(parents: Any) -> Any:
    reached = newest = parents
    for _ in range(GENERATIONS - 1):
        newest = newest @ parents
        if not newest.nnz:
            break
        reached = reached + newest
    return reached
