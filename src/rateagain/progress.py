"""How long work reports on itself. But for a notebook's bar it is silent; a caller may listen."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeAlias, TypeVar

from rateagain.display.bars import in_a_notebook

Step = TypeVar("Step")
Watcher: TypeAlias = Callable[[Sequence[Any], str], Iterable[Any]]

log = logging.getLogger("rateagain")

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=in_a_notebook)


def tracked(steps: Sequence[Step], label: str) -> Iterable[Step]:
    """`steps`, shown as a progress bar if anyone is watching."""
    watcher = _watcher.get()
    return steps if watcher is None else watcher(steps, label)


@contextmanager
def watching(watcher: Watcher | None) -> Iterator[None]:
    """Pass every long loop through `watcher(steps, label)`, as `tqdm` takes them."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


_is_quiet = ContextVar("is_quiet", default=False)
log.addFilter(lambda record: record.levelno < logging.WARNING or not _is_quiet.get())


@contextmanager
def without_warnings() -> Iterator[None]:
    """For work that meets unknown ids on purpose."""
    token = _is_quiet.set(True)
    try:
        yield
    finally:
        _is_quiet.reset(token)
