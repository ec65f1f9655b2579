"""A database's graph in the home, for the other engines, for the service and for answering offline.

Its notes say what it is a copy of: the `origin` of a stamp, which is empty once the cache is known to differ,
and the `sequence` and `head` of the last record in it.
"""

from collections.abc import Callable, Iterator, Set
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from fofgraph.base.files import locked
from fofgraph.errors import Command, InputError, StoreError
from fofgraph.graph.graph import Graph
from fofgraph.graph.live import LiveGraph
from fofgraph.stores.neo4j.cache.files import (
    MemoryGraph,
    cache_path,
    delete_outdated,
    erase_from,
    format_1_path,
)
from fofgraph.stores.neo4j.cache.records import Batches, Record, records_between, summary
from fofgraph.stores.neo4j.connection import Run
from fofgraph.stores.neo4j.meta import Meta
from fofgraph.stores.neo4j.schema import Schema
from fofgraph.stores.snapshot.file import Notes
from fofgraph.stores.snapshot.logged import LoggedGraph

_NO_NOTES: Notes = {"origin": "", "generation": None, "sequence": 0, "head": ""}


class Cache:
    """With no `server` to name it after, it lives in memory alone."""

    def __init__(self, folder: Path, server: str | None, database: str | None, schema: Schema) -> None:
        self._folder = folder
        self._path = cache_path(folder, server, database, schema) if server else None
        self.ledger = self._path and self._path.with_suffix(".written")  # of the last write-back
        self._format_1 = format_1_path(folder, server, database, schema) if server else None
        self._graph: LoggedGraph | MemoryGraph = LoggedGraph(self._path) if self._path else MemoryGraph()

    def current(self) -> LiveGraph | None:
        """However old it is. A damaged cache is no cache."""
        try:
            return self._graph.current()
        except StoreError:
            return None

    def last(self) -> LiveGraph | None:
        """The same, or else what release 0.1.1 left."""
        if (live := self.current()) is None and self._path and self._format_1 and not self._path.exists():
            with suppress(OSError):
                self._path.hardlink_to(self._format_1)
                self._format_1.unlink()
            return self.current()
        return live

    def offline(self, address: str) -> LiveGraph:
        if (live := self.last()) is None:
            raise StoreError(
                t"There is no cache of Neo4j at {address} to answer from; "
                t"run {Command('stats', 'fofgraph.stats')} while it is reachable to take one.",
                code="no_cache",
            )
        return live

    def taken(self) -> float | None:
        """The Unix time at which the whole graph was read."""
        return datetime.fromisoformat(self.notes["taken"]).timestamp() if self.last() else None

    @property
    def notes(self) -> Notes:
        """As of the last call of `current`."""
        return _NO_NOTES | self._graph.notes

    @contextmanager
    def refreshing(self) -> Iterator[None]:
        """One process at a time reads the whole graph; the others wait, and find it there."""
        with ExitStack() as held:
            with suppress(OSError):
                if self._path:
                    self._make_folder()
                    held.enter_context(locked(self._path.with_suffix(".refresh.lock")))
            yield

    def keep(self, latest: Callable[[], tuple[Graph, str, Meta]]) -> LiveGraph:
        """`latest` gives the graph, its origin and its meta. It is asked under the lock, so no edit is undone."""

        def replace() -> LiveGraph:
            with self._graph.writing():
                graph, origin, meta = latest()
                self._graph.replace(graph, {"origin": origin, **_position(meta), **_taken_now()})
                return self.current() or LiveGraph(graph)

        try:
            if isinstance(self._graph, LoggedGraph):
                self._make_folder()
                delete_outdated(self._folder, None)
            return replace()
        except OSError:
            self._give_up_files()
            return replace()

    def catch_up(self, read: Run, meta: Meta) -> bool:
        """Replays the records up to `meta`, unless another process has. False if the graph has to be read again."""
        with self._changing():
            if self.current() and (self.notes["sequence"] > meta.sequence or self._reach(read, meta)):
                return bool(self.notes["origin"])
        return False

    def take(self, read: Run, before: Meta, record: Record, batches: Batches) -> None:
        """An edit of our own. It goes in even if the cache is out of date."""
        live = self.last()
        with suppress(OSError):
            delete_outdated(self._folder, self._path)
        if live is None:
            return
        with self._changing():
            if self.current() is None:
                return
            if (notes := self.notes)["sequence"] > before.sequence:
                ahead = Meta(sequence=notes["sequence"], head=notes["head"])
                if records_between(read, record.number, record.token, ahead) is not None:
                    return  # another process has replayed it
            if not self._reach(read, before):
                self._graph.commit([], {"origin": "", **_position(before)})
            self._apply(record, batches)

    def _reach(self, read: Run, meta: Meta) -> bool:
        notes = self.notes
        if notes["generation"] != meta.generation or notes["sequence"] >= meta.sequence:
            return _position(meta).items() <= notes.items()
        if (records := records_between(read, notes["sequence"], notes["head"], meta)) is None:
            return False
        for record in records:
            live = self.current()
            assert live
            self._apply(record, record.events(live))
        return True

    def _apply(self, record: Record, batches: Batches) -> None:
        position = {"sequence": record.number, "head": record.token}
        if not record.outcome:
            position["origin"] = ""
        try:
            outcome = summary(self._graph.commit(batches, position, by_sync=record.by_sync, now=record.now))
        except InputError:  # too many columns, with those that the cache has not yet dropped
            outcome = "refused"
        if outcome != record.outcome:
            self._graph.commit([], position | {"origin": ""})

    def purge(self, erasures: Set[str] = frozenset()) -> None:
        """Folds erased users out of this cache, and takes those with these hashes out of the home's others."""
        with suppress(StoreError):
            self._graph.purge()
        for path in set(self._folder.glob("*.snapshot")) - {self._path} if erasures else ():
            other = LoggedGraph(path)
            try:
                erase_from(other, erasures, {"origin": ""})
            except StoreError, OSError:
                other.delete()

    def close(self) -> None:
        self._graph.close()

    @contextmanager
    def _changing(self) -> Iterator[None]:
        try:
            with self._graph.writing():
                yield
        except OSError:
            self._give_up_files()

    def _give_up_files(self) -> None:
        with suppress(OSError):
            self._graph.delete()  # no cache is better than one that lacks a block
        self._graph = MemoryGraph()

    def _make_folder(self) -> None:
        self._folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._folder.mkdir(mode=0o700, exist_ok=True)


def _position(meta: Meta) -> Notes:
    return {"generation": meta.generation, "sequence": meta.sequence, "head": meta.head}


def _taken_now() -> Notes:
    return {"taken": datetime.now(UTC).isoformat(timespec="seconds")}
