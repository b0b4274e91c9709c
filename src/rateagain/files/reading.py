"""The options for reading ratings, and what they make of one table."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from rateagain.data.scale import Scale
from rateagain.data.vocabulary import Vocabulary
from rateagain.files.answers import Answers, answers_in
from rateagain.files.column_names import Choices, Role, header_test, is_plainly, plain_name
from rateagain.files.columns import named_columns
from rateagain.files.rating_columns import (
    find_rating_columns,
    with_clock_joined,
    with_unusual_header,
)
from rateagain.files.several import column_fits, fitting
from rateagain.files.sheets import split_at_sheets
from rateagain.files.sources import body_of
from rateagain.files.table import HeaderTest, Table
from rateagain.files.wide import as_long

ROLES: tuple[Role, ...] = ("user", "item", "rating", "time", "trial", "kind", "at_random")
ITEM_AND_RATING: dict[Role, int] = {"item": 0, "rating": 1}


@dataclass(frozen=True)
class Reading:
    """See `read_ratings`."""

    chosen: Choices
    scale: Scale | None = None
    unknown: str | None = None
    wide: bool = False
    separator: str | None = None
    encoding: str | None = None
    sheet: str | int | None = None
    date_format: str | None = None
    has_others: bool = False

    @classmethod
    def of(cls, scale: Any = None, unknown: object = None, **options: Any) -> Self:
        chosen = {role: options.pop(role, None) for role in ROLES}
        declared = None if scale is None else Scale.of(scale)
        return cls(chosen, declared, None if unknown is None else str(unknown).strip(), **options)

    @property
    def for_cells(self) -> tuple[HeaderTest, int, str | None, str | None, str | int | None]:
        """The arguments of `read_cells` after the source."""
        least_columns = 2 if self.wide else 3
        return self.is_header, least_columns, self.separator, self.encoding, self.sheet

    @cached_property
    def is_header(self) -> HeaderTest:
        is_usual = header_test(self.chosen)
        if not self.wide:
            return is_usual
        return lambda row: is_usual(row) or (len(row) > 1 and is_plainly(row[0], "user"))

    def bodies(self, grid: Table) -> list[Table]:
        """The tables on a grid: more than one where sheets of questions were appended."""
        pieces = split_at_sheets(grid) if grid.is_sheet else [grid]
        return [body_of(piece, self.is_header) for piece in pieces]

    def answers(self, table: Table, ids: type[Vocabulary] = Vocabulary) -> Answers:
        return answers_in(
            *self._with_columns(table),
            scale=self.scale,
            unknown=self.unknown,
            date_format=self.date_format,
            ids=ids,
        )

    def names_all(self, table: Table) -> bool:
        """Whether a table's header, or the options, settle the user, the item and the rating."""
        return {"user", "item", "rating"} <= named_columns(
            table, fitting(table, self.chosen)
        ).keys()

    def idle_columns(self, head: Table) -> list[str]:
        """The columns that a table's header alone shows to be of no use."""
        fit = all(each is None or column_fits(head, each) for each in self.chosen.values())
        if self.wide or not (fit and self.names_all(head)):
            return []
        found = named_columns(head, self.chosen)
        spare = (name for at, name in enumerate(head.header or ()) if at not in found.values())
        return [name for name in spare if plain_name(name) != "time"]

    def with_header(self, table: Table) -> Table:
        rating = str(self.chosen["rating"])
        return with_unusual_header(
            table, int(rating) - 1 if rating.isdecimal() else 2, self.unknown
        )

    def _with_columns(self, table: Table) -> tuple[Table, dict[Role, int]]:
        if not len(table):
            if table.piece_of in (None, table.name):  # Empty parts of a folder are usual.
                table.note("it has no rows, and adds nothing.")
            empty = Table.without_rows(table.name, 2)
            return replace(empty, notes=table.notes, piece_of=table.piece_of), ITEM_AND_RATING
        if self.wide:
            return as_long(table, self.chosen, self.scale, self.unknown)
        table = self.with_header(table)
        columns = find_rating_columns(table, self.chosen, ("user", "item", "rating"))
        return with_clock_joined(table, columns), columns
