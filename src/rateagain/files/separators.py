"""Which character divides the cells of a text table."""

import re
from collections import Counter

from rateagain.errors import InputError
from rateagain.files.table import HeaderTest, is_number

SPACES = " "
"""Any run of spaces and tabs."""
NO_SEPARATOR = "\x1f"
"""A control character that text does not hold, so that every line is one cell."""

# A tie goes to the earlier one: a comma may be a decimal comma, and spaces come last.
_MARKS = ("\t", "::", ";", "|", ",")
_NAMES = {
    "tab": "\t",
    "\\t": "\t",
    "space": SPACES,
    "comma": ",",
    "semicolon": ";",
    "pipe": "|",
}
_QUOTED = re.compile(r'"([^"]*)"')
_PUNCTUATION = re.compile(r"[\t:;|, ]")


def named_separator(given: str) -> str:
    separator = _NAMES.get(given.lower(), given)
    if not separator or set(separator) & set('"\r\n'):
        raise InputError(
            f"Cannot split lines at {given!r}. Give --separator a character such as ';', "
            "or the word tab or space."
        )
    return separator


def find_separator(head: list[str], is_header: HeaderTest, least_columns: int) -> str:
    """The separator that reveals a header, else the one that splits the lines most evenly."""
    lines = [
        _QUOTED.sub(lambda cell: _PUNCTUATION.sub("_", cell[1]), line) if '"' in line else line
        for line in head
        if line.strip()
    ]
    text = "\n".join(lines)
    # Words in a title can look like a header split at spaces.
    marks = [mark for mark in _MARKS if mark in text]
    for mark in marks:
        if any(mark in line and is_header(line.split(mark)) for line in lines):
            return mark
    if least_columns == 1:
        return NO_SEPARATOR
    splits = {mark: [line.split(mark) for line in lines] for mark in marks}
    splits[SPACES] = [line.split() for line in lines]
    for least in (least_columns, 2):
        fits = {separator: _fit(separator, rows, least) for separator, rows in splits.items()}
        best = max(fits, key=fits.__getitem__)
        if fits[best][0]:
            return best
    return NO_SEPARATOR


def _fit(separator: str, rows: list[list[str]], least_columns: int) -> tuple[float, int, int]:
    full = [row for row in rows if len(row) >= least_columns]
    alike = max(Counter(map(len, full)).values(), default=0)
    with_number = sum(any(map(is_number, row)) for row in full)
    # Titles, names and padding hold spaces, so spaces must win by far.
    return len(full) / (4 if separator == SPACES else 1), alike, with_number
