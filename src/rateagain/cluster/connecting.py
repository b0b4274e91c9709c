"""Reaching a cluster, or starting one on this machine."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from rateagain.errors import InputError
from rateagain.kernels.threads import thread_count

_PATIENCE_SECONDS = 10
_LEAST_WORKERS = 2


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """A client of the scheduler at `address`, or for "local" of a process on each core."""
    try:
        from distributed import Client, LocalCluster
        from distributed.comm.addressing import get_address_host
    except ImportError:
        raise InputError(
            "A cluster needs Dask. Install it with: pip install 'rateagain[cluster]'"
        ) from None
    with ExitStack() as running:
        target: Any = address
        if address.strip().lower() == "local":
            cluster = LocalCluster(  # type: ignore[no-untyped-call]
                n_workers=max(thread_count(), _LEAST_WORKERS),
                threads_per_worker=1,
                env={"RATEAGAIN_THREADS": "1", "POLARS_MAX_THREADS": "1"},
                host="127.0.0.1",
                dashboard_address=None,
                scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
                silence_logs=logging.CRITICAL,
                memory_limit=None,
            )
            target = running.enter_context(cluster)
        try:
            if target is address:
                get_address_host(address)  # A client would hang while giving up on a malformed one.
            client = Client(target, timeout=_PATIENCE_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            raise InputError(
                f"Cannot reach a Dask scheduler at {address!r}: {error}. "
                "Give its address, such as tcp://host:8786, or local."
            ) from None
        yield running.enter_context(client)
