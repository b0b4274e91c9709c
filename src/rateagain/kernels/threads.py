"""How work gets all the cores, with the same result on any number of them."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from threading import Lock
from typing import Any, TypeVar

import numpy as np
import polars as pl
from threadpoolctl import ThreadpoolController

from rateagain.data.arrays import Ints
from rateagain.errors import InputError

Job = TypeVar("Job")
Result = TypeVar("Result")


def thread_count() -> int:
    """`RATEAGAIN_THREADS`, or else the cores that this process may use."""
    given = os.environ.get("RATEAGAIN_THREADS")
    if not given:
        return pl.thread_pool_size()
    if not given.isdecimal() or int(given) < 1:
        raise InputError(f"RATEAGAIN_THREADS is {given!r}. Set it to 1 or more, or unset it.")
    return int(given)


class _OneBlasThread:
    """BLAS would fight our threads for the cores, and may round differently on more of them.

    The limit is the whole process's, so of several fits at once only the last may lift it.
    """

    def __init__(self) -> None:
        self._lock, self._holders = Lock(), 0
        self._libraries: Any = None

    def __enter__(self) -> None:
        with self._lock:
            if not self._holders:
                self._libraries = self._libraries or ThreadpoolController()
                self._limit = self._libraries.limit(limits=1, user_api="blas")
            self._holders += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._holders -= 1
            if not self._holders:
                self._limit.restore_original_limits()


one_blas_thread = _OneBlasThread()


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """One for each process, because a forked child inherits a pool without its threads."""
    return ThreadPoolExecutor(threads, thread_name_prefix="rateagain")


def in_parallel(work: Callable[[Job], Result], jobs: Iterable[Job]) -> list[Result]:
    """`work` on every job, with the results in order. `work` must not call this again."""
    jobs = list(jobs)
    if len(jobs) < 2 or (threads := thread_count()) == 1:
        return [work(job) for job in jobs]
    return list(_pool(threads, os.getpid()).map(work, jobs))


def streamed(work: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
    """`in_parallel`, holding only as many results at once as there are threads."""
    at_once = thread_count()
    for first in range(0, len(jobs), at_once):
        yield from in_parallel(work, jobs[first : first + at_once])


def even_slices(work_before: Ints, most_work: float) -> list[slice]:
    """Runs of rows with about equal work, from the running total of work before each row.

    The cut never depends on the number of threads, so neither does any result.
    """
    total = int(work_before[-1] - work_before[0])
    if total <= most_work:
        return [slice(0, len(work_before) - 1)]
    parts = 2 * math.ceil(total / most_work / 2)
    marks = work_before[0] + np.arange(1, parts) * (total / parts)
    cuts = sorted({0, *np.searchsorted(work_before, marks).tolist(), len(work_before) - 1})
    return [slice(start, stop) for start, stop in pairwise(cuts)]
