"""Tasks whose inputs Dask can always make again, so that a worker's death loses only time."""

import pickle
import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

import numpy as np
import polars as pl

from rateagain.errors import InputError, UnavailableError
from rateagain.kernels.threads import one_blas_thread
from rateagain.progress import without_warnings

Client: TypeAlias = Any
"""A `distributed.Client`."""
Task: TypeAlias = Any
"""A `distributed.Future` of a `Held`."""
Result = TypeVar("Result")

_WAIT_FOR_A_WORKER = 60


@dataclass(eq=False)
class Held:
    """A task's result. Dask moves whatever looks small, and cannot see into our classes."""

    value: Any

    def __sizeof__(self) -> int:
        return _size(self.value, set())


class _Parcel:
    """Arguments that Dask passes on without searching them for tasks."""

    def __init__(self, values: tuple[Any, ...]) -> None:
        self.content = pickle.dumps(values, protocol=5)


def workers_of(client: Client) -> list[str]:
    if not hasattr(client, "wait_for_workers"):
        raise InputError(f"client is {client!r}. Give a dask.distributed.Client.")
    try:
        client.wait_for_workers(1, timeout=_WAIT_FOR_A_WORKER)
    except TimeoutError:
        raise UnavailableError("The cluster has no workers. Start some.") from None
    return sorted(client.nthreads())


def submitted(
    client: Client,
    work: Callable[..., Any],
    *inputs: Task,
    given: tuple[Any, ...] = (),
    at: str | None = None,
) -> Task:
    """`work(*inputs, *given)`, run `at` one worker for as long as that lives."""
    if client.status == "closed":
        raise InputError(
            "The cluster's client is closed, and the ratings were on its workers. "
            "Save the model before closing it, and load that."
        )
    place = {} if at is None else {"workers": [at], "allow_other_workers": True}
    with warnings.catch_warnings():
        # What `scatter` sends, as the warning advises, dies with the worker that holds it.
        warnings.filterwarnings("ignore", "Sending large graph")
        return client.submit(_run, _Parcel((work, *given)), *inputs, pure=False, **place)


def shared(client: Client, value: Any) -> Task:
    """Sent once, and from then on between the workers."""
    return submitted(client, _itself, given=(value,))


def results(client: Client, tasks: list[Task]) -> list[Any]:
    with _failures_named():
        return [held.value for held in client.gather(tasks)]


def in_order(client: Client, tasks: Iterable[Task], ahead: int = 2) -> Iterator[Any]:
    """The results of tasks that are made on demand, at most `ahead` for each worker's thread."""
    workers_of(client)
    most, waiting = ahead * sum(client.nthreads().values()), deque[Task]()
    for task in tasks:
        waiting.append(task)
        if len(waiting) > most:
            yield from results(client, [waiting.popleft()])
    while waiting:
        yield from results(client, [waiting.popleft()])


def mapped(
    client: Client, work: Callable[[Any, Any], Result], common: Any, jobs: Iterable[Any]
) -> Iterator[Result]:
    """`work(common, job)` for each job, in order."""
    workers_of(client)
    sent = shared(client, common)
    return in_order(client, (submitted(client, work, sent, given=(job,)) for job in jobs))


@contextmanager
def _failures_named() -> Iterator[None]:
    from distributed import KilledWorker

    try:
        yield
    except KilledWorker:
        raise UnavailableError(
            "One step killed every worker that tried it, most likely for lack of memory. "
            "Add workers, or give them more."
        ) from None
    except CancelledError:
        raise UnavailableError("The connection to the cluster's scheduler was lost.") from None


def _run(parcel: _Parcel, *inputs: Held) -> Held:
    work, *given = pickle.loads(parcel.content)
    # Whoever started the job gives the notes, and once.
    with without_warnings(), one_blas_thread:
        return Held(work(*(held.value for held in inputs), *given))


def _itself(value: Result) -> Result:
    return value


def _size(value: Any, seen: set[int]) -> int:
    if id(value) in seen:
        return 0
    seen.add(id(value))
    if isinstance(value, np.ndarray):
        return value.nbytes if all(value.strides) else 0
    if isinstance(value, pl.Series | pl.DataFrame):
        return int(value.estimated_size())
    if isinstance(value, list | tuple):
        return sum(_size(each, seen) for each in value)
    inner = getattr(value, "__dict__", {}).values()
    return sys.getsizeof(value) + sum(_size(each, seen) for each in inner)
