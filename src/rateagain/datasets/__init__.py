"""MovieLens by name: downloaded once, checked, and kept in a cache."""

import os
import re
from pathlib import Path
from typing import NamedTuple

import pooch

from rateagain.data.catalog import Catalog
from rateagain.data.ratings import Ratings
from rateagain.datasets.downloading import checked_address, retrieve
from rateagain.datasets.releases import ADDRESS, RELEASES
from rateagain.datasets.unpacking import unpack
from rateagain.errors import InputError, UnavailableError, not_one_of
from rateagain.files.catalogs.read import read_catalog
from rateagain.files.ratings import read_ratings

__all__ = ["Dataset", "download", "fetch", "movielens", "names"]


class Dataset(NamedTuple):
    """In the order that `fit` takes them: `ra.fit(*dataset)`."""

    ratings: Ratings
    catalog: Catalog

    def _repr_html_(self) -> str:
        return self.ratings._repr_html_() + self.catalog._repr_html_()


def names() -> list[str]:
    return list(RELEASES)


def fetch(
    name: str,
    *,
    cache: str | os.PathLike[str] | None = None,
    mirror: str | None = None,
    sha256: str | None = None,
) -> Dataset:
    """The ratings and the films of one of `names()`. Only the first call needs the network.

    Args:
        name: Such as `ml-100k`, or just `100k`.
        cache: The folder to keep it in. Default: `RATEAGAIN_CACHE`, or the user's cache.
        mirror: An address that serves `NAME.zip`. Default: `RATEAGAIN_MIRROR`, or GroupLens.
        sha256: Accept the archive with this checksum, in place of the known one.
    """
    folder = download(name, cache=cache, mirror=mirror, sha256=sha256)
    release = RELEASES[folder.name]
    return Dataset(
        read_ratings(folder / release.ratings, scale=release.scale),
        read_catalog(folder / release.catalog, encoding=release.encoding),
    )


movielens = fetch


def download(
    name: str,
    *,
    cache: str | os.PathLike[str] | None = None,
    mirror: str | None = None,
    sha256: str | None = None,
) -> Path:
    """The folder with the files that `fetch` reads, and their README."""
    full = "ml-" + re.sub(r"^(ml|movielens)[-_ ]?", "", str(name).strip().lower())
    if full not in RELEASES:
        raise not_one_of("data set", name, RELEASES)
    if sha256 is not None and not re.fullmatch("[0-9a-fA-F]{64}", sha256):
        raise InputError(f"sha256 is {sha256!r}. Give 64 hexadecimal digits.")
    home = cache or os.environ.get("RATEAGAIN_CACHE") or pooch.os_cache("rateagain")
    folder, release = Path(home).expanduser().absolute() / full, RELEASES[full]
    address = checked_address(mirror or os.environ.get("RATEAGAIN_MIRROR") or ADDRESS)
    try:
        unpack(retrieve(address, folder, sha256 or release.sha256), release, folder)
    except OSError as error:
        raise UnavailableError(
            f"Cannot keep {full} in {folder.parent}: {error.strerror or 'it is read-only'}. "
            "Name another folder with cache= or RATEAGAIN_CACHE."
        ) from None
    return folder
