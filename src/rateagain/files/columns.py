"""Which column holds the user, the item, the rating, and so on."""

import polars as pl

from rateagain.data.glances import all_match
from rateagain.data.vocabulary import id_column
from rateagain.errors import InputError, not_one_of
from rateagain.files.column_names import Choices, Column, Role, plain_name, usual_role
from rateagain.files.table import Table, quoted
from rateagain.words import first_of

_INDEX_NAMES = ("", "unnamed0", "index")
# What pandas and NumPy write for whole numbers that were once floats.
_FLOAT_ID = r"^(?:[0-9]+\.0+|[0-9]\.[0-9]{18}e\+[0-9]{2})$"
_MOST_LISTED = 12


def position_of(table: Table, column: Column) -> int:
    """A name wins over a position, because a wide sheet's columns may be named by numbers."""
    header = table.header or ()
    if isinstance(column, str):
        for spell in (str, plain_name):
            if found := [at for at, name in enumerate(header) if spell(name) == spell(column)]:
                return _only(table, found, f"be {quoted(column)}", "Give its position instead")
    if isinstance(column, int) or column.isdecimal():
        if 1 <= int(column) <= table.width:
            return int(column) - 1
        problem = f"there is no column {column}. Positions run from 1 to {table.width}."
    elif header:
        problem = str(not_one_of("column", column, header[:100]))
    else:
        problem = f"no header names a column {quoted(column)}. Give its position, from 1."
    raise InputError(f"{table.name}: {problem}")


def named_columns(table: Table, chosen: Choices) -> dict[Role, int]:
    """For the roles in `chosen`: the caller's column, else the one with a usual name, if any."""
    found: dict[Role, int] = {}
    for role, column in chosen.items():
        if column is not None:
            position = position_of(table, column)
            if position in found.values():
                raise InputError(
                    f"{table.name}: {table.title(position)} is given two roles. "
                    f"Choose another with --{role}-column."
                )
            found[role] = position
    usual = {at: usual_role(name) for at, name in enumerate(table.header or ())}
    for role in [role for role in chosen if role not in found]:
        tiers = {
            at: match[1]
            for at, match in usual.items()
            if match and match[0] == role and at not in found.values()
        }
        if best := [at for at, tier in tiers.items() if tier == min(tiers.values())]:
            has_flag = role not in ("kind", "at_random")
            cure = f"Choose one with --{role}-column" if has_flag else "Rename one"
            found[role] = _only(table, best, f"hold the {role}", cure)
    return found


def spare_columns(table: Table, found: dict[Role, int]) -> list[int]:
    """The columns without a role, leaving out the row numbers that pandas and R write."""
    return [
        position
        for position in range(table.width)
        if position not in found.values() and not is_index(table, position)
    ]


def is_index(table: Table, position: int) -> bool:
    name = table.header[position] if table.header else "none"
    return name == "__index_level_0__" or (position == 0 and plain_name(name) in _INDEX_NAMES)


def with_required(
    table: Table, found: dict[Role, int], required: tuple[Role, ...], may_follow: int = 0
) -> dict[Role, int]:
    """Give the required roles that no name settled to the spare columns, in order.

    Under a header that is a guess, made only if at most `may_follow` columns are left over.
    """
    missing = [role for role in required if role not in found]
    spare = spare_columns(table, found)
    if table.header is None:
        is_clear = len(spare) >= len(missing)
    else:
        spare = [at for at in spare if usual_role(table.header[at]) is None]
        is_clear = 0 <= len(spare) - len(missing) <= may_follow
    if missing and not is_clear:
        raise _missing(table, missing if table.header else missing[len(spare) :])
    guessed = dict(zip(missing, spare, strict=False))
    if table.header is None and len(spare) > len(guessed):
        for role, position in guessed.items():
            if len(table) > 1 and not table.column(position).count():
                raise InputError(
                    f"{table.name}: with no header, {table.title(position)} would be the {role}, "
                    f"but it is empty. Remove it, or give the positions with {_flags(missing)}."
                )
    if guessed and table.header is not None:
        guesses = ", ".join(f"{table.title(at)} as the {role}" for role, at in guessed.items())
        table.note(f"took {guesses}. If that is wrong, use {_flags(missing)}.")
    return found | guessed


def ids_in(table: Table, position: int, role: Role) -> pl.Series:
    """A column of ids, none of them empty."""
    column = table.column(position)
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration):
        raise InputError(
            f"{table.name}: {table.title(position)} holds {column.dtype} values, not ids. "
            f"Convert it to text, or choose another with --{role}-column."
        )
    if column.has_nulls():
        raise table.error(
            column.is_null().arg_true()[0],
            f"no {role} in {table.title(position)}. Fill it in, or remove the row.",
        )
    if table.is_sheet and all_match(column, _FLOAT_ID):
        table.note_rows(column.is_not_null(), "read {rows} such as 7.0 as 7", f"{role} id")
        whole = column.str.replace(r"\.0+$", "")
        return whole.zip_with(~whole.str.contains("e"), id_column(column.cast(pl.Float64)))
    return column


def _only(table: Table, positions: list[int], what: str, cure: str) -> int:
    if len(positions) > 1:
        first, second = (f"{table.title(at)} (number {at + 1})" for at in positions[:2])
        raise InputError(f"{table.name}: both {first} and {second} could {what}. {cure}.")
    return positions[0]


def _flags(roles: list[Role]) -> str:
    return ", ".join(f"--{role}-column" for role in roles)


def _missing(table: Table, roles: list[Role]) -> InputError:
    cells = table.header or table.cells.row(0)
    listing = first_of(cells, _MOST_LISTED, quoted)
    problem = (
        f"no {' or '.join(roles)} column among {listing}. Name the columns with {_flags(roles)}; "
        "if the cells were split wrongly, give --separator."
    )
    return (
        table.error(0, problem) if table.header is None else InputError(f"{table.name}: {problem}")
    )
