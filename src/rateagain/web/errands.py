"""Blocking work that many requests need at once."""

import asyncio
from collections.abc import Callable
from typing import Generic, TypeVar

Result = TypeVar("Result")


class Errand(Generic[Result]):
    """Runs in one thread at a time, and gives its result to all who were waiting."""

    def __init__(self, work: Callable[[], Result]) -> None:
        self._work = work
        self._running: asyncio.Future[Result] | None = None

    async def result(self, patience: float) -> Result:
        """Raises `TimeoutError` after `patience` seconds, while the work goes on."""
        if self._running is None or self._running.done():
            self._running = asyncio.get_running_loop().run_in_executor(None, self._work)
        return await asyncio.wait_for(asyncio.shield(self._running), patience)
