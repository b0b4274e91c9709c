"""From a table whose columns are known to its answers, with a note for all that was assumed."""

import logging
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl

from rateagain.data.arrays import Floats, Ints, Mask
from rateagain.data.ratings import Ratings
from rateagain.data.scale import Scale
from rateagain.data.trials import NO_TRIAL
from rateagain.data.vocabulary import Vocabulary
from rateagain.files.column_names import Role
from rateagain.files.columns import ids_in
from rateagain.files.dates import times_in
from rateagain.files.numbers import as_numbers, check_numbers, numbers_in
from rateagain.files.origin import Note, Origin
from rateagain.files.sheets import heads_questions, marks_in, require_answers
from rateagain.files.stars import with_plain_ratings
from rateagain.files.table import Table, quoted

VISITOR = ""
"""The user of a history that names none. No file can hold this id."""

ITEM, TOPIC = 1, 2
"""The values of `Answers.kind`. A row that names no kind has 0."""

_LAST_TRIAL = 2**31 - 1
_WORTH_A_THREAD = 50_000


@dataclass(frozen=True, eq=False)
class Answers:
    """As `Ratings`, with an entry for each row of `origin`, before its repeats are settled."""

    origin: Origin
    users: Vocabulary
    items: Vocabulary
    user: Ints
    item: Ints
    value: Floats
    time: Floats | None
    trial: Ints | None
    at_random: Ints | None
    kind: Ints | None
    scale: Scale | None = None

    @classmethod
    def of(cls, read: Ratings, name: str) -> Self:
        notes = [Note("", text) for text in read.notes]
        origin = Origin(name=name, lines=range(1, len(read) + 1), unit="row", notes=notes)
        kind = (read.is_topic * np.int8(TOPIC))[read.item]
        ids = read.users, read.items, read.user, read.item
        return cls(
            origin, *ids, read.value, read.time, read.trial, read.at_random, kind, read.scale
        )

    def __len__(self) -> int:
        return len(self.value)

    def take(self, rows: Ints | Mask) -> Self:
        """Some rows, with only the ids that they use, and with the notes of all."""
        rows = np.arange(len(self))[rows]
        users, user = self.users.only(self.user[rows])
        items, item = self.items.only(self.item[rows])
        columns: dict[str, Any] = {
            name: column[rows]
            for name in ("value", "time", "trial", "at_random", "kind")
            if (column := getattr(self, name)) is not None
        }
        origin = self.origin.take(rows)
        return replace(
            self, origin=origin, users=users, items=items, user=user, item=item, **columns
        )


def answers_in(
    table: Table,
    columns: dict[Role, int],
    *,
    scale: Scale | None = None,
    unknown: str | None = None,
    date_format: str | None = None,
    ids: type[Vocabulary] = Vocabulary,
) -> Answers:
    require_answers(table, columns["rating"])
    if unknown == "" and heads_questions(table.header):
        unknown = None  # On a sheet, a blank is a question that nobody has got to.
    table, value = _answered_rows(table, columns["rating"], unknown)
    id_roles: list[Role] = ["user", "item"] if "user" in columns else ["item"]
    *by_user, (items, item) = _encoded([ids_in(table, columns[r], r) for r in id_roles], ids)
    users, user = by_user[0] if by_user else _visitor(len(table))
    time = times_in(table, columns["time"], date_format) if "time" in columns else None
    trial = _trials(table, columns["trial"]) if "trial" in columns else None
    at_random = marks_in(table, columns["at_random"]) if "at_random" in columns else None
    kind = _kinds(table, columns.get("kind"))
    if scale is not None:
        table.refuse(
            ~(scale.holds(value) | np.isnan(value)),
            columns["rating"],
            f"{{cell}} is not on the scale {scale}. Correct it, change --scale, "
            'or if it means "I don\'t know", declare it with --unknown.',
        )
    return Answers(table.bare(), users, items, user, item, value, time, trial, at_random, kind)


def _encoded(columns: list[pl.Series], ids: type[Vocabulary]) -> list[tuple[Vocabulary, Ints]]:
    if len(columns[0]) < _WORTH_A_THREAD:
        return [ids.encode(column) for column in columns]
    with ThreadPoolExecutor(1) as beside:  # Polars codes a column on one core.
        others = beside.map(ids.encode, columns[1:])
        return [ids.encode(columns[0]), *others]


def _visitor(rows: int) -> tuple[Vocabulary, Ints]:
    return Vocabulary(pl.Series("id", [VISITOR])), np.zeros(rows, np.int32)


def _answered_rows(table: Table, position: int, unknown: str | None) -> tuple[Table, Floats]:
    """The rows with a rating or the answer "unknown", and their values."""
    numbers = as_numbers(cells := table.column(position))
    if cells.dtype == pl.String and numbers.count() < cells.count():
        table = with_plain_ratings(table, position, unknown)
        numbers = as_numbers(cells := table.column(position))
    is_unknown = _is_unknown(cells, numbers, unknown)
    check_numbers(
        table.keep(~is_unknown),
        position,
        numbers.filter(~is_unknown) if is_unknown.any() else numbers,
        'Correct it, or if it means "I don\'t know", declare it with --unknown.',
    )
    value = numbers.to_numpy(writable=True)
    value[is_unknown] = np.nan
    table.note_rows(
        is_unknown, f'took {{rows}} of {quoted(unknown)} as "unknown"', "answer", logging.INFO
    )
    is_unrated = np.isnan(value) & ~is_unknown
    if not is_unrated.any():
        return table, value
    return table.skip(is_unrated, "without a rating, as unrated"), value[~is_unrated]


def _is_unknown(cells: pl.Series, numbers: pl.Series, unknown: str | None) -> Mask:
    if unknown is None:
        return np.zeros(len(cells), np.bool_)
    if (number := as_numbers(pl.Series([unknown])).item()) is not None:
        matches = numbers == number
    elif cells.dtype == pl.String:
        matches = cells.fill_null("").str.to_lowercase() == unknown.lower()
    else:
        matches = cells.is_null() & (unknown.lower() in ("", "nan"))
    return np.asarray(matches.fill_null(False))


def _trials(table: Table, position: int) -> Ints:
    cure = "Number the trials 1, 2, 3, or rename the column if it holds something else."
    numbers = numbers_in(table, position, cure)
    is_trial = (numbers == numbers.floor()) & numbers.is_between(0, _LAST_TRIAL)
    table.refuse(~is_trial.fill_null(True), position, f"{{cell}} is not a trial. {cure}")
    table.note_rows(numbers.is_null(), "gave {rows} without a trial the first that was free")
    return numbers.cast(pl.Int32).fill_null(NO_TRIAL).to_numpy()


def _kinds(table: Table, position: int | None) -> Ints | None:
    if position is None or table.column(position).dtype != pl.String:
        return None
    kinds = table.column(position).str.to_lowercase()
    is_kind = kinds.is_in(["item", "topic"])
    if not is_kind.any() and kinds.count():
        table.note(f"ignored {table.title(position)}, which says neither 'item' nor 'topic'.")
        return None
    table.refuse(~is_kind, position, "{cell} is not a kind. Write item or topic.")
    return kinds.replace_strict({"item": ITEM, "topic": TOPIC}, default=0).cast(pl.Int8).to_numpy()
