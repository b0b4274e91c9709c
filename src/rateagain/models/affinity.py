"""How likely a person is to come across each item, from who rated what.

This is a low-rank plus sparse stand-in for EASE (Steck 2019), whose own matrix is items by items.
A catalogue adds a third term: a walk from liked concepts, through their topics, to others.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np

from rateagain.data.arrays import Floats, Ints, Mask, sums_by
from rateagain.kernels.lanes import (
    padded,
)
from rateagain.kernels.memory import Scratch, aligned
from rateagain.models.affinity_kernels import (
    CLOSED,
    LINK_WEIGHT,
    add_links,
    draw_linked,
    fill_affinity,
    subtract_linked,
)
from rateagain.models.histories import Histories
from rateagain.models.panels import Panels
from rateagain.models.products import TILE
from rateagain.models.spectrum import damping
from rateagain.models.themes import Themes
from rateagain.models.topic_affinity import (
    arrivals_of,
    expected_counts,
    interest_of,
    with_new_items,
)
from rateagain.models.training import Corpus

_MOST_RANK = 96
_TRUST_POWER = 1.25
_LINKS = 16
_CHANCE_TIES = 2.0
"""Standard errors that a tie must exceed."""

_FLOOR = 0.01
"""No item falls below this share of its affinity for someone with no history."""
_CODE, _CODES, _SHARES = Scratch(), Scratch(), Scratch()


@dataclass(frozen=True, eq=False)
class Affinity:
    encoder: Annotated[Floats, "float32: items rank"]
    """A person's code is the sum of the rows of the items that they rated."""
    decoder: Annotated[Floats, "float32: items rank"]
    popularity: Annotated[Floats, "float32: items"]
    """Each item's share of all ratings."""
    links: Annotated[Ints, "int32: items links < items"]
    link_weights: Annotated[Floats, "float32: items links"]
    floor: Annotated[Floats, "float32: items"]
    themes: Themes
    arrivals: Annotated[Floats, "float32: themes"]
    """For each entry of `themes`, how much of the walk through that topic comes to that concept."""
    low: float
    middle: float
    """A rating starts a walk by as much as it lies above this."""

    @classmethod
    def of(cls, training: Corpus) -> Self:
        spectrum, counts = training.spectrum, training.item_counts
        rank = min(_MOST_RANK, padded(int(np.flatnonzero(spectrum.trust > 0).max(initial=0)) + 1))
        vectors, trust = spectrum.item_vectors[:, :rank], spectrum.trust[:rank] ** _TRUST_POWER
        weight = damping(counts)[:, None]
        # An item's own rating is part of its code, and is missing for those who have not rated it.
        own_share = np.minimum((vectors**2 * trust).sum(axis=1, keepdims=True), 0.5)
        chance = _CHANCE_TIES / np.sqrt(np.count_nonzero(training.census.counts) or 1)
        links = training.companions.item[:, :_LINKS].copy()
        ties = np.maximum(training.companions.tie[:, :_LINKS] - chance, 0)
        # A few ratings in a large collection say little about what people come across.
        say = counts.sum() / expected_counts(training).sum() * interest_of(training.concepts)
        decoder = vectors * trust / (weight * (1 - own_share)) * say[:, None]
        link_weights = (LINK_WEIGHT * ties * say[links]).astype(np.float32)
        return cls._with_catalog(training, aligned(vectors * weight), decoder, links, link_weights)

    def relinked(self, training: Corpus) -> Self:
        """For the same ratings and another catalogue."""
        learnt = self.encoder, self.decoder.copy(), self.links, self.link_weights
        return self._with_catalog(training, *learnt)

    @classmethod
    def _with_catalog(
        cls, training: Corpus, encoder: Floats, decoder: Floats, links: Ints, link_weights: Floats
    ) -> Self:
        expected = expected_counts(training)
        popularity, interest = expected / expected.sum(), interest_of(training.concepts)
        return cls(
            encoder=encoder,
            decoder=aligned(with_new_items(decoder, training, expected)),
            popularity=popularity.astype(np.float32),
            links=links,
            link_weights=link_weights,
            floor=(_FLOOR * popularity * interest).astype(np.float32),
            themes=training.themes,
            arrivals=arrivals_of(training, popularity, interest),
            low=training.scale.low,
            middle=training.scale.middle,
        )

    def ceiling(self, is_open: Mask) -> Floats:
        """What `of_people` takes to close the items where `is_open` is false."""
        ceiling = np.full(padded(len(self.encoder)), CLOSED, np.float32)
        ceiling[: len(is_open)][is_open] = np.inf
        return ceiling

    def of_people(self, histories: Histories, people: Ints, ceiling: Floats) -> Floats:
        """A row for each of `people`, padded with `CLOSED`. Rated items are closed too."""
        affinity, rank = np.empty((len(people), len(ceiling)), np.float32), self.encoder.shape[1]
        asked = people, histories.starts, histories.item, histories.value, ceiling
        scratch = _CODE(rank), _CODES(rank, TILE), _SHARES(len(ceiling))
        fill_affinity(*asked, affinity, *scratch, *self._for_kernel)
        return affinity

    def terms(self, rated: Ints, value: Floats, items: Ints) -> tuple[Floats, Floats]:
        """`of_people` taken apart: what everyone starts from, and what each rating adds."""
        decoder = self._net_decoder.rows(items).T
        terms, links = self.encoder.take(rated, axis=0) @ decoder, (self.links, self.link_weights)
        low, middle = np.float32(self.low), np.float32(self.middle)
        typicals = add_links(rated, value, items, low, middle, *links, terms)
        if len(self.themes.topics):
            walked = self.themes.ties(rated, items, power=2, values=self.arrivals).sum(axis=2)
            terms += np.maximum(value - self.middle, 0)[:, None] * walked
        return self._typical @ decoder + typicals * self._typical_links[items], terms

    def likeness(self, item: int) -> Floats:
        """How far the same people rate `item` and each other item, up to 1."""
        cosines = self._directions.products_with(item)
        draw_linked(cosines, self.links[item], self.link_weights[item])
        return cosines

    def resemblance_among(self, items: Ints) -> Callable[[int], Floats]:
        """From a place in `items` to its cosine with each: by topics, or else by raters."""
        if len(self.themes.topics):
            rows = self.themes.vectors.take(items)
            return lambda place: self.themes.cosines(items[place], rows)
        directions = self._directions.rows(items)
        return lambda place: np.einsum("ij,j->i", directions, directions[place])

    @cached_property
    def _directions(self) -> Panels:
        vectors = np.sign(self.encoder) * np.sqrt(self.encoder * self.decoder)
        squares = (vectors**2).sum(axis=1, keepdims=True)
        typical = np.median(squares[squares > 0]) if squares.any() else 1
        return Panels.of(vectors / np.sqrt(squares + typical))

    @cached_property
    def _typical(self) -> Floats:
        """The code of one typical rating, which everyone starts from."""
        return np.asarray(np.einsum("i,ij->j", self.popularity, self.encoder))

    @cached_property
    def _typical_links(self) -> Floats:
        """What that rating's links add, padded."""
        pulls = self.popularity[:, None] * self.link_weights
        return aligned(sums_by(self.links.ravel(), pulls.ravel(), padded(len(pulls))))

    @cached_property
    def _net_decoder(self) -> Panels:
        """What the links add on average is taken off, so they carry only the unexpected.

        Not having rated a companion that broad taste predicts then counts against an item.
        """
        rows = self.decoder.copy()
        subtract_linked(self.decoder, self.links, self.link_weights, rows)
        return Panels.of(rows)

    @cached_property
    def _for_kernel(self) -> tuple[Any, ...]:
        items, themes = len(self.floor), self.themes.vectors
        return (
            *(np.float32(self.low), np.float32(self.middle), self.encoder, self._typical),
            *(self._typical_links, self._net_decoder.cells, self.links, self.link_weights),
            aligned(np.pad(self.floor, (0, padded(items) - items))),
            # Numba tells the type of a plain tuple sooner.
            *(tuple(themes), tuple(themes._replace(values=self.arrivals).transposed(items))),
        )
