"""Lists for people, and likeness between items, from a model and an affinity together."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from rateagain.data.arrays import Floats, Ints
from rateagain.data.scale import Scale
from rateagain.models.affinity import Affinity
from rateagain.models.diversity import pool_size, varied
from rateagain.models.histories import Histories
from rateagain.models.model import Model, People
from rateagain.models.shortlist import Liking, Lists, liking_on, shortlisted


class Audience(NamedTuple):
    people: People
    seen: Histories
    """All that they rated, which can be more than the model was given."""


class Request(NamedTuple):
    n: int
    ceiling: Floats
    """From `Affinity.ceiling`."""
    diversity: float = 0.0


@dataclass(frozen=True, eq=False)
class Ranker:
    model: Model
    affinity: Affinity
    scale: Scale

    def likeness(self, item: int) -> Floats:
        """The mean of what the raters, the ratings and the topics say, of those that can."""
        views = [self.model.likeness(item)]
        if len(self.affinity.themes.topics):
            views.append(self.affinity.themes.cosines(item))
        likeness, count = self.affinity.likeness(item), 1
        for view in views:
            if view is not None:
                likeness += view
                count += 1
        likeness *= 1 / count
        return likeness

    def best(self, audience: Audience, who: Ints, request: Request) -> Lists:
        """A list for each of `who`."""
        if not request.diversity:
            return self._highest(audience, who, request.n, request.ceiling)
        pool = self._highest(audience, who, pool_size(request.n), request.ceiling)
        starts = np.searchsorted(pool.place, np.arange(len(who) + 1))
        picks, ranks = [starts[:0]], [starts[:0]]
        for own in map(slice, starts, starts[1:]):
            places = varied(
                self.affinity, pool.item[own], pool.score[own], request.n, request.diversity
            )
            picks.append(own.start + places)
            ranks.append(np.arange(1, len(places) + 1))
        chosen = np.concatenate(picks)
        return Lists._make(column[chosen] for column in pool)._replace(rank=np.concatenate(ranks))

    def _highest(self, audience: Audience, who: Ints, n: int, ceiling: Floats) -> Lists:
        affinity = self.affinity.of_people(audience.seen, who, ceiling)
        predict = partial(self.model.predict, audience.people)
        return shortlisted(affinity, who, n, predict, self._liking)

    @cached_property
    def _liking(self) -> Liking:
        return liking_on(self.scale)
