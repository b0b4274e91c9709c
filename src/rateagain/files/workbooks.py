"""One sheet of an Excel workbook."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace

from rateagain.errors import InputError, not_one_of
from rateagain.files import limits
from rateagain.files.table import HeaderTest, Table, quoted

_ZIP = b"PK\x03\x04"
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_DIMENSION = re.compile(rb'<dimension ref="(?:[A-Z]+\d+:)?([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)>')
_ERROR_CELL = re.compile(rb'<c r="([A-Z]{1,3}\d{1,9})"[^<>]* t="e"')


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


def read_workbook(
    data: bytes, name: str, sheet: str | int | None, is_header: HeaderTest, least_columns: int
) -> Table:
    """The named sheet, else the first that has a known header, is visible and is wide enough."""
    import fastexcel

    hidden: set[str] = set()
    error_at = None

    def load(title: str) -> Table:
        # Without `skip_rows`, leading empty rows are left out and the row numbers shift.
        loaded = book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string")
        if loaded.visible != "visible":
            hidden.add(title)
        return Table.of_columns(name, loaded.to_polars().get_columns(), None, "row").trimmed()

    def fit(title: str) -> tuple[bool, bool, bool]:
        table = filled[title]
        has_header = any(map(is_header, table.cells.head(limits.HEAD_ROWS).rows()))
        return has_header, title not in hidden, table.width >= least_columns

    try:
        for xml in _worksheets(data, name):
            _check_size(xml, name)
            error_at = error_at or _first_error(xml)
        book = fastexcel.read_excel(data)
        titles = book.sheet_names if sheet is None else [_title(book.sheet_names, sheet, name)]
        filled = {title: table for title in titles if len(table := load(title))}
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, RuntimeError):
        raise InputError(
            f"{name}: not a workbook that can be opened. If it is an archive, unpack it; "
            "otherwise save it again as xlsx, without a password."
        ) from None
    if not filled:
        return Table.of_columns(name, [], None, "row")
    title = max(filled, key=fit)
    table = filled.pop(title)
    if error_at:
        table.note(f"errors such as #DIV/0! count as empty. A sheet has one in cell {error_at}.")
    if filled:
        others = ", ".join(map(quoted, filled))
        table.note(f"read the sheet {quoted(title)}, and not {others}. Choose with --sheet.")
    return replace(table, name=f"{name}, sheet {quoted(title)}") if filled else table


def _worksheets(data: bytes, name: str) -> Iterator[bytes]:
    if not data.startswith(_ZIP):
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.check_unpacked(name, len(data), sum(part.file_size for part in archive.infolist()))
        for part in archive.namelist():
            if part.startswith("xl/worksheets/"):
                yield archive.read(part)


def _check_size(xml: bytes, name: str) -> None:
    """One stray cell in a far corner would make the reader allocate the whole rectangle."""
    rows, columns = _extent(_DIMENSION.findall(xml[:4096]))
    # The stated size also counts cells that are only formatted.
    if not 0 < rows * columns <= len(xml):
        rows, columns = _extent(_FILLED_CELL.findall(xml))
        limits.check_shape(name, rows, columns, len(xml))


def _first_error(xml: bytes) -> str | None:
    """The reader gives a failed formula as an empty cell."""
    found = _ERROR_CELL.search(xml) if b't="e"' in xml else None
    return found[1].decode() if found else None


def _extent(cells: list[tuple[bytes, bytes]]) -> tuple[int, int]:
    letters = max((column for column, _ in cells), key=lambda name: (len(name), name), default=b"")
    columns = sum((letter - ord("@")) * 26**place for place, letter in enumerate(letters[::-1]))
    return max((int(row) for _, row in cells), default=0), columns


def _title(titles: list[str], sheet: str | int, name: str) -> str:
    by_position = {str(position): title for position, title in enumerate(titles, 1)}
    by_name = {title.casefold(): title for title in titles}
    known = by_position if isinstance(sheet, int) else by_position | by_name
    if (title := known.get(str(sheet).casefold())) is None:
        raise InputError(f"{name}: {not_one_of('sheet', sheet, titles)}")
    return title
