"""Where a home keeps its caches, and how an erased id leaves them."""

from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

from xxhash import xxh3_64_hexdigest

from fofgraph.base.forking import ForkSafe
from fofgraph.graph.erasure import erased_among
from fofgraph.graph.events import Event
from fofgraph.graph.graph import Graph
from fofgraph.graph.live import LiveGraph
from fofgraph.graph.live.planning import Outcome, plan
from fofgraph.stores.neo4j.schema import OWN_SCHEMA, Schema
from fofgraph.stores.snapshot.file import Notes
from fofgraph.stores.snapshot.logged import LoggedGraph

_PREFIX = "neo4j-"  # the caches of format 1 have none


def cache_path(folder: Path, server: str, database: str | None, schema: Schema) -> Path:
    """By address, since a copy of a database has the same id. The scheme does not matter."""
    address = server.rpartition("://")[2].rstrip("/")
    names = "" if schema == OWN_SCHEMA else f"-{_digest(repr(schema))}"
    return folder / f"{_PREFIX}{_digest(f'{address} {database or "neo4j"}')}{names}.snapshot"


def format_1_path(folder: Path, server: str, database: str | None, schema: Schema) -> Path:
    return (
        folder
        / f"{_digest(f'{server} {schema}' if server == 'own' else f'{server} {database} {schema}')}.snapshot"
    )


def delete_outdated(folder: Path, own: Path | None) -> None:
    """The caches that an edit cannot reach: those of format 1, and of the same database under other names."""
    for path in folder.glob("*"):
        if not path.name.startswith(_PREFIX) and path.suffix in (".snapshot", ".draft"):
            path.unlink(missing_ok=True)
        elif own and path.name.startswith(f"{own.stem}-") and path.suffix == ".snapshot":
            with (other := LoggedGraph(path)).writing():
                other.delete()


def erase_from(logged: LoggedGraph, erasures: Set[str], notes: Notes | None = None) -> bool:
    """Takes the users out of another graph's files, and says whether it had any."""
    try:
        if (live := logged.current()) is None:
            return False
        ids = live.folded().ids
        events = [Event("remove", "user", user) for user in ids.select(erased_among(ids, erasures))]
        if events:
            with logged.writing():
                logged.commit([events], notes)
        logged.purge()
        return bool(events)
    finally:
        logged.close()


def _digest(text: str) -> str:
    return xxh3_64_hexdigest(text.encode())


class MemoryGraph(ForkSafe):
    """Stands in for a `LoggedGraph` where there is no address to name a file after, or no room for one."""

    def __init__(self) -> None:
        self.notes: Notes = {}
        self._live: LiveGraph | None = None
        self._lock = Lock()
        self.watch_forks()

    def after_fork(self, in_child: bool) -> None:
        if in_child and self._lock.locked():
            self._lock, self._live = Lock(), None

    def current(self) -> LiveGraph | None:
        return self._live

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self._lock:
            yield

    def replace(self, graph: Graph, notes: Notes) -> None:
        self._live, self.notes = LiveGraph(graph), notes

    def commit(
        self,
        batches: Iterable[Sequence[Event]],
        notes: Notes,
        *,
        by_sync: bool = False,
        now: int | None = None,
    ) -> list[Outcome]:
        assert self._live
        delta, outcomes = plan(self._live, batches, by_sync=by_sync, now=now)
        self._live.apply(delta)
        if len(self._live.history) > len(self._live.base.follows) + 10_000:
            self._live = LiveGraph(self._live.folded())
        self.notes = self.notes | notes
        return outcomes

    def delete(self) -> None:
        self._live, self.notes = None, {}

    def purge(self) -> None:
        pass

    def close(self) -> None:
        pass
