"""A report in a notebook: the conclusion, with the rest folded beneath it."""

from rateagain.display import cards
from rateagain.evaluation.report.blocks import Finding, Section, Table, notes_in, summary_tables
from rateagain.evaluation.report.figures import margin, shown


def card(
    title: str, subject: str, conclusion: list[Finding], sections: list[Section], page: str
) -> str:
    notes = notes_in(sections)
    return cards.card(
        title,
        subject,
        *(cards.paragraph(evidence, lead=claim) for claim, evidence in conclusion),
        cards.notes(notes, most=len(notes)),
        cards.folded("The main tables", *map(_table, summary_tables(sections))),
        cards.folded("The full report, with every chart", cards.framed(title, page)),
    )


def _table(table: Table) -> cards.Html:
    rows = [
        [
            f"{shown(cell, column.form)}\N{NO-BREAK SPACE}{margin(cell, column.form)}".rstrip()
            for cell, column in zip(row, table.columns, strict=True)
        ]
        for row in table.rows
    ]
    header = [column.title for column in table.columns]
    is_text = [column.form == "text" for column in table.columns]
    return cards.table(table.title, header, rows, is_text, table.groups)
