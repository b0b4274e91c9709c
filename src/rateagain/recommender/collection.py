"""Everything that can be rated or recommended: the ratings' ids and the catalogue's, as one."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from typing import Literal, Self, TypeAlias, get_args

import numpy as np
import polars as pl

from rateagain.data.arrays import Ints, Mask
from rateagain.data.catalog import BROADER, Catalog
from rateagain.data.ratings import Ratings
from rateagain.data.vocabulary import Vocabulary, as_rows, picked
from rateagain.errors import InputError, not_one_of
from rateagain.models.concepts import Concepts
from rateagain.models.sparse import Sparse
from rateagain.progress import log
from rateagain.recommender.inputs import Ids, examples, find, note_unknown

Kind: TypeAlias = Literal["item", "topic"]
_KINDS = pl.Series(get_args(Kind))


@dataclass(frozen=True, eq=False)
class Collection:
    """Masks have a last place for all unknown ids, as models do."""

    ratings: Ratings
    """Its `items` hold the catalogue's ids too."""
    catalog: Catalog | None
    withdrawn: frozenset[str] = frozenset()
    """Never to be recommended or asked about."""

    @classmethod
    def of(cls, ratings: Ratings, catalog: Catalog | None) -> Self:
        if catalog is None:
            return cls(ratings, None)
        ids, numbers = Vocabulary.encode(pl.concat([ratings.items.ids, catalog.concepts["id"]]))
        rated, listed = np.split(numbers, [len(ratings.items)])
        is_topic = np.zeros(len(ids), np.bool_)
        is_topic[listed] = (catalog.concepts["kind"] == "topic").to_numpy()
        is_topic[rated] |= ratings.is_topic
        if (is_missing := ~np.isin(rated, listed)).any():
            log.warning(
                f"The catalogue lacks {int(is_missing.sum()):,} of the {len(rated):,} rated ids "
                f"({examples(ratings.items.ids.filter(is_missing))}). "
                "They are kept, and known by their ratings alone."
            )
        return cls(
            replace(ratings, items=ids, item=rated[ratings.item], is_topic=is_topic), catalog
        )

    @property
    def ids(self) -> Vocabulary:
        return self.ratings.items

    @cached_property
    def is_topic(self) -> Mask:
        return np.append(self.ratings.is_topic, False)

    @cached_property
    def labels(self) -> pl.Series:
        return self._column("label").zip_with(self._column("label").is_not_null(), self.ids.ids)

    def named(self, numbers: Ints) -> dict[str, pl.Series]:
        if self.catalog is None:
            return dict.fromkeys(("item", "label"), self.ids.take(numbers))
        rows = as_rows(numbers)
        return {"item": self.ids.ids[rows], "label": self.labels[rows]}

    def kinds(self, numbers: Ints) -> pl.Series:
        return picked(_KINDS, self.is_topic[numbers])

    @cached_property
    def concepts(self) -> Concepts:
        if self.catalog is None:
            return Concepts.unlinked(self.is_topic)
        property_number = self._column("property").fill_null("").rank("dense").to_numpy()
        group = np.append(property_number, 0).astype(np.int32) * self.is_topic
        return Concepts.of(self.is_topic, group, *self._links)

    def open_to(
        self,
        kind: Kind,
        include: Ids | None = None,
        exclude: Ids | None = None,
        topic: Ids | None = None,
        property: str | Iterable[str] | None = None,
    ) -> Mask:
        """What passes every filter."""
        if kind not in get_args(Kind):
            raise not_one_of("kind", kind, get_args(Kind))
        if kind == "topic" and not self.is_topic.any():
            raise InputError("This model has no topics. Fit it with a catalogue.")
        is_open = self.listed(include, exclude) & (self.is_topic == (kind == "topic"))
        if topic is not None:
            topics = self._topics_named(topic)
            groups = self._column("property").gather(topics).fill_null("").to_numpy()
            for group in set(groups):
                is_open &= self._under(topics[groups == group])
        if property is not None:
            is_open &= self._having([property] if isinstance(property, str) else list(property))
        return np.asarray(is_open)

    def listed(self, include: Ids | None, exclude: Ids | None) -> Mask:
        is_listed = self._is_offered.copy()
        for given, name, keeps in (include, "include", True), (exclude, "exclude", False):
            if given is not None:
                ids, numbers = find(self.ids, given)
                note_unknown(ids, numbers == len(self.ids), "item", f"ignored in {name}")
                is_listed &= self._mask(numbers) == keeps
        return is_listed

    @cached_property
    def _is_offered(self) -> Mask:
        return np.append(~self.ids.ids.is_in(list(self.withdrawn)).to_numpy(), False)

    def _topics_named(self, given: Ids) -> Ints:
        """By id or, failing that, by a label that only one topic has."""
        self._require_catalog("topic")
        texts, numbers = find(self.ids, given)
        for place in np.flatnonzero(~self.is_topic[numbers]):
            text = texts[int(place)]
            is_match = (self.labels.str.to_lowercase() == text.lower()) & pl.Series(
                self.ratings.is_topic
            )
            if is_match.sum() != 1:
                raise self._no_topic(text, self.ids.ids.filter(is_match))
            numbers[place] = is_match.arg_max()
        return numbers

    def _no_topic(self, text: str, namesakes: pl.Series) -> InputError:
        if len(namesakes):
            return InputError(
                f"Several topics are called {text!r}. Give an id: {examples(namesakes)}."
            )
        names = pl.concat([self.ids.ids, self.labels]).filter(np.tile(self.ratings.is_topic, 2))
        nearest = get_close_matches(text, names.head(50_000).to_list(), n=1)
        hint = f"Did you mean {nearest[0]!r}?" if nearest else "See `rateagain catalog`."
        return InputError(f"The catalogue has no topic {text!r}. {hint}")

    def _under(self, topics: Ints) -> Mask:
        """The narrower topics, at any depth, and the items of those and of `topics`."""
        is_under = np.zeros_like(self.is_topic)
        while len(topics):
            below = self._below.take(topics).members
            topics = np.unique(below[self.is_topic[below] & ~is_under[below]])
            is_under[below] = True
        return is_under

    def _having(self, properties: list[str]) -> Mask:
        """The topics of these properties, and the items that have one."""
        links = self._require_catalog("property").links
        own = self._column("property")
        known = pl.concat([links["property"], own.drop_nulls()]).unique().sort().to_list()
        known = [name for name in known if name != BROADER]
        wanted: list[str] = []
        for given in properties:
            alike = [name for name in known if name.lower() == str(given).lower()]
            if not alike:
                raise not_one_of("property", given, known)
            wanted += [given] if given in alike else alike
        is_wanted = links["property"].is_in(wanted).to_numpy()
        ends = (end[is_wanted] for end in self._links)
        return self._mask(np.concatenate([*ends, own.is_in(wanted).arg_true().to_numpy()]))

    def _require_catalog(self, what: str) -> Catalog:
        if self.catalog is None:
            raise InputError(f"A filter by {what} needs a catalogue. Fit the model with one.")
        return self.catalog

    def _mask(self, numbers: Ints) -> Mask:
        mask = np.zeros_like(self.is_topic)
        mask[numbers] = True
        return mask

    def _column(self, name: str) -> pl.Series:
        if self.catalog is None:
            return pl.repeat(None, len(self.ids), dtype=pl.String, eager=True)
        return self._described[name]

    @cached_property
    def _described(self) -> pl.DataFrame:
        """The catalogue's row for each id, or nulls."""
        concepts = self._require_catalog("label").concepts
        return self.ids.ids.to_frame("id").join(
            concepts, on="id", how="left", maintain_order="left"
        )

    @cached_property
    def _links(self) -> tuple[Ints, Ints]:
        links = self._require_catalog("topic").links
        return self.ids.numbers(links["item"]), self.ids.numbers(links["topic"])

    @cached_property
    def _below(self) -> Sparse:
        concept, topic = self._links
        return Sparse.of(topic, concept, concept, rows=len(self.is_topic))
