"""Text for the terminal: results, and on standard error notes and progress bars."""

import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rateagain.display.bars import Bar
from rateagain.progress import log, watching

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Text from a file must not be able to move the cursor or command the terminal."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def say(text: str) -> None:
    print("\n".join(map(printable, text.split("\n"))), file=sys.stderr, flush=True)


def print_result(text: str) -> None:
    """To standard output at once, with a mark for what its encoding lacks."""
    sys.stdout.buffer.write(text.encode(sys.stdout.encoding, "replace"))
    sys.stdout.buffer.flush()


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(("Note: " if record.levelno >= logging.WARNING else "") + record.getMessage())


@contextmanager
def reporting() -> Iterator[None]:
    """Show the library's notes and, on a terminal, its progress."""
    handler, level = _Notes(), log.level
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    bar = _TerminalBar()
    try:
        with watching(bar.follow if sys.stderr.isatty() else None):
            yield
    finally:
        bar.hide()
        log.removeHandler(handler)
        log.setLevel(level)


class _TerminalBar(Bar):
    _display: Any = None

    def show(self, label: str, done: int, total: int) -> None:
        from rich.console import Console
        from rich.progress import Progress

        if self._display is None:
            self._display = Progress(
                console=Console(stderr=True), transient=True, redirect_stdout=False
            )
            self._display.add_task(label, total=total, completed=done)
            self._display.start()
        self._display.update(self._display.task_ids[0], completed=done)

    def hide(self) -> None:
        if self._display is not None:
            self._display.stop()
            self._display = None
