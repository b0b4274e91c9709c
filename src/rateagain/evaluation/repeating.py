"""A study's repeats, here or on a cluster. The results are the same either way."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from rateagain.cluster.tasks import Client, mapped
from rateagain.progress import tracked, watching, without_warnings

Result = TypeVar("Result")


def repeated(
    work: Callable[[Any, Any], Result],
    common: Any,
    jobs: Sequence[Any],
    label: str,
    client: Client,
    threads: int = 1,
) -> Iterator[Result]:
    """`work(common, job)` for each job, in order, with one progress bar and no notes."""

    def quietly(job: Any) -> Result:
        with without_warnings(), watching(None):
            return work(common, job)

    # This is not the models' own pool, because they wait for that one.
    pool = ThreadPoolExecutor(threads)
    try:
        if client is not None:
            done = mapped(client, work, common, jobs)
        else:
            done = pool.map(quietly, jobs) if threads > 1 else map(quietly, jobs)
        for _ in tracked(jobs, label):
            yield next(done)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
