"""Refusing, before it starts, work that cannot fit in memory."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from rateagain.errors import InputError

_VARIABLE = "RATEAGAIN_MEMORY"
_UNITS = {"k": 1e3, "m": 1e6, "g": 1e9, "t": 1e12}
_OWN_GROUPS, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
_TRIFLE = 1e8
"""Not worth a look at the machine."""


def require_memory(size: float, what: str, cure: str) -> None:
    """Raise if `what`, such as "Reading a.csv", needs more than all that this process may have.

    `size` is in bytes, and should err on the low side. What others use now does not count.
    """
    if size < _TRIFLE and not os.environ.get(_VARIABLE):
        return
    limit, whose = min(_limits())
    if size > limit:
        raise InputError(
            f"{what} needs about {_shown(size)} of memory, and {whose} {_shown(limit)}. {cure}"
        )


def _limits() -> Iterator[tuple[float, str]]:
    if given := os.environ.get(_VARIABLE):
        if not (match := re.fullmatch(r"(\d+(?:\.\d+)?) *([kmgt])(?:i?b)?", given.strip().lower())):
            raise InputError(f"{_VARIABLE} is {given!r}. Set it to a size such as 4G, or unset it.")
        yield float(match[1]) * _UNITS[match[2]], f"{_VARIABLE} allows"
        return
    import psutil

    yield psutil.virtual_memory().total + psutil.swap_memory().total, "this machine has"
    if hasattr(psutil, "RLIMIT_AS") and (most := psutil.Process().rlimit(psutil.RLIMIT_AS)[0]) > 0:
        yield most, "this process may use"
    for file in _group_limit_files():
        with suppress(OSError, ValueError):  # No such limit, or it says "max".
            yield int(file.read_text()), "this container may use"


def _group_limit_files() -> Iterator[Path]:
    """Of this process's control group and those above it, in both versions of cgroups."""
    for line in _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else ():
        _, controller, path = line.split(":", 2)
        if controller in ("", "memory"):
            name, own = "memory.limit_in_bytes" if controller else "memory.max", Path(path[1:])
            yield from (_GROUPS / controller / group / name for group in (own, *own.parents))


def _shown(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.3g} MB"
