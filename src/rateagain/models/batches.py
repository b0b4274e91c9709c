"""Big requests, cut into blocks that fit the cache and spread over the cores."""

from collections.abc import Iterator

import numpy as np

from rateagain.data.arrays import Ints
from rateagain.kernels.threads import in_parallel, thread_count
from rateagain.models.model import Forecast, Model, People
from rateagain.models.ordering import order_by
from rateagain.models.products import TILE
from rateagain.models.ranking import Audience, Ranker, Request
from rateagain.models.shortlist import Lists
from rateagain.progress import tracked

_LEAST_BLOCK, _BLOCK_PAIRS = 2_000, 20_000
_BLOCK_CELLS = 1_000_000
_BLOCKS_A_THREAD = 16


def _rounds(size: int, block: int) -> list[list[slice]]:
    """Blocks, in rounds between which we can report progress and give results back."""
    blocks = [slice(first, first + block) for first in range(0, max(size, 1), block)]
    each = _BLOCKS_A_THREAD * thread_count()
    return [blocks[first : first + each] for first in range(0, len(blocks), each)]


def forecast_pairs(model: Model, people: People, person: Ints, item: Ints) -> Forecast:
    """`model.predict` for pairs in any order."""
    if len(person) <= 1:
        return model.predict(people, person, item)
    order = order_by(person, len(people.histories))
    whole = Forecast(np.empty(len(order)), np.empty(len(order)))

    def fill(block: slice) -> None:
        pairs = order[block]
        whole.mean[pairs], whole.margin[pairs] = model.predict(people, person[pairs], item[pairs])

    if len(order) <= _LEAST_BLOCK:
        fill(slice(None))
        return whole
    block = min(max(len(order) // 8, _LEAST_BLOCK), _BLOCK_PAIRS)
    for blocks in tracked(_rounds(len(order), block), "Predicting"):
        in_parallel(fill, blocks)
    return whole


def ranked_lists(
    ranker: Ranker, audience: Audience, who: Ints, request: Request
) -> Iterator[Lists]:
    """`ranker.best` for any number of people, in bounded memory. There is always one batch."""

    def rank(block: slice) -> Lists:
        lists = ranker.best(audience, who[block], request)
        return lists._replace(place=lists.place + block.start)

    block = TILE * max(1, _BLOCK_CELLS // len(request.ceiling) // TILE)
    if len(who) <= block:
        yield ranker.best(audience, who, request)
        return
    for blocks in tracked(_rounds(len(who), block), "Recommending"):
        parts = in_parallel(rank, blocks)
        yield Lists(*(np.concatenate(column) for column in zip(*parts, strict=True)))
