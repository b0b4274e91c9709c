"""A catalogue as numbers and sparse matrices. Rows are in order of popularity."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from rateagain.data.arrays import Ints, Mask
from rateagain.data.catalog import BROADER, CONCEPT_COLUMNS, Catalog
from rateagain.data.vocabulary import Vocabulary

GENERATIONS = 32
"""Broader links are followed this far. Real thesauri are half as deep."""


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
            return sparse.csr_array((turned.data, place[turned.indices], turned.indptr),
                                    (size, size)).T.tocsr()  # fmt: skip

        self.concepts = ranked.drop("row", "liking").rechunk()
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
        self._links = links.select("property", "topic").rechunk()
        runs = links["item"].rle()
        lengths = runs.struct["len"].to_numpy()
        self._runs = np.zeros((size, 2), np.int64)
        self._runs[place[ids.numbers(runs.struct["value"])]] = np.column_stack(
            [np.cumsum(lengths) - lengths, lengths]
        )

        # Vocabularies name many topics that nobody could find anything under.
        is_in_use = (pl.col("items") > 0) | (pl.col("liking") > 0)
        listed = ranked.drop("row").with_row_index("row").filter(is_in_use, kind="topic")
        groups = listed.group_by("property", maintain_order=True).agg("row")
        self.by_property: dict[str | None, Ints] = {
            name: rows.to_numpy()
            for name, rows in zip(groups["property"], groups["row"], strict=True)
        }
        self.by_property[None] = listed["row"].to_numpy()

    def links_of(self, row: int) -> list[tuple[str, str]]:
        """The property and the topic's id of each of a concept's own links."""
        return self._links.slice(*self._runs[row].tolist()).rows()


def _matrix(rows: Ints, columns: Ints, size: int) -> Any:
    return sparse.csr_array((np.ones(len(rows), np.bool_), (rows, columns)), (size, size))


def _ancestors(parents: Any) -> Any:
    reached = newest = parents
    for _ in range(GENERATIONS - 1):
        newest = newest @ parents
        if not newest.nnz:
            break
        reached = reached + newest
    return reached
