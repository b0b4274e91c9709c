"""The log: a line of JSON for each event, on standard error."""

import logging
import os
import threading
import traceback
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any

import orjson

from rateagain.progress import log, watching

_STANDARD_ERROR = 2
_MOST_WAITING = 20_000
_PAUSE_SECONDS = 0.1

_waiting: deque[dict[str, Any]] = deque(maxlen=_MOST_WAITING)
"""A thread writes these. If nobody reads the log, the oldest are dropped and no request waits."""


def log_request(method: str, route: str, status: int, seconds: float) -> None:
    """Only the route's template is named: paths, queries and headers may identify people."""
    is_fault = status >= 500
    if log.isEnabledFor(logging.WARNING if is_fault else logging.INFO):
        _waiting.append(
            {
                "time": datetime.now(UTC),
                "level": "warning" if is_fault else "info",
                "message": "request",
                "method": method,
                "route": route,
                "status": status,
                "ms": round(seconds * 1000, 2),
            }
        )


class _Lines(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "message": record.getMessage().strip().encode(errors="replace").decode(),
            "logger": record.name,
        }
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's own message may quote a request.
            frames = traceback.extract_tb(error.__traceback__)
            line["error"] = type(error).__name__
            line["stack"] = [f"{each.filename}:{each.lineno} {each.name}" for each in frames]
        _waiting.append(line)


@contextmanager
def json_logs(level: str) -> Iterator[None]:
    """Our messages from `level` up, and other libraries' warnings."""
    root, handler, finished = logging.getLogger(), _Lines(), threading.Event()
    handlers, usual_level, log.handlers = log.handlers, log.level, []
    _waiting.clear()  # Of an app that ran earlier in this process, with no log.
    log.setLevel(level.upper())
    root.addHandler(handler)
    logging.captureWarnings(True)
    writer = threading.Thread(target=_write_until, args=[finished], name="log", daemon=True)
    writer.start()
    try:
        with watching(None):
            yield
    finally:
        logging.captureWarnings(False)
        root.removeHandler(handler)
        log.handlers = handlers
        log.setLevel(usual_level)
        finished.set()
        writer.join(timeout=1)


def _write_until(finished: threading.Event) -> None:
    is_last = False
    while not is_last:
        is_last = finished.wait(_PAUSE_SECONDS)
        lines = [_waiting.popleft() for _ in range(len(_waiting))]
        text = b"".join(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE) for line in lines)
        with suppress(OSError):  # The log may share a full disk with the database.
            while text:
                text = text[os.write(_STANDARD_ERROR, text) :]
