"""A database's graph, kept in the snapshot's format for the other engines and for --offline."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from fofgraph.errors import StoreError
from fofgraph.graph.edits import Edit
from fofgraph.graph.graph import Graph
from fofgraph.stores.neo4j.connection import Stamp
from fofgraph.stores.neo4j.schema import Schema
from fofgraph.stores.snapshot.file import Snapshot, SnapshotFile, read_snapshot, write_snapshot


class Cache:
    """With no `server` to name it after, it lives in memory alone."""

    def __init__(self, folder: Path, server: str | None, schema: Schema) -> None:
        self._folder = folder
        self._schema = repr(schema)
        self._name = f"{xxh3_64_hexdigest(f'{server} {schema}'.encode())}.snapshot"
        self._file = SnapshotFile(folder / self._name) if server else None
        self._in_memory: tuple[Stamp, Graph] | None = None

    def last(self) -> Snapshot | None:
        """However old it is. A damaged cache is no cache."""
        with suppress(StoreError):
            return self._file.current() if self._file else None
        return None

    def fresh(self, stamp: Stamp) -> Graph | None:
        if (held := self._in_memory) and held[0] == stamp:
            return held[1]
        last = self.last()
        return last.graph if last and (last.notes["database"], last.notes["write"]) == stamp else None

    def keep(self, graph: Graph, stamp: Stamp, still_true: Callable[[], bool] = lambda: True) -> None:
        """`still_true` is asked under the lock, so that an edit made since the read is not undone."""
        self._in_memory = stamp, graph
        if self._file is None:
            return
        taken = datetime.now(UTC).isoformat(timespec="seconds")
        notes = {"database": stamp[0], "write": stamp[1], "schema": self._schema, "taken": taken}
        with suppress(OSError), self._locked():
            if still_true():
                _write_or_drop(self._file.path, graph, notes)

    def apply(self, edit: Edit, database: str) -> None:
        """Edits every cache of that database, under whatever address it was reached.

        Each keeps its old stamp: others may have written too, so the next online use reads afresh.
        """
        self._in_memory = None
        if not self._folder.exists():
            return
        with self._locked():
            for path in list(self._folder.glob("*.snapshot")):
                try:
                    graph, notes = read_snapshot(path)
                except StoreError:
                    path.unlink()
                    continue
                if notes["database"] != database and path.name != self._name:
                    continue
                if notes["database"] == database and notes["schema"] == self._schema:
                    _write_or_drop(path, edit.apply(graph), notes)
                else:
                    path.unlink()

    def drop(self, database: str) -> None:
        """Deletes every cache of a database whose graph is being replaced."""
        self._in_memory = None
        for path in self._folder.glob("*.snapshot"):
            with suppress(StoreError, FileNotFoundError):
                if read_snapshot(path).notes["database"] == database:
                    path.unlink()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from filelock import FileLock

        folder = self._folder
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
        with FileLock(folder / "write.lock"):
            for left_by_a_crash in folder.glob("*.draft"):
                left_by_a_crash.unlink()
            yield


def _write_or_drop(path: Path, graph: Graph, notes: dict[str, str]) -> None:
    try:
        write_snapshot(path, graph, notes)
    except OSError:
        path.unlink(missing_ok=True)  # no cache is better than one that lacks a block
