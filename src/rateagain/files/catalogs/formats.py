"""Which files a folder offers, and what a file's first bytes say that it is."""

import os
import re
from codecs import BOM_UTF8
from pathlib import Path

from rateagain.errors import InputError
from rateagain.files.catalogs import limits
from rateagain.files.catalogs.names import word_set
from rateagain.files.content import as_utf8, is_utf8, regular_file
from rateagain.files.json_tables import is_json

_TURTLE_FAMILY = word_set("ttl nt nq trig n3")
_SUFFIXES = _TURTLE_FAMILY | word_set(
    "csv tsv dat item xlsx parquet json jsonl ndjson jsonld rdf owl xml"
)
_XML = re.compile(rb"\s*<(?:\?xml|!--|!DOCTYPE|html|[\w:.-]+\s+[\w:]+\s*=)", re.IGNORECASE)
_TURTLE = re.compile(
    rb"(?:\s|#.*+)*+(?:@prefix\s|@base\s|(?i:prefix\s+[\w.-]*:|base)\s*<"
    rb"|(?:<[^<>\n]*>|_:\S+)[ \n]+(?:<|a\s))"
)
_DECLARED = re.compile(rb"""<\?xml[^>]*encoding=["']((?i:iso|windows)[\w-]+)""")


def suffix(path: str | Path) -> str:
    return Path(str(path).lower().removesuffix(".gz")).suffix.removeprefix(".")


def files_in(folder: Path) -> list[Path]:
    """Those that may be catalogues, at any depth, without hidden files and editors' locks."""
    found = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "__"))]
        found += [Path(parent, name) for name in files if not name.startswith((".", "~$"))]
    return sorted(path for path in found if suffix(path) in _SUFFIXES and path.is_file())


def check_size(path: str) -> None:
    if (file := regular_file(path)) and file.stat().st_size > limits.LARGEST_FILE:
        raise InputError(
            f"{path}: larger than {limits.LARGEST_FILE // 2**30} GiB. Export fewer properties, "
            "or divide it into several files."
        )


def syntax_of(data: bytes, path: str) -> str:
    """`table`, `json`, `xml`, or the suffix of a syntax like Turtle."""
    # What matters here is ASCII, so this serves for UTF-16 too.
    head = data[: 2**16].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").replace(b"\r", b"\n")
    if _XML.match(head):
        return "xml"
    if is_json(head):
        return "json"
    if suffix(path) in ("nq", "trig"):
        return suffix(path)
    return "ttl" if suffix(path) in _TURTLE_FAMILY or _TURTLE.match(head) else "table"


def utf8_text(data: bytes, name: str, encoding: str | None) -> bytes:
    """`as_utf8` for a document, which may declare its encoding and has no cells."""
    if declared := _DECLARED.match(data):
        encoding = encoding or declared[1].decode()
    if encoding is None and b"\r" not in data and is_utf8(data):
        return data.replace(BOM_UTF8, b"")
    return as_utf8(data, name, encoding)[0]
