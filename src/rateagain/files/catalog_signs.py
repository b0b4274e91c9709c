"""Telling a catalogue that was given in place of ratings from a faulty ratings file."""

from pathlib import Path

from rateagain.errors import InputError
from rateagain.files.column_names import header_test, role_of
from rateagain.files.numbers import as_numbers
from rateagain.files.sources import read_table
from rateagain.progress import without_warnings

_MOST_FOR_A_HINT = 20 * 2**20
"""Bytes. A larger file may have been refused for its very size."""


def may_be_catalog(path: str) -> bool:
    """For a source that did not read as ratings: whether it shows no sign of holding any."""
    file = Path(path).expanduser()
    if not file.is_file():
        return file.is_dir() and not any(file.rglob("*.parquet"))
    is_graph = file.suffix.lower() in (".ttl", ".rdf", ".nt", ".owl", ".xml", ".jsonld")
    if file.stat().st_size > _MOST_FOR_A_HINT:
        return is_graph
    try:
        with without_warnings():
            table = read_table(path, header_test({"user": None, "item": None, "rating": None}))
    except InputError:
        return is_graph
    roles = set(map(role_of, table.header or ()))
    if not len(table) or roles & {"user", "rating"}:
        return False
    return (
        table.width < 3
        or table.column(2).dtype.is_nested()
        or not as_numbers(table.column(2)).count()
    )
