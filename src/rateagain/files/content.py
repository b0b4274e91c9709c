"""From a file's name to its bytes, and from bytes to UTF-8."""

import gzip
import io
import os
import re
import sys
import zlib
from codecs import BOM_UTF8
from contextlib import suppress
from pathlib import Path

import polars as pl

from rateagain.errors import InputError
from rateagain.files import limits

STANDARD_INPUT = "-"
WESTERN = "cp1252"
"""Latin-1 as Windows extends it."""
GZIP_MARK = b"\x1f\x8b"

_CHUNK = 2**24
# Files that were joined end to end have a byte-order mark in the middle too.
_MARK_AT_AN_EDGE = re.compile(r'\ufeff(?:(?<![^\s",;|]\ufeff)|(?![^\s",;|]))')
_OPENING_FENCE = re.compile(rb"```\w*(?=\n)")
_QUOTED_CELL = re.compile(rb'(?<![^,\t\n])("(?:[^"]++|"")*+")(?![^,\t\r\n])')


def regular_file(source: object) -> Path | None:
    """The file that `source` names, if it can be peeked at. A pipe would be used up."""
    if isinstance(source, str | os.PathLike) and source != STANDARD_INPUT:
        with suppress(OSError, ValueError, RuntimeError):  # Reading it will say what is wrong.
            if (file := Path(source).expanduser()).is_file():
                return file
    return None


def damaged_gzip(name: str, error: Exception) -> InputError:
    return InputError(f"{name}: damaged gzip data ({error}). Copy the file again.")


def read_content(path: str, name: str) -> bytes:
    """The whole file, unpacked if it is gzip. Read once, from the start, so that pipes work."""
    try:
        if path == STANDARD_INPUT:
            data = sys.stdin.buffer.read()
        else:
            data = Path(path).expanduser().read_bytes()
    except FileNotFoundError:
        cure = "Download it first" if "://" in path else "Check the name and the folder"
        raise InputError(f"{name}: no such file. {cure}.") from None
    except IsADirectoryError:
        raise InputError(f"{name}: this is a folder. Name a file in it.") from None
    except (OSError, ValueError, RuntimeError) as error:
        cause = getattr(error, "strerror", error)
        raise InputError(f"{name}: cannot be read ({cause}). Check its name and rights.") from None
    return _unpacked(data, name) if data.startswith(GZIP_MARK) else data


def _unpacked(data: bytes, name: str) -> bytes:
    plain = io.BytesIO()
    try:
        with gzip.open(io.BytesIO(data)) as packed:
            while chunk := packed.read(_CHUNK):
                plain.write(chunk)
                limits.check_unpacked(name, len(data), plain.tell())
    except (OSError, EOFError, zlib.error) as error:
        raise damaged_gzip(name, error) from None
    return plain.getvalue()


def is_utf8(data: bytes) -> bool:
    """UTF-16 may be valid UTF-8 too, but is full of NUL."""
    with suppress(pl.exceptions.PolarsError):  # Python's own text may be four times the size.
        return b"\0" not in data and (data.isascii() or len(pl.Series([data]).cast(pl.String)) > 0)
    return False


def as_utf8(data: bytes, name: str, encoding: str | None) -> tuple[bytes, str]:
    """The text as UTF-8 with every line ending in a line feed, and the encoding that it had."""
    if encoding is None and is_utf8(data) and (data.isascii() or BOM_UTF8 not in data):
        text, encoding = data, "utf_8"
    else:
        decoded, encoding = _decoded(data, name, encoding)
        text = _MARK_AT_AN_EDGE.sub("", decoded.lstrip("\ufeff")).encode(errors="replace")
        if b"\0" in text:
            raise _not_text(name)
    if b"\r" in text:
        text = _with_line_feeds(text)
    return text if text.endswith(b"\n") else text + b"\n", encoding


def without_fence(text: bytes) -> bytes:
    """For text that was copied from a web page or a chat."""
    if fence := _OPENING_FENCE.match(text):
        return text[fence.end() :].rstrip().removesuffix(b"```") + b"\n"
    return text


def _with_line_feeds(text: bytes) -> bytes:
    """If the first line ends in a bare line feed, a return inside quotes is part of its cell."""
    keeps_quoted = 0 <= text.find(b"\n") < text.find(b"\r") - 1 and b'"' in text
    parts = _QUOTED_CELL.split(text) if keeps_quoted else [text]
    parts[::2] = [
        part.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        for part in parts[::2]
    ]
    return b"".join(parts)


def _decoded(data: bytes, name: str, encoding: str | None) -> tuple[str, str]:
    if encoding is None:
        from charset_normalizer import from_bytes

        # Left to choose among all code pages, it takes Western titles for cp1250. Ids are not
        # prose, so the default threshold for "mess" would refuse short files.
        matches = from_bytes(data, cp_isolation=["utf_8", "utf_16", WESTERN], threshold=1.0)
        # `best()` judges by looks too, and reads a UTF-8 minus sign as three Western letters.
        match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
        if match is None:
            raise _not_text(name)
        return str(match), match.encoding
    try:
        return data.decode(encoding), encoding
    except LookupError:
        raise InputError(
            f"Unknown encoding {encoding!r}. Give --encoding a name such as utf-8 or latin-1."
        ) from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"{name}, line {line}: the text is not {encoding}. Name another with --encoding."
        ) from None


def _not_text(name: str) -> InputError:
    return InputError(
        f"{name}: not a table in UTF-8, UTF-16 or Latin-1 text, Parquet or xlsx. "
        "If it is text, name its encoding with --encoding."
    )
