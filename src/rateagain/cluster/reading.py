"""From Parquet files to shards of whole users, in the order that one machine would give them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from rateagain.cluster.remote import Remote, cuts_of
from rateagain.cluster.tasks import Client, submitted, workers_of
from rateagain.data.arrays import Floats, Ints, Mask
from rateagain.data.ratings import UNMARKED, Ratings
from rateagain.data.scale import Scale
from rateagain.data.vocabulary import Vocabulary
from rateagain.errors import InputError
from rateagain.files.answers import Answers
from rateagain.files.chunks import Chunk, chunks_of, read_chunk
from rateagain.files.joining import joined
from rateagain.progress import log

_MOST_IN_A_SHARD = 25_000_000
_LEAST_SHARDS = 2
_IF_MISSING = {"time": np.nan, "at_random": UNMARKED}
_SAMPLED = 200
"""Rows of each chunk, for each shard, from which the shards' first users are chosen."""
_MOST_LEVELS = 5000
"""No scale has so many steps, so a sample of more says as much as all of them."""


@dataclass(frozen=True)
class Shards:
    parts: Remote[Ratings]
    """Each has users of its own, and the items and the scale of `outline`."""
    outline: Ratings
    """Every user and item, with no rows."""
    cuts: list[slice]
    """Each part's users, in `outline`."""
    rated: int
    levels: Floats
    """The values that occur."""

    def renumbered(self, outline: Ratings) -> "Shards":
        """For an outline that holds the same items and perhaps more."""
        known = outline.items, outline.is_topic, outline.scale
        return replace(self, parts=self.parts.kept(_renumbered, *known), outline=outline)

    def on_disk(self, folder: str) -> Ratings:
        """All the ratings, in files that are mapped into memory and filled a piece at a time."""
        sizes, columns, at = self.parts.each(len), dict[str, Any](), 0
        for index, piece in self.parts.in_blocks(_columns, sizes):
            piece["user"] = piece["user"] + self.cuts[index].start
            for name, values in piece.items():
                if name not in columns:
                    columns[name] = np.memmap(
                        Path(folder, name), values.dtype, "w+", shape=sum(sizes)
                    )
                    if name in _IF_MISSING:
                        columns[name][:] = _IF_MISSING[name]
                columns[name][at : at + len(values)] = values
            at += len(piece["user"])
        return replace(self.outline, **columns)


class _Outline(NamedTuple):
    users: pl.Series
    items: pl.Series
    is_topic: Mask
    levels: Floats
    rated: int
    notes: tuple[str, ...]


def read_shards(client: Client, source: Any, **options: Any) -> Shards:
    """The options are those of `read_ratings`."""
    workers, chunks = workers_of(client), chunks_of(source)
    rows = sum(chunk.rows for chunk in chunks)
    count = max(len(workers) * ceil(rows / _MOST_IN_A_SHARD / len(workers)), _LEAST_SHARDS)
    chunks = chunks_of(
        source, most_rows=min(max(chunk.rows for chunk in chunks), ceil(rows / count)) or 1
    )
    scale = None if options.get("scale") is None else Scale.of(options["scale"])
    homes = list(islice(cycle(workers), len(chunks)))
    tasks = [
        submitted(client, _read, given=(chunk, options), at=home)
        for chunk, home in zip(chunks, homes, strict=True)
    ]
    answers = Remote[Answers](client, tasks, homes)
    firsts = _first_users(pl.concat(answers.each(_sampled, _SAMPLED * count)), count)
    homes = list(islice(cycle(workers), len(firsts) + 1))
    parts = answers.kept(_split, firsts).shuffled(_joined, homes, scale)
    return _united(parts, parts.each(_outline), scale, chunks[0].piece_of)


def _read(chunk: Chunk, options: dict[str, Any]) -> Answers:
    return read_chunk(chunk, **options)


def _sampled(answers: Answers, most: int) -> pl.Series:
    rows = np.random.default_rng(0).permutation(len(answers.user))[:most]
    return answers.users.take(answers.user[rows])


def _first_users(sample: pl.Series, shards: int) -> pl.Series:
    """Of every shard but the first. None is left empty, so there may be fewer."""
    users, numbers = Vocabulary.encode(sample)
    places = np.arange(1, shards) * len(numbers) // shards
    firsts = np.unique(np.sort(numbers)[places]) if len(numbers) else numbers
    return users.take(firsts[firsts > 0])


def _split(answers: Answers, firsts: pl.Series) -> list[Answers]:
    _, numbers = Vocabulary.encode(pl.concat([firsts, answers.users.ids]))
    shard = np.searchsorted(numbers[: len(firsts)], numbers[len(firsts) :], side="right")
    return [
        answers.take(np.flatnonzero(shard[answers.user] == each)) for each in range(len(firsts) + 1)
    ]


def _joined(*given: Any) -> Ratings:
    *pieces, scale = given
    return joined(pieces, scale)


def _outline(ratings: Ratings) -> _Outline:
    values = ratings.value[ratings.rated]
    levels = np.unique(values)
    if len(levels) > _MOST_LEVELS:
        levels = levels[np.linspace(0, len(levels) - 1, _MOST_LEVELS).astype(int)]
    ids = ratings.users.ids, ratings.items.ids
    return _Outline(*ids, ratings.is_topic, levels, len(values), ratings.notes)


def _united(
    parts: Remote[Ratings], found: Sequence[_Outline], scale: Scale | None, name: str
) -> Shards:
    for note in dict.fromkeys(note for each in found for note in each.notes):
        log.warning("%s", note)
    levels = np.unique(np.concatenate([each.levels for each in found]))
    if not len(levels):
        raise InputError(f"{name}: no ratings. Check --rating-column and --unknown.")
    items, numbers = Vocabulary.encode(pl.concat([each.items for each in found]))
    is_topic = np.zeros(len(items), np.bool_)
    is_topic[numbers[np.concatenate([each.is_topic for each in found])]] = True
    users, none = Vocabulary(pl.concat([each.users for each in found])), np.zeros(0, np.int32)
    scale = scale or Scale.infer(levels)
    outline = Ratings(users, items, none, none, np.zeros(0), none, None, scale, is_topic)
    cuts = cuts_of([len(each.users) for each in found])
    return Shards(parts, outline, cuts, sum(each.rated for each in found), levels)


def _columns(ratings: Ratings, rows: slice) -> dict[str, Any]:
    columns = {
        name: getattr(ratings, name) for name in ("user", "item", "value", "trial", *_IF_MISSING)
    }
    some = {name: column[rows] for name, column in columns.items() if column is not None}
    return some | {"trial": some["trial"].astype(np.int32)}  # Shards may differ in its type.


def _renumbered(ratings: Ratings, items: Vocabulary, is_topic: Mask, scale: Scale) -> Ratings:
    item: Ints = items.numbers(ratings.items.ids)[ratings.item]
    return replace(ratings, items=items, item=item, is_topic=is_topic, scale=scale)
