"""Taking the files that we read out of an archive."""

import shutil
import zlib
from functools import partial
from pathlib import Path
from zipfile import BadZipFile, ZipFile, ZipInfo

from rateagain.datasets.releases import READMES, Release
from rateagain.errors import InputError
from rateagain.files.atomic import replacing

_CHUNK = 2**20


def unpack(path: Path, release: Release, folder: Path) -> None:
    """Not `pooch.Unzip`, which would go on trusting a file that an interrupt left half written."""
    inside, needed = release.folder or folder.name, (release.ratings, release.catalog)
    try:
        with ZipFile(path) as archive:
            members = {member.filename: member for member in archive.infolist()}
            for name in needed:
                if f"{inside}/{name}" not in members:
                    raise BadZipFile(f"it lacks {inside}/{name}")
            folder.mkdir(exist_ok=True)
            for name in (*needed, *READMES):
                member = members.get(f"{inside}/{name}")
                if member and not _is_intact(folder / name, member):
                    with (
                        replacing(folder / name) as temporary,
                        archive.open(member) as packed,
                        temporary.open("wb") as file,
                    ):
                        shutil.copyfileobj(packed, file, _CHUNK)
    except BadZipFile as error:
        path.unlink()
        raise InputError(
            f"{path.name} has the checksum that you gave, but is not MovieLens ({error}). "
            "Leave sha256 out."
        ) from None


def _is_intact(path: Path, member: ZipInfo) -> bool:
    if not path.is_file():
        return False
    checksum = 0
    with path.open("rb") as file:
        for chunk in iter(partial(file.read, _CHUNK), b""):
            checksum = zlib.crc32(chunk, checksum)
    return checksum == member.CRC
