"""The routes that tell about the service and its graph."""

import time
from contextlib import suppress
from typing import Any

from fofgraph.api import statistics
from fofgraph.errors import FofgraphError
from fofgraph.service import metrics
from fofgraph.service.call import Call
from fofgraph.service.replies import Reply, as_json, headers_for, unavailable
from fofgraph.stores.store import Store


async def health(call: Call) -> Reply:
    """Whether the service can answer at full speed."""
    if not (call.worker.watcher.warm and call.worker.roster.complete()):
        raise unavailable("The workers are warming up; try again.", "starting")
    call.worker.recommender()
    return as_json({"status": "ok"})


async def stats(call: Call) -> Reply:
    """Counts, reciprocity, the biggest hubs and the degree distribution. It reads the whole graph."""
    worker = call.worker
    found = await worker.on_thread(statistics.stats, worker.recommender())
    return as_json(found.to_dict() | {"store": worker.watcher.store.kind} | _last_sync(worker.watcher.store))


async def status(call: Call) -> Reply:
    """The graph's size, and how fresh it is."""
    store = call.worker.watcher.store
    return as_json({"store": store.kind, **_size(store), **_ages(store), "may_edit": call.access == "write"})


async def scrape(call: Call) -> Reply:
    """Prometheus metrics of all workers."""
    store = call.worker.watcher.store
    figures = _ages(store)
    with suppress(FofgraphError):  # the other figures matter most while the store is in trouble
        figures |= _size(store)
    return Reply(200, headers_for(metrics.MEDIA_TYPE), metrics.exposition(call.worker.roster, figures))


def _size(store: Store) -> dict[str, int]:
    live = store.cached_recommender().live
    with live.lock:
        return {"users": live.users - len(live.ids.gone), "follows": len(live.follows)}


def _ages(store: Store) -> dict[str, Any]:
    synced = store.last_sync()
    return {
        "confirmed_seconds_ago": _age(store.confirmed),
        "synced_seconds_ago": _age(synced.timestamp() if synced else None),
    }


def _last_sync(store: Store) -> dict[str, Any]:
    synced = store.last_sync()
    when = synced and synced.isoformat(timespec="seconds")
    return {"last_sync": when, "sync_age_seconds": _age(synced.timestamp() if synced else None)}


def _age(moment: float | None) -> float | None:
    return None if moment is None else round(time.time() - moment, 3)
