"""Replacing a file so that a reader sees the old one or the new one, never a part."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rateagain.errors import InputError


def check_writable(path: str | os.PathLike[str]) -> Path:
    """The file that writing to `path` would replace, or an error that says why it cannot."""
    target = Path(os.path.realpath(Path(path).expanduser()))
    try:
        if not target.parent.is_dir():
            problem = f"the folder {target.parent} does not exist. Create it"
        elif target.exists() and not target.is_file():
            problem = "it is a folder or a device. Name a file"
        elif not os.access(target.parent, os.W_OK | os.X_OK):
            problem = f"the folder {target.parent} is read-only. Choose another"
        elif target.exists() and not os.access(target, os.W_OK):
            problem = "it is read-only. Choose another name"
        else:
            return target
    except OSError as error:
        problem = f"{error.strerror}. Choose another name"
    raise InputError(f"Cannot write {path}: {problem}.")


@contextmanager
def replacing(path: str | os.PathLike[str], is_private: bool = False) -> Iterator[Path]:
    """A temporary file that takes the place of `path` if the block succeeds."""
    target = check_writable(path)
    temporary = target.with_name(f".{target.name[:40]}.{secrets.token_hex(6)}.tmp")
    # Not `tempfile`, whose files only their owner can read.
    temporary.touch(0o600 if is_private else 0o666, exist_ok=False)
    try:
        permissions = (target if target.exists() else temporary).stat().st_mode
        temporary.chmod(permissions)
        yield temporary
        # Again, because some writers put a private file of their own in its place.
        temporary.chmod(permissions)
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
