"""A report's summary for a terminal."""

from itertools import groupby
from textwrap import wrap

from rich.cells import cell_len

from rateagain.evaluation.report.blocks import (
    Column,
    Finding,
    Section,
    Table,
    notes_in,
    summary_tables,
)
from rateagain.evaluation.report.figures import margin, shown

_GAP = "  "


def summary(
    heading: list[str], conclusion: list[Finding], sections: list[Section], width: int
) -> str:
    parts = [[line for text in heading for line in wrap(text, width)]]
    parts += [_hanging("* ", f"{claim} {evidence}", width) for claim, evidence in conclusion]
    parts += [[*wrap(table.title, width), *_grid(table)] for table in summary_tables(sections)]
    parts += [_hanging("Note: ", note, width) for note in notes_in(sections)]
    return "\n\n".join("\n".join(lines) for lines in parts) + "\n"


def _hanging(mark: str, text: str, width: int) -> list[str]:
    indent = " " * len(mark)
    return wrap(text, width, initial_indent=mark, subsequent_indent=indent, break_on_hyphens=False)


def _grid(table: Table) -> list[str]:
    columns = [_aligned(table, place, column) for place, column in enumerate(table.columns)]
    groups = []
    for group, places in groupby(range(len(columns)), lambda place: table.columns[place].group):
        width = cell_len(_GAP.join(columns[place][0] for place in places))
        groups.append(f" {group} ".center(width, "-") if group else " " * width)
    lines = [_GAP.join(cells).rstrip() for cells in (groups, *zip(*columns, strict=True))]
    return [_GAP + line for line in lines if line]


def _aligned(table: Table, place: int, column: Column) -> list[str]:
    """The title and the cells of one column, all equally wide."""
    cells = [row[place] for row in table.rows]
    margins = [margin(cell, column.form) for cell in cells]
    room = max(map(len, margins), default=0)
    texts = [column.title] + [
        " ".join(shown(cell, column.form).splitlines()) + (f" {own:<{room}}" if room else "")
        for cell, own in zip(cells, margins, strict=True)
    ]
    width = max(map(cell_len, texts))
    gaps = [" " * (width - cell_len(text)) for text in texts]
    return [
        text + gap if column.form == "text" else gap + text
        for text, gap in zip(texts, gaps, strict=True)
    ]
