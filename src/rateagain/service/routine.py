"""Work that a thread repeats in the background, and that a failure does not end."""

import time
from collections.abc import Callable
from threading import Event, Thread

from rateagain.errors import UnavailableError
from rateagain.progress import log


class Routine:
    def __init__(self, name: str, work: Callable[[], None], seconds: float) -> None:
        self._work, self._seconds = work, seconds
        self._thread = Thread(target=self._repeat, name=name, daemon=True)
        self._woken, self._is_stopping = Event(), False

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self._is_stopping = True
        self.wake()
        self._thread.join()

    def _repeat(self) -> None:
        last_failure = None
        while not self._is_stopping:
            self._woken.clear()
            began = time.thread_time()
            try:
                self._work()
                last_failure = None
            except Exception as error:
                if str(error) != last_failure:
                    is_bug = not isinstance(error, UnavailableError)
                    log.error("Cannot %s: %s", self._thread.name, error, exc_info=is_bug)
                last_failure = str(error)
            # However much there is to do, requests get most of the interpreter.
            if not self._is_stopping:
                self._woken.wait(self._seconds + 2 * (time.thread_time() - began))
