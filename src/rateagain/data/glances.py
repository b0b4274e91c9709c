"""Quick looks at a column, to skip Polars queries that would change nothing.

A query takes 30 to 100 microseconds to plan, however short its column.
"""

import math
import re

import polars as pl

_FEW = 1000
"""Up to here, Python has looked at every cell before Polars has planned its query."""


def is_plainly_tidy(text: pl.Series) -> bool:
    """Whether a few cells are ASCII, with no padding, and null where they are empty."""
    if len(text) > _FEW:
        return False
    cells = text.to_list()
    if text.has_nulls():
        cells = [cell for cell in cells if cell is not None]
    return all(cells) and "".join(cells).isascii() and list(map(str.strip, cells)) == cells


def is_ascii(text: pl.Series) -> bool:
    if len(text) > _FEW:
        return text.str.len_bytes().equals(text.str.len_chars())
    return _joined(text).isascii()


def holds_any(text: pl.Series, characters: str) -> bool:
    if len(text) > _FEW:
        return text.str.contains_any(list(characters)).any()
    return any(map(_joined(text).__contains__, characters))


def all_match(text: pl.Series, pattern: str) -> bool:
    """Whether every filled cell does. Python must read `pattern` as Polars does."""
    if len(text) and text[0] is not None and not re.search(pattern, text[0]):
        return False
    return text.str.contains(pattern).all()


def _joined(text: pl.Series) -> str:
    return "".join(filter(None, text.to_list()))


def is_plainly_finite(numbers: pl.Series) -> bool:
    return math.isfinite(numbers.sum())
