"""JSON: records of a museum's API, which become rows, or linked data."""

import json
from collections.abc import Iterator
from typing import Any

from rateagain.errors import InputError
from rateagain.files.catalogs import limits
from rateagain.files.frames import table_of_records
from rateagain.files.json_tables import json_documents, json_records
from rateagain.files.table import HeaderTest, Table

_ENVELOPES = ("data", "records", "results", "items", "objects", "artObjects", "artObject", "record")


def parse_json(text: bytes, name: str) -> list[Any]:
    documents, _ = json_documents(text.decode(), name)
    for depth, _ in enumerate(levels(documents)):
        if depth > limits.DEEPEST:
            raise limits.too_deep(name)
    if b"\\ud" in text or b"\\uD" in text:
        try:
            json.dumps(documents, ensure_ascii=False).encode()
        except UnicodeError:
            raise InputError(f"{name}: a \\u escape is half a character. Export again.") from None
    return documents


def levels(documents: list[Any]) -> Iterator[list[Any]]:
    """The lists and objects at each depth."""
    level: list[Any] = [documents]
    while level:
        yield level
        level = [
            child
            for node in level
            for child in (node.values() if isinstance(node, dict) else node)
            if isinstance(child, dict | list)
        ]


def records_of(documents: list[Any], is_header: HeaderTest) -> tuple[list[Any], bool]:
    """The records, and whether they are a page or one record of a set that spans files."""
    if len(documents) != 1 or isinstance(documents[0], list):
        return (documents[0] if len(documents) == 1 else documents), False
    document = documents[0]
    if not isinstance(document, dict):
        return [], False
    if is_header([key for key, value in document.items() if isinstance(value, str | int)]):
        return [document], True
    for inner in map(document.get, _ENVELOPES):
        if isinstance(inner, dict | list):
            return (inner if isinstance(inner, list) else [inner]), True
    if all(isinstance(value, dict) and is_header(list(value)) for value in document.values()):
        return [{"id": key} | record for key, record in document.items()], False
    return json_records(document, is_header), False


def table_of_json(records: list[Any], name: str) -> Table:
    rows = [with_addresses(_flat(each)) if isinstance(each, dict) else each for each in records]
    return table_of_records(rows, name, "record")


def _flat(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict) and "name" not in value:
            flat |= _flat(value, f"{prefix}{key}.")
        elif isinstance(value, bool):
            flat[prefix + key] = str(value)
        else:
            flat[prefix + key] = None if value == [] else value
    return flat


def with_addresses(row: dict[str, Any]) -> dict[str, Any]:
    """The Art Institute of Chicago gives ids, from which its documentation builds addresses."""
    if str(row.get("api_link")).startswith("https://api.artic.edu/api/v1/artworks/"):
        row["link"] = f"https://www.artic.edu/artworks/{row.get('id')}"
        if image := row.get("image_id"):
            row["picture"] = f"https://www.artic.edu/iiif/2/{image}/full/843,/0/default.jpg"
    return row
