"""Requests that arrive together are served together: one commit, or one pass over the model."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from queue import SimpleQueue
from threading import Thread
from typing import Generic, TypeVar

from rateagain.errors import UnavailableError

Job = TypeVar("Job")
Result = TypeVar("Result")

_MOST_IN_A_GROUP = 20_000
_MOST_WAITING = 10_000


class Grouper(Generic[Job, Result]):
    """No job waits for company: a group is whatever came while the last one was being served."""

    def __init__(
        self,
        name: str,
        serve: Callable[[list[Job]], Sequence[Result | Exception]],
        size: Callable[[Job], int],
    ) -> None:
        self._serve, self._size = serve, size
        self._queue: SimpleQueue[tuple[Job, Future[Result]] | None] = SimpleQueue()
        self._thread = Thread(target=self._work, name=name, daemon=True)
        self._is_open = False

    def start(self) -> None:
        self._is_open = True
        self._thread.start()

    def stop(self) -> None:
        """Once everything that was submitted has been served."""
        self._is_open = False
        self._queue.put(None)
        self._thread.join()

    def submit(self, job: Job) -> Future[Result]:
        if not self._is_open:
            raise UnavailableError("The service is not running.")
        if self._queue.qsize() >= _MOST_WAITING:
            raise UnavailableError("Too many requests are waiting. Try again shortly.")
        future: Future[Result] = Future()
        self._queue.put((job, future))
        return future

    def _work(self) -> None:
        while self._is_open or not self._queue.empty():
            if group := self._next_group():
                jobs = [job for job, _ in group]
                try:
                    results = self._serve(jobs)
                except Exception as error:
                    results = [error] * len(jobs)
                for (_, future), result in zip(group, results, strict=True):
                    if isinstance(result, Exception):
                        future.set_exception(result)
                    else:
                        future.set_result(result)

    def _next_group(self) -> list[tuple[Job, Future[Result]]]:
        group, size = [], 0
        while entry := self._queue.get():
            if entry[1].set_running_or_notify_cancel():
                group.append(entry)
                size += self._size(entry[0])
            if self._queue.empty() or size >= _MOST_IN_A_GROUP:
                break
        return group
