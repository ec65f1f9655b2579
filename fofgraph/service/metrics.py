"""Prometheus metrics. Each worker counts into a file of its own, and whichever is asked adds them up."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache

import psutil
from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from fofgraph.service.setup import Roster

MEDIA_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_SECONDS = Histogram(
    "fofgraph_request_seconds",
    "From the start of a request's handling to its reply.",
    ("route", "status"),
    buckets=(0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10),
    registry=None,
)
EVENTS = Counter("fofgraph_events", "Events that were acknowledged.", registry=None)

# A figure of /v1/status: its gauge, and what that means.
_GAUGES = frozendict(
    users=("fofgraph_users", "Users in the graph."),
    follows=("fofgraph_follows", "Follows in the graph."),
    confirmed_seconds_ago=("fofgraph_confirmed_age_seconds", "Since answers were last known to be current."),
    synced_seconds_ago=("fofgraph_sync_age_seconds", "Since the last good sync."),
)

_series = cache(_SECONDS.labels)


def observe(route: str, status: int, seconds: float) -> None:
    _series(route, status).observe(seconds)


def exposition(roster: Roster, status: Mapping[str, object]) -> bytes:
    registry = CollectorRegistry()
    MultiProcessCollector(registry, roster.folder)  # type: ignore[no-untyped-call]
    registry.register(_Now(roster, status))
    return generate_latest(registry)


class _Now(Collector):
    """What is read when it is asked for, and not counted along the way."""

    def __init__(self, roster: Roster, status: Mapping[str, object]) -> None:
        self._roster, self._status = roster, status

    def collect(self) -> Iterator[Metric]:
        for figure, (name, about) in _GAUGES.items():
            if isinstance(value := self._status.get(figure), int | float):
                yield GaugeMetricFamily(name, about, value)
        memory = GaugeMetricFamily(
            "fofgraph_worker_resident_bytes",
            "A worker's memory, with the graph that all share.",
            labels=["pid"],
        )
        for pid in self._roster.pids():
            with suppress(psutil.Error):
                memory.add_metric([str(pid)], psutil.Process(pid).memory_info().rss)
        yield memory
        yield GaugeMetricFamily("fofgraph_workers", "Workers that are warm and running.", len(memory.samples))
