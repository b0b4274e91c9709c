"""Ratings that were typed with their unit: 4/5, 4 out of 5, 4 stars, or a row of stars."""

from dataclasses import replace

import polars as pl

from rateagain.files.table import Table, quoted

_UNITS = r"stars?|sterne?|étoiles?|estrell?as?|stell[ae]|ster(?:ren)?|points?|pts?|[*★⭐]\ufe0f?"
_TYPED = (
    r"(?i)^(?<rating>\d+(?:[.,]\d+)?)(?:\s*(?:/|out of|of|von|sur|de|su|van)\s*(?<top>\d+))?"
    rf"\s*(?:{_UNITS})?$"
)
_ROW_OF_STARS = r"^(?:[★⭐]\ufe0f?)+½?☆*$"


def with_plain_ratings(table: Table, position: int, unknown: str | None) -> Table:
    """For a column of text."""
    cells = table.column(position)
    typed = cells.drop_nulls().unique(maintain_order=True)
    typed = typed.filter(typed.ne_missing(unknown))
    rating, top = typed.str.extract_groups(_TYPED).struct.unnest().get_columns()
    stars = typed.str.count_matches("[★⭐]") + typed.str.contains("½") / 2
    rating = stars.cast(pl.String).zip_with(typed.str.contains(_ROW_OF_STARS), rating)
    if len(has_top := top.is_not_null().arg_true()):
        table.refuse(
            cells.is_in(typed.filter(top != top[has_top[0]]).implode()),
            position,
            f"{{cell}} is on another scale than {quoted(typed[has_top[0]])}. Put all on one.",
        )
    is_changed = (rating != typed).fill_null(False)
    typed, rating = typed.filter(is_changed), rating.filter(is_changed)
    if not len(typed):
        return table
    table.note_rows(cells.is_in(typed.implode()), "read {rows} as the number of stars or points")
    return replace(table, cells=table.cells.with_columns(cells.replace(typed, rating)))
