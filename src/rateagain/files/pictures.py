"""Matching a folder of pictures to the works of a catalogue."""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from rateagain.data.catalog import Catalog
from rateagain.errors import InputError
from rateagain.progress import log
from rateagain.words import counted

MEDIA_TYPES = {
    "jpg": "image/jpeg",
    "jpeg": "image/jpeg",
    "png": "image/png",
    "webp": "image/webp",
    "avif": "image/avif",
    "svg": "image/svg+xml",
    "gif": "image/gif",
    "bmp": "image/bmp",
    "tif": "image/tiff",
    "tiff": "image/tiff",
}
"""By extension. Of two files that differ only in that, the earlier is preferred."""

_ADDRESS = re.compile(r"(?i)https?://[^/?#\s\\]+(?=[/?#]|$)")
_UNPRINTABLE = re.compile("[\x00-\x1f\ud800-\udfff]")


def is_address(picture: str) -> bool:
    return _ADDRESS.match(picture) is not None


def extension(name: str) -> str:
    return name.rpartition(".")[2].lower() if "." in name else ""


def is_picture_path(path: str) -> bool:
    """Whether this names a picture below some folder, with nothing hidden on the way."""
    is_plain = all(part and not part.startswith(".") for part in path.split("/"))
    return is_plain and extension(path) in MEDIA_TYPES and not _UNPRINTABLE.search(path)


def picture_in(folder: Path, path: str) -> Path | None:
    """The picture file at `path`, if it really is inside the resolved `folder`."""
    if not is_picture_path(path):
        return None
    try:
        real = (folder / path).resolve(strict=True)
        is_inside = is_picture_path(real.relative_to(folder).as_posix())
        return real if is_inside and real.is_file() else None
    except (OSError, ValueError, RuntimeError):  # The last is a loop of links.
        return None


def with_pictures(catalog: Catalog, folder: str | os.PathLike[str]) -> Catalog:
    """The catalogue with each work's picture in `folder`, as a path relative to it.

    A file is found by the catalogue's own picture value, else by the work's id or the end of it.
    A work with no file keeps a picture on the web. A name that fits several works fits none.
    """
    files = _files_in(folder)
    concepts = catalog.concepts
    given = dict(concepts.select("id", "picture").drop_nulls().iter_rows())
    named = {id: value for id, value in given.items() if extension(_path(value)) in MEDIA_TYPES}
    works = catalog.items["id"].to_list()
    # An address without an extension often ends in a size, which may be another work's number.
    clues = named, dict(zip(works, works, strict=True)), given
    found: dict[str, str] = {}
    for clue in clues:
        for fold in _composed, _caseless:
            found = _matches(clue, files, fold, found) | found

    notes = (*catalog.notes, _report(folder, works, files, found, named))
    if not found:  # It is probably the wrong folder, which must not cost the catalogue its paths.
        return replace(catalog, notes=notes)
    pictures = [
        found.get(id) or (value if value and is_address(value) else None)
        for id, value in concepts.select("id", "picture").iter_rows()
    ]
    column = pl.Series(pictures, dtype=pl.String)
    return replace(catalog, concepts=concepts.with_columns(picture=column), notes=notes)


def _files_in(folder: str | os.PathLike[str]) -> list[str]:
    """The best first: near the top, and in a format that browsers show."""
    root = Path(folder).expanduser()
    if not root.is_dir():
        raise InputError(f"{folder}: not a folder. Give the folder that holds the pictures.")
    root = root.resolve()
    files, waiting = [], [""]
    for prefix in waiting:
        with os.scandir(root / prefix) as entries:
            for entry in entries:
                path = prefix + entry.name
                if entry.is_symlink():
                    files += [path] if picture_in(root, path) else []
                elif entry.is_file() and is_picture_path(path):
                    files.append(path)
                elif entry.is_dir() and entry.name[0] != "." and os.access(entry, os.R_OK):
                    waiting.append(path + "/")
    order = list(MEDIA_TYPES)
    return sorted(files, key=lambda path: (path.count("/"), order.index(extension(path)), path))


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _caseless(text: str) -> str:
    return _composed(text.casefold())


def _path(value: str) -> str:
    if address := _ADDRESS.match(value):
        value = unquote(value[address.end() :].partition("?")[0])
    return value.replace("\\", "/").rstrip("/")


def _endings(path: str, depth: int) -> Iterator[str]:
    """`a/b.jpg`, `a/b`, `b.jpg`, `b`: the most telling first."""
    parts = path.rsplit("/", depth)[-depth:]
    names = dict.fromkeys([parts[-1], re.split("[#:]", parts[-1])[-1]])
    for ending in [*("/".join(parts[at:]) for at in range(len(parts) - 1)), *names]:
        yield ending
        if extension(ending) in MEDIA_TYPES:
            yield ending.rpartition(".")[0]


def _matches(
    clues: dict[str, str], files: list[str], fold: Callable[[str], str], found: dict[str, str]
) -> dict[str, str]:
    """Files, of those not yet `found`, for the ids that lack one."""
    taken = set(found.values())
    free = [path for path in files if path not in taken]
    if not free or clues.keys() <= found.keys():
        return {}
    depth = free[-1].count("/") + 1
    by_ending = defaultdict(list)
    for path in free:
        for ending in _endings(fold(path), depth):
            by_ending[ending].append(path)
    endings = {clue: list(_endings(fold(_path(clue)), depth)) for clue in set(clues.values())}
    claims = Counter(ending for each in endings.values() for ending in set(each))

    def file_for(clue: str) -> str | None:
        for ending in endings[clue]:
            paths = by_ending.get(ending)
            # `1.jpg` may have its file, though `old/1.jpg` ends the same.
            if paths and (claims[ending] == 1 or paths[0] == clue):
                return paths[0] if _is_clear(paths) else None
        return None

    return {id: file for id, clue in clues.items() if id not in found and (file := file_for(clue))}


def _is_clear(paths: list[str]) -> bool:
    """Whether the first has no namesake equally deep in another folder."""
    folder, depth = paths[0].rpartition("/")[0], paths[0].count("/")
    return all(path.rpartition("/")[0] == folder for path in paths if path.count("/") == depth)


def _report(
    folder: object, works: list[str], files: list[str], found: dict[str, str], named: dict[str, str]
) -> str:
    matched = sum(work in found for work in works)
    if matched:
        note = f"Found pictures in {folder} for {matched:,} of {counted(len(works), 'item')}."
        lost = [path for id, path in named.items() if id not in found and not is_address(path)]
        if lost:
            missing = counted(len(lost), "file")
            note += f" Did not find {missing} that the catalogue names, such as {lost[0]!r}."
        used = set(found.values())
        if spare := [path for path in files if path not in used]:
            note += f" Did not use {counted(len(spare), 'picture')}, such as {spare[0]!r}."
        log.info("%s", note)
        return note
    if files:
        note = (
            f"None of the {counted(len(files), 'picture')} in {folder}, such as {files[0]!r}, "
            "matches an item. Name each file after its item's id, or give the files' paths in "
            "the catalogue's picture column."
        )
    else:
        note = f"{folder} holds no pictures. These are read: {', '.join(MEDIA_TYPES)}."
    log.warning("%s", note)
    return note
