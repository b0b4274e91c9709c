"""Each concept as a vector over topics, in which rare topics count most."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np

from rateagain.data.arrays import Floats, Ints, Mask, sums_by
from rateagain.models.concepts import Concepts
from rateagain.models.sparse import Sparse

_SLACK = 0.15
"""The share of a typical item that its topics do not describe. It keeps short vectors short."""
_FEW_ITEMS = 4
"""A topic with this many items counts half: rarer ones would crowd out the rest."""
_OWN_SHARE = 0.15
_LEAST_WEIGHT = 0.04
_TOPICS_AT_A_TIME = 2048


def rarity(concepts: Concepts) -> Floats:
    """Each topic's inverse document frequency: near 0 if every item has it."""
    items = np.count_nonzero(~concepts.is_topic & concepts.is_linked)
    return np.asarray(np.log((items + 2) / (concepts.item_counts + 1)))


@dataclass(frozen=True, eq=False)
class Themes:
    """An item's vector holds its topics. A topic's is mostly the mean of its items'.

    Lengths are at most 1.
    """

    starts: Annotated[Ints, "int64: items+1"]
    topics: Annotated[Ints, "int32: themes < items"]
    weights: Annotated[Floats, "float32: themes"]

    def __post_init__(self) -> None:
        self.vectors.check()

    @classmethod
    def of(cls, concepts: Concepts) -> Self:
        if not concepts.has_links:
            return cls(*concepts.topics)
        from scipy import sparse

        links, is_topic, counts = concepts.topics, concepts.is_topic, concepts.item_counts
        matrix = links.as_scipy(len(counts))

        def rows_times(rows: Any, factors: Floats | Mask) -> Any:
            return sparse.diags_array(factors, dtype=np.float32) @ rows

        def unit(rows: Any, slack: float = 1e-12) -> Any:
            return rows_times(rows, 1 / np.sqrt(rows.power(2).sum(axis=1) + slack))

        of_items = rows_times(matrix, ~is_topic)
        items = of_items.multiply(rarity(concepts) * counts / (counts + _FEW_ITEMS)).tocsr()
        typical = items.power(2).sum() / max(np.count_nonzero(np.diff(items.indptr)), 1)
        items = unit(items, _SLACK * typical + 1e-12)
        itself = rows_times(matrix + sparse.eye_array(len(counts)), is_topic & concepts.is_linked)
        own = _OWN_SHARE * unit(itself.multiply(rarity(concepts)).tocsr())
        shares = rows_times(of_items.T.tocsr(), 1 / (counts + 0.5))
        topics = []
        for first in range(0, len(counts), _TOPICS_AT_A_TIME):
            some = slice(first, first + _TOPICS_AT_A_TIME)
            block = unit(shares[some] @ items + own[some]).tocsr()
            block.data[block.data < _LEAST_WEIGHT] = 0
            block.eliminate_zeros()
            topics.append(block)
        whole = (items + sparse.vstack(topics)).tocoo()
        return cls(*Sparse.of(whole.row, whole.col, whole.data, len(counts)))

    @property
    def vectors(self) -> Sparse:
        return Sparse(self.starts, self.topics, self.weights)

    def ties(
        self, concepts: Ints, targets: Ints, power: int = 1, values: Floats | None = None
    ) -> Floats:
        """[concept, target, k]: the term of their product that the target's k-th topic gives.

        The concepts' weights are raised to `power`, and `values` may stand in for the targets'.
        """
        if not len(self.topics):
            return np.zeros((len(concepts), len(targets), 0), np.float32)
        rows = self.vectors.take(concepts)
        ends = Sparse(self.starts, self.topics, self.weights if values is None else values).take(
            targets
        )
        topics, column = np.unique(ends.members, return_inverse=True)
        weights = np.zeros((len(concepts), len(topics)), np.float32)
        is_shared = np.isin(rows.members, topics)
        shared = np.searchsorted(topics, rows.members[is_shared])
        weights[rows.owners[is_shared], shared] = rows.values[is_shared] ** power
        target = ends.owners
        place = np.arange(len(target)) - ends.starts[target]
        ties = np.zeros((len(concepts), len(targets), place.max(initial=-1) + 1), np.float32)
        ties[:, target, place] = weights[:, column] * ends.values
        return ties

    def strongest(self, target: int, ties: Floats) -> list[int]:
        """The topics behind one row of `ties`, strongest first, without those that hardly count."""
        if not len(ties):
            return []
        best = np.argsort(-ties, kind="stable")[
            : np.count_nonzero(ties > 0.1 * ties.max(initial=0))
        ]
        return list(self.topics[self.starts[target] + best].tolist())

    def dense(self, rank: int, importance: Ints) -> tuple[Floats, Floats]:
        """The vectors along their main directions, and the squared length that this leaves out."""
        size = len(self.starts) - 1
        if not len(self.topics):
            return np.zeros((size, 0), np.float32), np.zeros(size)
        vectors = self.vectors.as_scipy(size)[:, np.unique(self.topics)]
        axes = np.random.default_rng(0).standard_normal((vectors.shape[1], rank), np.float32)
        for _ in range(3):
            axes = np.linalg.qr(vectors.T @ (vectors @ axes * importance[:, None].astype("f")))[0]
        along = vectors @ axes
        return along, np.maximum(vectors.power(2).sum(axis=1) - (along**2).sum(axis=1), 0)

    def cosines(self, concept: int, rows: Sparse | None = None) -> Floats:
        """Of one concept with every concept, or with some rows of `vectors`."""
        own, size = slice(*self.starts[concept : concept + 2]), len(self.starts) - 1
        dense = np.zeros(size, np.float32)
        dense[self.topics[own]] = self.weights[own]
        rows, owners = (self.vectors, self._owners) if rows is None else (rows, rows.owners)
        return sums_by(owners, dense[rows.members] * rows.values, len(rows.starts) - 1)

    @cached_property
    def _owners(self) -> Ints:
        return self.vectors.owners
