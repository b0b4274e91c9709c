"""The model file: named arrays and one JSON note, in safetensors, so loading runs no code."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load, save, save_file
from zlib_ng.zlib_ng import crc32

from rateagain.errors import InputError
from rateagain.files.atomic import replacing

FORMAT_VERSION = 1

_MARK = b'{"__metadata__":{"rateagain":'
_LENGTH_BYTES = 8
_Parts: TypeAlias = tuple[dict[str, NDArray[Any]], dict[str, str]]
"""The arrays and the metadata of a safetensors file."""


class Contents(NamedTuple):
    arrays: dict[str, NDArray[Any]]
    facts: dict[str, Any]
    """Anything that JSON can hold."""


def is_model_file(path: str | os.PathLike[str]) -> bool:
    """Whether the file starts as a model does. A pipe is never one: peeking would use it up."""
    file = Path(path).expanduser()
    try:
        if not file.is_file():
            return False
        with file.open("rb") as stream:
            return stream.read(_LENGTH_BYTES + len(_MARK))[_LENGTH_BYTES:] == _MARK
    except OSError:
        return False


def write_model_file(path: str | os.PathLike[str], contents: Contents) -> None:
    arrays, metadata = _sealed(contents)
    try:
        with replacing(path) as temporary:
            save_file(arrays, temporary, metadata)
    except (OSError, SafetensorError) as error:
        raise InputError(f"Cannot write {path}: {error}. Choose another place.") from error


def read_model_file(path: str | os.PathLike[str]) -> Contents:
    file = Path(path).expanduser()
    if not file.is_file():
        raise InputError(f"{path}: no such file. Check the name.")
    if not os.access(file, os.R_OK):
        raise InputError(f"{path}: no permission to read it.")
    if not is_model_file(file):
        raise InputError(
            f"{path}: not a rateagain model, or a truncated one. "
            "Make one with `rateagain fit RATINGS -o MODEL`."
        )

    def parts() -> _Parts:
        with safe_open(file, "numpy") as opened:
            names = opened.keys()
            return {name: opened.get_tensor(name) for name in names}, opened.metadata()

    return _unsealed(parts, path)


def as_bytes(contents: Contents) -> bytes:
    """What `write_model_file` would write."""
    return save(*_sealed(contents))


def from_bytes(content: bytes, name: str) -> Contents:
    def parts() -> _Parts:
        end = _LENGTH_BYTES + int.from_bytes(content[:_LENGTH_BYTES], "little")
        return load(content), json.loads(content[_LENGTH_BYTES:end])["__metadata__"]

    return _unsealed(parts, name)


def _sealed(contents: Contents) -> _Parts:
    arrays = {name: np.ascontiguousarray(array) for name, array in contents.arrays.items()}
    checksum = _checksum(Contents(arrays, contents.facts))
    note = {"format": FORMAT_VERSION, "checksum": checksum, "facts": contents.facts}
    return arrays, {"rateagain": json.dumps(note)}


def _unsealed(read: Callable[[], _Parts], path: str | os.PathLike[str]) -> Contents:
    try:
        arrays, metadata = read()
        note = json.loads(metadata["rateagain"])
        is_newer, contents = note["format"] > FORMAT_VERSION, Contents(arrays, note.get("facts"))
        is_whole = is_newer or note["checksum"] == _checksum(contents)
    except (SafetensorError, ValueError, KeyError, TypeError) as error:
        raise damaged(path) from error
    if is_newer:
        raise InputError(
            f"{path}: saved by a newer rateagain, in format {note['format']}; this one reads up to "
            f"format {FORMAT_VERSION}. Upgrade rateagain."
        )
    if not is_whole:
        raise damaged(path)
    return contents


def damaged(path: str | os.PathLike[str]) -> InputError:
    return InputError(
        f"{path}: this model is truncated or damaged. Copy it again, or fit it again."
    )


def _checksum(contents: Contents) -> int:
    checksum = crc32(json.dumps(contents.facts, sort_keys=True).encode())
    for name in sorted(contents.arrays):
        checksum = crc32(contents.arrays[name].data, checksum)
    return checksum
