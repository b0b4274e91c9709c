"""The loops of `Affinity`: over every item for some people, and over an item's links."""

from typing import Any

import numpy as np

from rateagain.data.arrays import Floats, Ints
from rateagain.kernels.compiling import kernel, step
from rateagain.kernels.lanes import (
    LANES,
    PAD,
    larger,
    load,
    prefetch,
    smaller,
    store,
)
from rateagain.models.panels import fill_products, panel_start
from rateagain.models.products import TILE, add_rows, tile_product
from rateagain.models.sparse import Sparse
from rateagain.models.topic_affinity import (
    walk,
)

CLOSED = np.float32(-1)
"""The affinity of an item that must not be recommended. Any other is above zero."""
LINK_WEIGHT = 0.6

_AHEAD = 4
_HALF_LINKED = 10
"""With this many ratings, a person's own links count half."""


@step
def _tolerance(value: Any, low: Any, middle: Any) -> Any:
    """Whoever hated the first part is not drawn to the second: from 0, up to 1 at the middle."""
    shortfall = np.maximum(middle - value, np.float32(0)) / (middle - low + np.float32(1e-12))
    return np.maximum(np.float32(1) - shortfall, np.float32(0))


@step
def _link_shares(count: int) -> tuple[np.float32, np.float32]:
    """The weight of a history's own links, and how many typical ratings' links make up the rest.

    A short history is a small part of what its owner knows, so its companions would swamp it.
    """
    say = count / (count + _HALF_LINKED)
    return np.float32(say), np.float32(1 + (1 - say) * count)


@kernel
def fill_affinity(
    people: Ints,
    starts: Ints,
    rated: Ints,
    value: Floats,
    ceiling: Floats,
    affinity: Floats,
    code: Floats,
    codes: Floats,
    shares: Floats,
    low: np.float32,
    middle: np.float32,
    encoder: Floats,
    typical: Floats,
    typical_links: Floats,
    decoder: Floats,
    links: Ints,
    link_weights: Floats,
    floor: Floats,
    theme_parts: tuple[Ints, Ints, Floats],
    arrival_parts: tuple[Ints, Ints, Floats],
) -> None:
    rank, items = encoder.shape[1], affinity.shape[1]
    themes, arrivals = Sparse(*theme_parts), Sparse(*arrival_parts)
    for first in range(0, len(people), TILE):
        count = min(TILE, len(people) - first)
        for slot in range(count):
            person = people[first + slot]
            for cell in range(0, rank, LANES):
                store(code, cell, load(typical, cell))
            add_rows(code, 0, encoder, rated[starts[person] : starts[person + 1]], rank)
            for cell in range(rank):
                codes[cell, slot] = code[cell]
        if count == 1:
            fill_products(decoder, code, 0, 1, affinity[first])
        for left in range(0, items if count > 1 else 0, LANES):
            at, end = first * items + left, (first + count) * items
            for sums in tile_product(codes, 0, TILE, decoder, panel_start(left, rank), PAD, rank):
                if at < end:
                    store(affinity, at, sums)
                at += items
        for slot in range(first, first + count):
            row, person = affinity[slot], people[slot]
            history = rated[starts[person] : starts[person + 1]]
            say, typicals = _link_shares(len(history))
            for entry, item in enumerate(history):
                pull = say * _tolerance(value[starts[person] + entry], low, middle)
                soon = history[min(entry + _AHEAD, len(history) - 1)] * links.shape[1]
                prefetch(links, soon)
                prefetch(link_weights, soon)
                for place in range(links.shape[1] if pull else 0):
                    row[np.uint32(links[item, place])] += pull * link_weights[item, place]
            if len(themes.members):
                walk(history, value[starts[person] :], middle, themes, arrivals, shares, row)
            for left in range(0, items, LANES):
                raised = larger(
                    load(row, left) + load(typical_links, left) * typicals, load(floor, left)
                )
                store(row, left, smaller(raised, load(ceiling, left)))
            for item in history:
                row[item] = CLOSED


@kernel
def add_links(
    rated: Ints,
    value: Floats,
    items: Ints,
    low: np.float32,
    middle: np.float32,
    links: Ints,
    link_weights: Floats,
    terms: Floats,
) -> np.float32:
    """Returns how many typical ratings' links come on top."""
    say, typicals = _link_shares(len(rated))
    for entry, item in enumerate(rated):
        pull = say * _tolerance(value[entry], low, middle)
        for place in range(links.shape[1]):
            for column in range(len(items)):
                if links[item, place] == items[column]:
                    terms[entry, column] += pull * link_weights[item, place]
    return typicals


@kernel
def subtract_linked(decoder: Floats, links: Ints, link_weights: Floats, net: Floats) -> None:
    for item in range(len(links)):
        for place in range(links.shape[1]):
            weight = link_weights[item, place]
            if weight > 0:
                source, target = decoder[item], net[links[item, place]]
                for cell in range(len(source)):
                    target[cell] -= weight * source[cell]


@kernel
def draw_linked(cosines: Floats, linked: Ints, weights: Floats) -> None:
    for place, item in enumerate(linked):
        cosines[item] += min(weights[place] / LINK_WEIGHT, 1) * (1 - cosines[item])
