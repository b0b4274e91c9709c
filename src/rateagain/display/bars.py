"""When a progress bar appears, and the one for notebooks."""

import sys
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from typing import Any

_PATIENCE_SECONDS = 0.4
_REDRAW_SECONDS = 0.1


class Bar(ABC):
    """One bar at a time, for the outermost loop, and only once it has taken a while."""

    _is_following = False

    def follow(self, steps: Sequence[Any], label: str) -> Iterator[Any]:
        if self._is_following:
            yield from steps
            return
        self._is_following, due = True, time.monotonic() + _PATIENCE_SECONDS
        try:
            for done, step in enumerate(steps):
                if (now := time.monotonic()) > due:
                    self.show(label, done, len(steps))
                    due = now + _REDRAW_SECONDS
                yield step
        finally:
            self._is_following = False
            self.hide()

    @abstractmethod
    def show(self, label: str, done: int, total: int) -> None: ...

    @abstractmethod
    def hide(self) -> None: ...


class _NotebookBar(Bar):
    _output: Any = None

    def show(self, label: str, done: int, total: int) -> None:
        bar = f'<progress value="{done}" max="{total}"></progress>'
        content = {"text/html": f"{escape(label)} {bar} {done / total:.0%}"}
        if self._output is None:
            self._output = sys.modules["IPython.display"].display(
                content, raw=True, display_id=True
            )
        else:
            self._output.update(content, raw=True)

    def hide(self) -> None:
        if self._output is not None:
            self._output.update({"text/html": ""}, raw=True)
            self._output = None


_notebook_bar = _NotebookBar()


def in_a_notebook(steps: Sequence[Any], label: str) -> Iterable[Any]:
    """`steps`, with a bar if a notebook's cell is waiting for them."""
    ipython = sys.modules.get("IPython")
    is_cell = ipython is not None and hasattr(ipython.get_ipython(), "kernel")
    if is_cell and threading.current_thread() is threading.main_thread():
        return _notebook_bar.follow(steps, label)
    return steps
