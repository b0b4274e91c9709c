"""--cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer

Cluster = Annotated[
    str | None,
    typer.Option(
        "--cluster", metavar="ADDRESS", help="Run on this Dask scheduler's workers, or on: local."
    ),
]


@contextmanager
def client_of(cluster: str | None) -> Iterator[Any]:
    """None without a cluster."""
    if cluster is None:
        yield None
    else:
        from rateagain.cluster.connecting import connected

        with connected(cluster) as client:
            yield client
