"""The ratings as a fit sees them, when workers hold them."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from rateagain.cluster.remote import Remote
from rateagain.data.scale import Scale
from rateagain.models.concepts import Concepts
from rateagain.models.histories import Histories, Matrix
from rateagain.models.training import Corpus


@dataclass(frozen=True, eq=False)
class ClusterCorpus(Corpus):
    """Each run of users ends with a newcomer of its own, so that it can also serve alone."""

    matrices: Remote[Matrix]
    scale: Scale
    concepts: Concepts

    @property
    def users(self) -> Remote[Matrix]:
        return self.matrices

    @cached_property
    def items(self) -> Remote[Histories]:
        """The one time that ratings travel after they were read."""
        homes, ends = self.users.homes, np.cumsum(self.item_counts)
        marks = np.searchsorted(ends, np.arange(1, len(homes)) * ends[-1] / len(homes))
        cuts = [slice(*ends) for ends in pairwise([0, *marks.tolist(), len(self.item_counts)])]
        return replace(self.users.kept(_by_items, tuple(cuts)).shuffled(_raters, homes), cuts=cuts)


def _by_items(part: Matrix, cuts: tuple[slice, ...]) -> list[Histories]:
    return [part.by_item.run(cut).transposed() for cut in cuts]


def _raters(*pieces: Histories) -> Histories:
    """From each run of users' ratings of the same items."""
    starts = np.append(0, np.cumsum(np.concatenate([piece.counts for piece in pieces])))
    names = "item", "value", "trials", "scatter", "repeats"
    columns = {name: np.concatenate([getattr(piece, name) for piece in pieces]) for name in names}
    return Histories(starts, item_count=pieces[0].item_count, **columns).transposed()
