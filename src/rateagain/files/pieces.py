"""Sources as tables. Large files and folders come a piece at a time, to spare memory."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from rateagain.data.ratings import Ratings
from rateagain.data.vocabulary import RawIds, Vocabulary
from rateagain.errors import InputError
from rateagain.files.answers import Answers
from rateagain.files.chunks import Chunk, chunks_of, is_parquet, table_of_chunk
from rateagain.files.column_names import role_of
from rateagain.files.folders import Member, with_partitions
from rateagain.files.long_text import is_long_text, tables_of_text, text_size
from rateagain.files.reading import Reading
from rateagain.files.several import cells_of_each, choices_for_each, names_of
from rateagain.files.sheets import heads_questions
from rateagain.files.sources import read_cells
from rateagain.files.table import Table
from rateagain.files.wide import is_long
from rateagain.memory import require_memory

Tables: TypeAlias = Callable[[], Iterable[Table]]
"""The pieces of one table, which are read anew for each call unless they are at hand."""

_BYTES_A_RATING, _BYTES_A_TIME, _BYTES_TO_USE = 16, 8, 12
"""The last is the least that a fit adds."""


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
    firsts: dict[str, Table] = {}
    for number, source in enumerate(sources):
        if isinstance(source, Ratings):
            yield Answers.of(source, f"source {number + 1}")
        for tables in found.get(number, ()):
            own = replace(reading, chosen=next(choices))
            for position, table in enumerate(tables()):
                if is_alone and not position:
                    _require_rows(table)
                if isinstance(source, Member) and len(table) and not reading.wide:
                    head = own.with_header(table).take(np.arange(0))
                    _require_alike(firsts.setdefault(source.folder, head), head, reading)
                is_wide = reading.wide and (
                    is_alone or not (is_long(table) or heads_questions(table.header))
                )
                ids = Vocabulary if is_alone and not position else RawIds
                yield replace(own, wide=is_wide).answers(table, ids)


def _tables_of_each(sources: Sequence[Any], reading: Reading) -> dict[int, list[Tables]]:
    unread = {at: each for at, each in enumerate(sources) if not isinstance(each, Ratings)}
    found: dict[int, list[Tables]] = {}
    chunks = {
        number: chunks_of(source)
        for number, source in unread.items()
        if reading.sheet is None and is_parquet(source)
    }
    _require_room(sources, [chunk for each in chunks.values() for chunk in each], reading)
    for number, source in unread.items():
        if number in chunks:
            found[number] = [partial(_of_chunks, chunks[number], reading)]
        elif isinstance(source, Member):
            found[number] = [partial(_of_member, source, reading)]
        elif reading.sheet is None and not reading.wide and is_long_text(source):
            name = os.fspath(source)
            found[number] = [partial(tables_of_text, name, name, reading)]
    whole = {number: source for number, source in unread.items() if number not in found}
    if len(sources) > 1 or reading.has_others:
        has_others = reading.has_others or any(isinstance(each, Member) for each in sources)
        grids = cells_of_each(whole, *reading.for_cells, has_others=has_others)
    else:
        grids = {number: read_cells(each, *reading.for_cells) for number, each in whole.items()}
    for number, grid in grids.items():
        found[number] = [partial(list, [table]) for table in reading.bodies(grid)]
    return dict(sorted(found.items()))


def _of_chunks(chunks: list[Chunk], reading: Reading) -> Iterator[Table]:
    return (table_of_chunk(chunk, reading) for chunk in chunks)


def _of_member(member: Member, reading: Reading) -> Iterator[Table]:
    if is_long_text(member) and not reading.wide:
        tables: Iterable[Table] = tables_of_text(member.path, member.folder, reading)
    else:
        grid = cells_of_each({0: member}, *reading.for_cells, has_others=True)[0]
        tables = reading.bodies(replace(grid, piece_of=member.folder))
    return (with_partitions(table, reading.chosen) for table in tables)


def _require_room(sources: Sequence[Any], chunks: list[Chunk], reading: Reading) -> None:
    rows = sum(chunk.rows for chunk in chunks) + sum(text_size(each)[1] for each in sources)
    has_time = False
    if len(chunks) > 1:
        head = table_of_chunk(replace(chunks[0], rows=0), reading).header or ()
        has_time = "time" in map(role_of, head)
    require_memory(
        rows * (_BYTES_A_RATING + _BYTES_A_TIME * has_time + _BYTES_TO_USE),
        f"{names_of(sources)}: reading and using about {rows:,} ratings",
        "Use fewer ratings, a larger machine, or Parquet files with --cluster.",
    )


def _head(tables: Tables) -> Table:
    first = next(iter(tables()))
    return first.take(np.arange(min(len(first), 1)))


def _require_alike(first: Table, table: Table, reading: Reading) -> None:
    """In a folder, a table of something else must not pass for ratings by its shape."""
    if first.header == table.header:
        return
    for each in first, table:
        if each.header is not None and not reading.names_all(each):
            raise InputError(
                f"{each.name}: no user, item and rating columns, and the files of its folder "
                "differ. Name the files of ratings one by one, or move the others out."
            )


def _require_rows(table: Table) -> None:
    if not len(table):
        cause = "it is empty" if table.header is None else "it has a header and no rows"
        raise NoRatingsError(
            f"{table.name}: no ratings: {cause}. Add rows of user, item and rating."
        )
