"""Sources as tables. Large files and folders come a piece at a time, to spare memory."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from rateagain.data.ratings import Ratings
from rateagain.errors import InputError
from rateagain.files.answers import Answers
from rateagain.files.chunks import Chunk, chunks_of, is_parquet, table_of_chunk
from rateagain.files.folders import Member, with_partitions
from rateagain.files.reading import Reading
from rateagain.files.several import cells_of_each, choices_for_each, is_long
from rateagain.files.sheets import split_at_sheets
from rateagain.files.sources import body_of, read_cells
from rateagain.files.table import Table

Tables: TypeAlias = Callable[[], Iterable[Table]]
"""The pieces of one table, which are read anew for each call unless they are at hand."""


class NoRatingsError(InputError):
    """The source is sound, but holds no rating."""


def answers_of_each(sources: Sequence[Any], reading: Reading) -> Iterator[Answers]:
    """In order. Ratings among the sources are already on the declared scale."""
    found = _tables_of_each(sources, reading)
    unread = [tables for each in found.values() for tables in each]
    is_alone = len(sources) == len(unread) == 1
    choices = iter([reading.chosen] * len(unread))
    if len(unread) > 1 and any(column is not None for column in reading.chosen.values()):
        choices = iter(choices_for_each([_head(tables) for tables in unread], reading.chosen))
    for number, source in enumerate(sources):
        if isinstance(source, Ratings):
            yield Answers.of(source, f"source {number + 1}")
        for tables in found.get(number, ()):
            own = replace(reading, chosen=next(choices))
            for position, table in enumerate(tables()):
                if is_alone and not position:
                    _require_rows(table)
                is_wide = reading.wide and (is_alone or not is_long(table))
                yield replace(own, wide=is_wide).answers(table)


def _tables_of_each(sources: Sequence[Any], reading: Reading) -> dict[int, list[Tables]]:
    unread = {at: each for at, each in enumerate(sources) if not isinstance(each, Ratings)}
    found: dict[int, list[Tables]] = {}
    for number, source in unread.items():
        if is_parquet(source) and reading.sheet is None:
            found[number] = [partial(_of_chunks, chunks_of(source), reading)]
        elif isinstance(source, Member):
            found[number] = [partial(_of_member, source, reading)]
    whole = {number: source for number, source in unread.items() if number not in found}
    if len(sources) > 1 or reading.has_others:
        has_others = reading.has_others or any(isinstance(each, Member) for each in sources)
        grids = cells_of_each(whole, *reading.for_cells, has_others=has_others)
    else:
        grids = {number: read_cells(each, *reading.for_cells) for number, each in whole.items()}
    for number, grid in grids.items():
        found[number] = [partial(list, [table]) for table in _bodies(grid, reading)]
    return dict(sorted(found.items()))


def _bodies(grid: Table, reading: Reading) -> list[Table]:
    pieces = split_at_sheets(grid) if grid.is_sheet else [grid]
    return [body_of(piece, reading.for_cells[0]) for piece in pieces]


def _of_chunks(chunks: list[Chunk], reading: Reading) -> Iterator[Table]:
    return (table_of_chunk(chunk, reading) for chunk in chunks)


def _of_member(member: Member, reading: Reading) -> Iterator[Table]:
    grid = cells_of_each({0: os.fspath(member)}, *reading.for_cells, has_others=True)[0]
    for table in _bodies(replace(grid, piece_of=member.folder), reading):
        yield with_partitions(table, reading.chosen)


def _head(tables: Tables) -> Table:
    first = next(iter(tables()))
    return first.take(np.arange(min(len(first), 1)))


def _require_rows(table: Table) -> None:
    if not len(table):
        cause = "it is empty" if table.header is None else "it has a header and no rows"
        raise NoRatingsError(
            f"{table.name}: no ratings: {cause}. Add rows of user, item and rating."
        )
