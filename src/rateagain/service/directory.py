"""Looking things up in a catalogue: by id, by topic, by property and by words."""

from collections.abc import Iterable, Mapping
from threading import RLock
from typing import NamedTuple

import numpy as np
import polars as pl

from rateagain.data.arrays import Ints
from rateagain.data.catalog import Catalog
from rateagain.service.directory_index import Concept, Index, members
from rateagain.service.directory_search import Finder

__all__ = ["Concept", "Directory", "Page"]

_SAMPLE = 3000
"""Of a larger topic's works, this many say what it is related to."""
_BEYOND_CHANCE = 2.0
"""In standard deviations of the number of works that two unrelated topics share."""
_NONE = np.zeros(0, np.int32)


class Page(NamedTuple):
    concepts: list[Concept]
    total: int


class Directory:
    """Immutable and safe for threads. An unknown id has no topics, works or relatives.

    Lists put the more popular first. A topic's popularity includes its works' number and theirs.
    """

    def __init__(self, catalog: Catalog, popularity: Mapping[str, float] | None = None) -> None:
        self._catalog, self._popularity = catalog, popularity or {}
        self._building = RLock()
        self._built_index: Index | None = None
        self._built_finder: Finder | None = None

    def warm(self) -> None:
        """Build the indexes now, so that no visitor waits for them."""
        self._finder()

    def get(self, id: str) -> Concept | None:
        return next(iter(self.many([id])), None)

    def many(self, ids: Iterable[str]) -> list[Concept]:
        """In the order given, without unknown ids."""
        index = self._index()
        return [index.concept(index.rows[id]) for id in ids if id in index.rows]

    def is_untried(self, concept: Concept) -> bool:
        """Whether it is a work of which the model was fitted to no rating."""
        return concept.kind == "item" and not self._popularity.get(concept.id)

    def topics_of(self, item_id: str) -> list[tuple[str, Concept]]:
        """An item's own topics, each with the property that links it, by property."""
        index = self._index()
        row = index.rows.get(item_id)
        links = [] if row is None or index.is_topic[row] else index.links_of(row)
        return [(name, index.concept(index.rows[topic])) for name, topic in links]

    def broader(self, id: str) -> list[Concept]:
        return self._concepts(self._members(self._index().parents, id))

    def narrower(self, id: str, n: int | None = None) -> list[Concept]:
        return self._concepts(self._members(self._index().children, id)[:n])

    def related(self, id: str, n: int = 12) -> list[Concept]:
        """Topics that share more works with this one than chance would, the closest first.

        Those with the same broader topic follow: two periods are akin, yet share no work.
        """
        index = self._index()
        row = index.rows.get(id)
        if row is None or not index.is_topic[row]:
            return []
        is_open = (index.sizes > 0) & (index.sizes < len(index.items))
        is_open[[row, *members(index.ancestors, row), *members(index.descendants, row)]] = False
        siblings = np.unique(index.children[members(index.parents, row)].indices)
        rows = np.concatenate([self._companions(row), siblings])
        return self._concepts(np.array(list(dict.fromkeys(rows[is_open[rows]]))[: max(n, 0)]))

    def items(self, topic: str | None = None, offset: int = 0, limit: int = 24) -> Page:
        index = self._index()
        rows = index.items if topic is None else self._members(index.works, topic)
        return self._page(rows, offset, limit)

    def item_ids(self, with_picture: bool) -> pl.Series:
        """Those of the items that have a picture, or of those that have none."""
        return self._index().item_ids[with_picture]

    def topics(self, property: str | None = None, offset: int = 0, limit: int = 100) -> Page:
        """Those that have works or ratings."""
        return self._page(self._index().by_property.get(property, _NONE), offset, limit)

    def properties(self) -> list[tuple[str, int]]:
        """Each property and its number of topics, by name."""
        groups = self._index().by_property
        return sorted((name, len(rows)) for name, rows in groups.items() if name is not None)

    def search(self, text: str, kind: str | None = None, offset: int = 0, limit: int = 24) -> Page:
        """What has this id, or every word in its label or, for an item, in its topics' labels."""
        return self.among(self.matches(text), kind, offset, limit)

    def matches(self, text: str) -> Ints:
        """The first half of `search`, for several pages from one search."""
        return self._finder().find(text)

    def among(self, rows: Ints, kind: str | None, offset: int = 0, limit: int = 24) -> Page:
        if kind is not None:
            rows = rows[self._index().is_topic[rows] == (kind == "topic")]
        return self._page(rows, offset, limit)

    def _companions(self, row: int) -> Ints:
        index = self._index()
        works, total = members(index.works, row), len(index.items)
        works = works[:: 1 + len(works) // _SAMPLE]
        if len(works) in (0, total):
            return _NONE
        shared = np.bincount(index.topics[works].indices, minlength=len(index.sizes))
        others = np.flatnonzero((shared >= min(2, len(works))) & (index.sizes < total))
        share = index.sizes[others] / total
        variance = len(works) * share * (1 - share) * (total - len(works)) / (total - 1)
        surprise = (shared[others] - len(works) * share) / np.sqrt(variance)
        best = np.argsort(-surprise, kind="stable")
        return others[best[surprise[best] >= _BEYOND_CHANCE]]

    def _members(self, matrix: object, id: str) -> Ints:
        row = self._index().rows.get(id)
        return _NONE if row is None else members(matrix, row)

    def _page(self, rows: Ints, offset: int, limit: int) -> Page:
        return Page(self._concepts(rows[max(offset, 0) :][: max(limit, 0)]), len(rows))

    def _concepts(self, rows: Ints) -> list[Concept]:
        return list(map(self._index().concept, rows.tolist()))

    def _index(self) -> Index:
        if self._built_index is None:
            with self._building:
                self._built_index = self._built_index or Index(self._catalog, self._popularity)
        return self._built_index

    def _finder(self) -> Finder:
        if self._built_finder is None:
            with self._building:
                self._built_finder = self._built_finder or Finder(self._index())
        return self._built_finder
