"""What Prometheus collects. Every label comes from a fixed set."""

import time
from collections.abc import Iterator
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from rateagain.errors import UnavailableError
from rateagain.service.service import Service
from rateagain.service.status import Status

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.03, 0.1, 0.3, 1, 3, 10)


class Metrics:
    def __init__(self, service: Service) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.registry.register(_State(service))
        requests = Counter(
            "rateagain_requests",
            "Requests answered.",
            ("method", "route", "status"),
            registry=self.registry,
        )
        seconds = Histogram(
            "rateagain_request_seconds",
            "Time to answer.",
            ("method", "route"),
            buckets=_BUCKETS,
            registry=self.registry,
        )
        self._requests, self._seconds = cache(requests.labels), cache(seconds.labels)

    def count_request(self, method: str, route: str, status: int, seconds: float) -> None:
        self._requests(method, route, status).inc()
        self._seconds(method, route).observe(seconds)


class _State(Collector):
    """Read at each scrape, so it counts what the portal and other servers did too."""

    def __init__(self, service: Service) -> None:
        self._service = service

    def collect(self) -> Iterator[Metric]:
        yield _gauge("ready", "Whether a model is serving.", self._service.is_ready)
        try:
            stored = list(self._stored())
        except UnavailableError:
            stored = []
        yield _gauge("database_up", "Whether the database answers.", bool(stored))
        yield from stored

    def _stored(self) -> Iterator[Metric]:
        head, status = self._service.store.head(), self._service.status()
        yield CounterMetricFamily("rateagain_ratings", "Answers ever stored.", head.log)
        refits = status.refits[0].number if status.refits else 0
        yield CounterMetricFamily("rateagain_refits", "Refits ever requested.", refits)
        yield _gauge("refitting", "Whether a refit is running.", status.is_refitting)
        yield _gauge("refit_failed", "Whether the last refit failed.", has_failed_refit(status))
        if status.fitted_at is not None:
            yield _gauge("model_age_seconds", "Since the fit.", time.time() - status.fitted_at)
            yield _gauge("model_ratings", "Ratings in the fit.", status.fitted_ratings)
            yield _gauge("changes_since_fit", "Answers since.", status.changes_since_fit)


def has_failed_refit(status: Status) -> bool:
    """Whether the last refit that ended was a failure."""
    ended = (refit.state for refit in status.refits if refit.state in ("done", "failed"))
    return next(ended, None) == "failed"


def _gauge(name: str, description: str, value: float) -> Metric:
    return GaugeMetricFamily(f"rateagain_{name}", description, float(value))
