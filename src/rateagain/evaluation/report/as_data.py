"""A report's sections as plain lists and dicts."""

import math
from typing import Any

from rateagain.evaluation.report.blocks import (
    Cell,
    Chart,
    Estimate,
    Section,
    Table,
    blocks_in,
    notes_in,
)


def contents(sections: list[Section]) -> dict[str, Any]:
    return {
        "notes": notes_in(sections),
        "tables": {block.key: _table(block) for block in blocks_in(sections, Table)},
        "charts": {block.key: _chart(block) for block in blocks_in(sections, Chart)},
        "sections": [
            {"key": key, "title": title, "text": [text for text in own if isinstance(text, str)]}
            for key, title, own in sections
        ],
    }


def _table(table: Table) -> dict[str, Any]:
    rows = [
        {column.key: _plain(cell) for column, cell in zip(table.columns, row, strict=True)}
        for row in table.rows
    ]
    return {"title": table.title, "caption": table.caption, "rows": rows}


def _chart(chart: Chart) -> dict[str, Any]:
    points = [
        {"panel": title, "series": series.name, chart.x.key: _plain(x), chart.y.key: _plain(y)}
        for title, own in chart.panels
        for series in own
        for x, y in series.points
    ]
    return {"title": chart.title, "caption": chart.caption, "rows": points}


def _plain(cell: Cell) -> Any:
    if isinstance(cell, Estimate):
        parts = {name: _plain(part) for name, part in cell._asdict().items()}
        return None if parts["value"] is None else parts
    if isinstance(cell, float):
        return float(f"{cell:.6g}") if math.isfinite(cell) else None
    return cell
