"""Several sources read as one. An option holds for those that it fits."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from rateagain.data.ratings import Ratings
from rateagain.errors import InputError
from rateagain.files.column_names import Choices, Column, Role, plain_name, role_of
from rateagain.files.columns import position_of
from rateagain.files.content import is_utf8, read_content
from rateagain.files.folders import Member, is_folder, members_of
from rateagain.files.frames import is_frame
from rateagain.files.model_file import is_model_file
from rateagain.files.sheets import OWN_COLUMNS, heads_questions, starts_as_sheet
from rateagain.files.sources import cells_of_content, name_of, read_cells
from rateagain.files.table import HeaderTest, Table, quoted
from rateagain.files.workbooks import is_workbook


def listed(source: Any) -> list[Any]:
    """The sources that `source` stands for. A list of rows is one, and a folder is its files."""
    if isinstance(source, list | tuple) and source and all(map(_is_source, source)):
        given = source
    elif _is_path(source) and is_folder(source):
        given = [source]
    else:
        return [source]
    sources: dict[object, Any] = {}
    for entry in given:
        for each in members_of(entry) if _is_path(entry) and is_folder(entry) else [entry]:
            name = name_of(os.fspath(each)) if _is_path(each) else f"Source {len(sources) + 1}"
            if _is_path(each) and is_model_file(each):
                raise InputError(
                    f"{name} is a saved model. Give the ratings that it was fitted to."
                )
            if (identity := _identity(each)) in sources:
                raise InputError(
                    f"{name} is given twice, and would agree with itself. Give it once."
                )
            sources[identity] = each
    return list(sources.values())


def names_of(sources: Sequence[Any]) -> str:
    """What `listed` gave, as the user named it."""
    named = (each.folder if isinstance(each, Member) else each for each in sources)
    names = (
        name_of(os.fspath(each)) if _is_path(each) else f"source {number}"
        for number, each in enumerate(named, 1)
    )
    return ", ".join(dict.fromkeys(names))


def _is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def _is_source(entry: Any) -> bool:
    if isinstance(entry, list):
        return bool(entry) and isinstance(entry[0], list | tuple | Mapping)
    return _is_path(entry) or isinstance(entry, Ratings) or is_frame(entry)


def _identity(source: Any) -> object:
    if not _is_path(source):
        return id(source)
    with suppress(OSError, ValueError, RuntimeError):  # Reading it will say what is wrong.
        status = Path(source).expanduser().stat()
        return status.st_dev, status.st_ino or os.fspath(source)
    return os.fspath(source)


def cells_of_each(
    sources: Mapping[int, Any],
    is_header: HeaderTest,
    least_columns: int,
    separator: str | None,
    encoding: str | None,
    sheet: str | int | None,
    has_others: bool = False,
) -> dict[int, Table]:
    """`read_cells` for each source, by its number.

    A sheet that none of them has is an error, unless `has_others` that it may be meant for.
    """
    tables, misfits, tried = {}, [], 0
    for number, source in sources.items():
        if not _is_path(source):
            table = read_cells(source, is_header, least_columns, None, None, None)
            tables[number] = replace(table, name=f"source {number + 1}")
            continue
        name = name_of(os.fspath(source))
        data = read_content(os.fspath(source), name)
        if sheet is not None and is_workbook(data):
            tried += 1
            try:
                tables[number] = cells_of_content(
                    data, name, is_header, least_columns, None, None, sheet
                )
                continue
            except InputError as error:
                misfits.append(error)
        tables[number] = cells_where_fitting(
            data, name, is_header, least_columns, separator, encoding
        )
        if has_others and sheet is not None and is_workbook(data):
            tables[number].note(f"it has no sheet {quoted(sheet)}, so its usual one was read.")
    if sheet is not None and len(misfits) == tried and not has_others:
        raise misfits[0] if misfits else InputError("No file is a workbook. Leave out --sheet.")
    return tables


def cells_where_fitting(
    data: bytes,
    name: str,
    is_header: HeaderTest,
    least_columns: int,
    separator: str | None,
    encoding: str | None,
    piece_of: str | None = None,
) -> Table:
    """`cells_of_content`, with a separator and an encoding that may be another file's."""
    read = partial(cells_of_content, data, name, is_header, least_columns, piece_of=piece_of)
    encoding = None if encoding is None or is_utf8(data) else encoding
    if separator is not None and not starts_as_sheet(data):
        with suppress(InputError):
            if (table := read(separator, encoding, None)).width >= least_columns:
                return table
    return read(None, encoding, None)


def choices_for_each(tables: Sequence[Table], chosen: Choices) -> list[Choices]:
    """Where a chosen column does not fit a table, the usual names decide."""
    choices = [dict(chosen) for _ in tables]
    for role, column in chosen.items():
        if column is None or len(tables) < 2:
            continue
        fits = [column_fits(table, column) for table in tables]
        if not any(fits):
            position_of(next((table for table in tables if len(table)), tables[0]), column)
            continue
        # A position is meant for the tables whose header does not settle the role, if any.
        needs = [fit and not _names(table, role) for fit, table in zip(fits, tables, strict=True)]
        if str(column).isdecimal() and any(needs):
            fits = needs
        for own, fit in zip(choices, fits, strict=True):
            own[role] = column if fit else None
    return list(choices)


def fitting(table: Table, chosen: Choices) -> Choices:
    return {
        role: column if column is not None and column_fits(table, column) else None
        for role, column in chosen.items()
    }


def column_fits(table: Table, column: Column) -> bool:
    is_own = str(column).isdecimal() or plain_name(str(column)) in OWN_COLUMNS
    if is_own and heads_questions(table.header):
        return False
    with suppress(InputError):
        return position_of(table, column) >= 0
    # A name that two columns share fits too, so that its error is shown.
    return plain_name(str(column)) in map(plain_name, table.header or ())


def _names(table: Table, role: Role) -> bool:
    return role in map(role_of, table.header or ())
