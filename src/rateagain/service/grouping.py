"""Requests that arrive together are served together: one commit, or one pass over the model."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from typing import Any, Generic, TypeAlias, TypeVar

from rateagain.errors import UnavailableError

Job = TypeVar("Job")
Result = TypeVar("Result")
_Promise: TypeAlias = Future[Any] | asyncio.Future[Any]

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
        self._queue: SimpleQueue[tuple[Job, _Promise] | None] = SimpleQueue()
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
        self._put(job, future := Future[Result]())
        return future

    def awaited(self, job: Job) -> asyncio.Future[Result]:
        """`submit` for an event loop, which is woken once for a whole group."""
        self._put(job, future := asyncio.get_running_loop().create_future())
        return future

    def _put(self, job: Job, promise: _Promise) -> None:
        if not self._is_open:
            raise UnavailableError("The service is not running.")
        if self._queue.qsize() >= _MOST_WAITING:
            raise UnavailableError("Too many requests are waiting. Try again shortly.")
        self._queue.put((job, promise))

    def _work(self) -> None:
        while self._is_open or not self._queue.empty():
            if group := self._next_group():
                jobs = [job for job, _ in group]
                try:
                    results = self._serve(jobs)
                except Exception as error:
                    results = [error] * len(jobs)
                _deliver(zip((promise for _, promise in group), results, strict=True))

    def _next_group(self) -> list[tuple[Job, _Promise]]:
        group, size = [], 0
        while entry := self._queue.get():
            job, promise = entry
            if not isinstance(promise, Future) or promise.set_running_or_notify_cancel():
                group.append(entry)
                size += self._size(job)
            if self._queue.empty() or size >= _MOST_IN_A_GROUP:
                break
        return group


def _deliver(outcomes: Iterable[tuple[_Promise, Any]]) -> None:
    by_loop = defaultdict(list)
    for promise, result in outcomes:
        by_loop[None if isinstance(promise, Future) else promise.get_loop()].append(
            (promise, result)
        )
    for loop, some in by_loop.items():
        if loop is None:
            _settle(some)
        else:
            with suppress(RuntimeError):  # The loop has closed, so nobody is waiting.
                loop.call_soon_threadsafe(_settle, some)


def _settle(outcomes: list[tuple[_Promise, Any]]) -> None:
    for promise, result in outcomes:
        if promise.cancelled():
            continue
        if isinstance(result, Exception):
            promise.set_exception(result)
        else:
            promise.set_result(result)
