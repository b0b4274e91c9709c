"""HTML for a notebook's cell.

Styles are inline, so none reaches the rest of the page. No colour is set for text, and lines are a
translucent grey, so it suits any theme. Every function escapes the text that it is given.
"""

from collections.abc import Iterable, Sequence
from html import escape
from typing import TYPE_CHECKING, NewType

if TYPE_CHECKING:
    import polars as pl

Html = NewType("Html", str)

_LINE = "1px solid rgba(128,128,128,.4)"
_CELL = "padding:.25em .7em;border:0;background:none;vertical-align:top"
_SHOWN_ROWS, _SHOWN_NOTES, _LONGEST_CELL = 5, 5, 60


def card(title: str, subject: str, *parts: Html) -> Html:
    # The classes keep MathJax away from ids with dollar signs.
    return Html(
        '<div class="tex2jax_ignore mathjax_ignore" style="max-width:62em;margin:.3em 0;'
        f'padding:.6em 1em;border:{_LINE};border-radius:6px;line-height:1.45;overflow-x:auto">'
        f"{paragraph(subject, lead=title)}{''.join(parts)}</div>"
    )


def paragraph(text: str, lead: str = "") -> Html:
    strong = f'<strong style="margin-right:.3em">{_escaped(lead)}</strong> ' if lead else ""
    return Html(f'<div style="margin:.35em 0">{strong}{_escaped(text)}</div>')


def notes(texts: Sequence[str], most: int = _SHOWN_NOTES) -> Html:
    more = [f"and {len(texts) - most:,} more, in .notes"] * (len(texts) > most)
    return Html("".join(paragraph(text, lead="Note:") for text in [*texts[:most], *more]))


def table(
    title: str,
    header: Sequence[str],
    rows: Iterable[Sequence[str]],
    is_text: Sequence[bool],
    groups: Sequence[tuple[str, int]] = (),
) -> Html:
    """`groups` are headings over the columns, each with how many it spans."""

    def line(tag: str, cells: Sequence[str], style: str = "") -> str:
        return "".join(
            f'<{tag} style="{_CELL};text-align:{"left" if is_left else "right"}{style}">'
            f"{_escaped(cell)}</{tag}>"
            for cell, is_left in zip(cells, is_text, strict=True)
        )

    over = "".join(
        f'<th colspan="{span}" style="{_CELL};text-align:center">{_escaped(group)}</th>'
        for group, span in groups
    )
    head = f"<tr>{over}</tr>" * any(group for group, _ in groups)
    head += f"<tr>{line('th', header, f';border-bottom:{_LINE}')}</tr>"
    body = "".join(f"<tr>{line('td', row)}</tr>" for row in rows)
    return Html(
        f'<div style="margin:.7em 0 .2em;font-style:italic">{_escaped(title)}</div>'
        '<table style="margin:0 0 .6em;border:0;border-collapse:collapse;table-layout:auto;'
        'color:inherit;font-variant-numeric:tabular-nums">'
        f'<thead style="border:0">{head}</thead><tbody>{body}</tbody></table>'
    )


def first_rows(title: str, frame: "pl.DataFrame", most: int = _SHOWN_ROWS) -> Html:
    if frame.is_empty():
        return Html("")
    rows = [[_cell(value) for value in row] for row in frame.head(most).rows()]
    return table(title, frame.columns, rows, [not kind.is_numeric() for kind in frame.dtypes])


def folded(summary: str, *parts: Html) -> Html:
    return Html(
        '<details style="margin:.35em 0"><summary style="display:list-item;cursor:pointer">'
        f"{_escaped(summary)}</summary>{''.join(parts)}</details>"
    )


def framed(title: str, page: str) -> Html:
    """A whole page, which keeps its styles to itself."""
    return Html(
        f'<iframe sandbox title="{_escaped(title)}" srcdoc="{_escaped(page)}" '
        'style="width:100%;height:44em;margin-top:.5em;border:0"></iframe>'
    )


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{round(value, 3):,g}"
    text = "-" if value is None else f"{value:,}" if type(value) is int else str(value)
    return text if len(text) <= _LONGEST_CELL else f"{text[: _LONGEST_CELL - 1]}…"


def _escaped(text: str) -> str:
    # A file's name need not be valid Unicode, which a notebook could not save.
    return escape(text.encode(errors="replace").decode())
