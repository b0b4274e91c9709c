"""What the catalogue says of a concept before anyone rates it."""

from collections.abc import Callable, Sequence

import numpy as np

from rateagain.data.arrays import Floats, Ints, Mask, sums_by
from rateagain.data.scale import Scale
from rateagain.kernels.lanes import padded
from rateagain.kernels.memory import aligned
from rateagain.kernels.threads import in_parallel
from rateagain.models.bayes.features import Described, Features, energy_of, octaves
from rateagain.models.concepts import Concepts
from rateagain.models.histories import Histories, Matrix
from rateagain.models.model import Model, People
from rateagain.models.ordering import entries_of
from rateagain.models.parts import Whole
from rateagain.models.products import sum_rows
from rateagain.models.spectrum import Spectrum, damping
from rateagain.models.training import Corpus

USUAL_PENALTY = 1.0
"""What `best_penalty` gives when it has no ratings to go by."""

_MOST_GROUPS = 16
_RIDGE = 2.0
_PENALTIES = (0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 0.0)
_MOST_TRIED = 150_000
_HIDDEN_SHARE = 0.2
_BELIEF = 50
_LEAST_SAY = 0.2
_HALF_PLACED = 10
"""With this many ratings, a concept has half a say in where its topics lie."""


def describe_concepts(concepts: Concepts, ratings: Ints) -> list[Described]:
    """The kind and property of each concept, and its place in the graph of links."""
    blocks = []
    by_group = np.bincount(concepts.group, ratings)
    groups = np.argsort(-by_group, kind="stable")[1 : min(np.count_nonzero(by_group), _MOST_GROUPS)]
    if len(groups):
        is_member = concepts.group[:, None] == groups
        blocks.append(Described(is_member.astype(np.float32), np.zeros(len(groups), np.int64)))
    if concepts.has_links:
        graph = _graph(concepts)
        spectrum = Spectrum.of(Whole(Matrix(graph)), len(graph), graph.item_counts)
        rank = padded(int(spectrum.item_vectors.any(axis=0).sum()))
        weights = damping(graph.item_counts)[:, None] * np.sqrt(spectrum.strengths)
        basis = aligned((spectrum.item_vectors * weights)[:, :rank])
        energy = energy_of(basis, graph.item_counts)
        placed = Features.of(graph.counts, basis, energy, faint_entries=0.5).describe(graph)[:, 1:]
        blocks.append(Described(placed, np.r_[0, 1 + octaves(basis.shape[1])]))
    return blocks


def _graph(concepts: Concepts) -> Histories:
    """A row for each concept, holding its topics; a topic's also holds itself."""
    links, size = concepts.topics, len(concepts.group)
    selves = np.flatnonzero(concepts.is_topic & concepts.is_linked)
    row, column = np.r_[links.owners, selves], np.r_[links.members, selves]
    return Histories.gather(row, column, np.ones(len(row)), None, size, size)


def place_unrated(
    rows: Floats, ratings: Ints, concepts: Concepts, described: list[Described]
) -> None:
    """Move each concept without ratings halfway from its prior to the average of its description.

    The prior takes it to be unpopular, and the average to be merely new; it may be either.
    """
    is_rated = ratings > 0
    if not is_rated.any():
        return
    inputs = np.hstack([np.ones((len(rows), 1), np.float32), *(each.columns for each in described)])
    known = inputs[is_rated]
    ridge = np.diag(np.r_[0, np.full(inputs.shape[1] - 1, _RIDGE)])
    effects = np.linalg.solve(known.T @ known + ridge, known.T @ rows[is_rated])
    rows[~is_rated] = (rows[~is_rated] + inputs[~is_rated] @ effects.astype(np.float32)) / 2

    # No regression reaches a property that nobody rates, so its topics stand for their items.
    is_orphan = (sums_by(concepts.group, ratings) == 0)[concepts.group] & (concepts.item_counts > 0)
    items = concepts.topics.transposed(len(rows)).take(np.flatnonzero(is_orphan))
    weight = np.sqrt(ratings + 1) * ~concepts.is_topic
    sums = sum_rows(items.starts, items.members, aligned(rows * weight[:, None]))
    rows[is_orphan] = sums / sums_by(items.owners, weight[items.members], len(sums))[:, None]


def place_late(design: Floats, training: Corpus, is_changed: Mask) -> Floats:
    """Put unrated concepts that got their topics after the fit among the rated ones with those."""
    counts = training.item_counts
    late, rated = np.flatnonzero(is_changed & (counts == 0)), np.flatnonzero(counts)
    if not len(late) or not len(rated):
        return design
    shares = training.themes.vectors.as_scipy(len(counts)).power(2)
    say = (counts[rated] / (counts[rated] + _HALF_PLACED)).astype(np.float32)
    offsets = (design[rated] - design[-1]) * say[:, None]
    of_topic = shares[rated].T @ offsets / (shares[rated].T @ say + _LEAST_SAY)[:, None]
    placed = aligned(design)
    placed[late] = design[-1] + shares[late] @ of_topic
    return placed


def best_penalty(model_with: Callable[[float], Model], corpus: Corpus, seed: int) -> float:
    """How far to trust leanings to topics, from hiding some training ratings from their histories.

    A catalogue whose topics say nothing about taste gets none, and so does no harm.
    """
    models = tuple(map(model_with, _PENALTIES))
    squares, count = corpus.users.total(_hidden_errors, models, corpus.scale, corpus.pairs, seed)
    variance = (squares / corpus.deviation**2 + 1) / (count + 1)
    # With few ratings to go by, the belief that topics matter decides.
    sizes = [penalty or 2 * max(_PENALTIES) for penalty in _PENALTIES]
    belief = _BELIEF / (_BELIEF + count) * np.log(sizes) ** 2
    return _PENALTIES[int(np.argmin(count * np.log(variance) + belief))]


def _hidden_errors(
    part: Matrix, models: Sequence[Model], scale: Scale, pairs: int, seed: int
) -> tuple[Floats, int]:
    """Each model's sum of squared errors on some hidden ratings, and how many those are."""
    rows, random = part.by_user, np.random.default_rng(seed)
    tried = np.flatnonzero(random.random(len(rows)) * pairs < _MOST_TRIED)
    person, entries = (
        np.repeat(np.arange(len(tried), dtype=np.int32), rows.counts[tried]),
        entries_of(rows.starts, tried),
    )
    is_hidden = random.random(len(person)) < _HIDDEN_SHARE
    histories, hidden = (
        rows.select(tried, person[~is_hidden], entries[~is_hidden]),
        entries[is_hidden],
    )
    people = People(histories, models[0].profile(histories))

    def squares(model: Model) -> float:
        forecast = model.predict(people, person[is_hidden], rows.item[hidden])
        return float(np.sum((forecast.mean.clip(scale.low, scale.high) - rows.value[hidden]) ** 2))

    return np.array(in_parallel(squares, models)), len(hidden)
