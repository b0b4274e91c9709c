"""Results as an xlsx workbook, where accents and ids such as 007 survive a double click."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

import polars as pl

from rateagain.errors import InputError

MOST_ROWS = 2**20 - 1
_LONGEST_CELL = 2**15 - 1
_WIDEST_COLUMN = 60
_CURE = "Write .csv or .parquet instead."
_OPTIONS = {
    "constant_memory": True,
    "default_date_format": "yyyy-mm-dd hh:mm:ss",
    "nan_inf_to_errors": True,
    "remove_timezone": True,
}


def write_workbook(frames: Iterable[pl.DataFrame], stream: BinaryIO, folder: Path) -> None:
    from xlsxwriter import Workbook

    table = _as_one_sheet(frames)
    with (
        TemporaryDirectory(dir=folder, prefix=".parts") as spool,
        Workbook(stream, _OPTIONS | {"tmpdir": spool}) as workbook,
    ):
        sheet = workbook.add_worksheet()
        # Left to itself, it would make formulas and links of text that looks like them.
        sheet.add_write_handler(str, type(sheet).write_string)
        sheet.freeze_panes(1, 0)
        for position, column in enumerate(table):
            width = max(len(column.name), _longest(column.head(1000).cast(pl.String)))
            sheet.set_column(position, position, min(width + 2, _WIDEST_COLUMN))
        sheet.write_row(0, 0, table.columns, workbook.add_format({"bold": True}))
        for number, row in enumerate(table.iter_rows(), start=1):
            sheet.write_row(number, 0, row)


def _as_one_sheet(frames: Iterable[pl.DataFrame]) -> pl.DataFrame:
    parts, rows = [], 0
    for frame in frames:
        rows += frame.height
        if rows > MOST_ROWS:
            raise InputError(f"A workbook's sheet holds only {MOST_ROWS:,} rows. {_CURE}")
        if any(_longest(text) > _LONGEST_CELL for text in frame.select(pl.col(pl.String))):
            raise InputError(f"A workbook's cell holds only {_LONGEST_CELL:,} characters. {_CURE}")
        # A workbook would round a time, perhaps up, and so make it the newer on import.
        frame = frame.with_columns(pl.selectors.datetime().dt.truncate("1ms"))
        # By way of text, so that 4.2 does not become 4.199999809.
        parts.append(frame.with_columns(pl.col(pl.Float32).cast(pl.String).cast(pl.Float64)))
    return pl.concat(parts, how="vertical_relaxed") if parts else pl.DataFrame()


def _longest(text: pl.Series) -> int:
    return int(text.str.len_chars().to_frame().max().item() or 0)
