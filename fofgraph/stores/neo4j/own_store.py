"""The home's own server as the store. It can be stopped, so it can take a bulk import."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

from fofgraph.base.progress import Progress
from fofgraph.errors import StoreError
from fofgraph.graph.graph import Graph
from fofgraph.stores.home import Home
from fofgraph.stores.neo4j.database import Contents, Database
from fofgraph.stores.neo4j.meta import Meta, ensure_constraints
from fofgraph.stores.neo4j.ownership import holds_foreign_data
from fofgraph.stores.neo4j.server import OwnServer
from fofgraph.stores.neo4j.store import Neo4jStore
from fofgraph.stores.replacing import with_exclusions_of
from fofgraph.stores.snapshot.store import SnapshotStore


class OwnStore(Neo4jStore):
    def __init__(self, server: OwnServer, database: Database, home: Home, progress: Progress) -> None:
        super().__init__(database, home, progress)
        self.server = server

    @property
    def location(self) -> str:
        return f"this home's own Neo4j ({self.server.status().uri})"

    def load(self, graph: Graph, *, replace: bool) -> bool:
        self._check_writable()
        self.server.check_ready()
        with self.home.writing(self.progress):
            if not self.home.server_marker.exists():
                graph = self._with_exclusions_of_snapshot(graph)
            if not self.server.has_database:
                self.server.stage(graph, asdict(Meta.of(graph, "")))
                self._swap_in(graph)
                changed = True
            else:
                changed = self._load_again(graph, replace)
            self.home.server_marker.touch()
        return changed

    @contextmanager
    def _writing(self) -> Iterator[Meta]:
        # The database's own lock does not outlast the restart of an import.
        with self.home.writing(self.progress), super()._writing() as meta:
            yield meta

    def _with_exclusions_of_snapshot(self, graph: Graph) -> Graph:
        snapshot = SnapshotStore(self.home, self.progress)
        if (stored := snapshot.stored()) is None:
            return graph
        self.progress.note(
            f"Neo4j takes over from {snapshot.location} and gets its exclusions; the file stays."
        )
        return with_exclusions_of(stored, graph)

    def _load_again(self, graph: Graph, replace: bool) -> bool:
        with self._planned_load(graph, replace) as (stored, target):
            if target is None:
                return False
            if not self._staged(stored, target):
                self._load_over_bolt(stored, target, graph)
                return True
            self.database.cache.drop(stored.stamp[0])
            self._swap_in(target)
        return True

    def _staged(self, stored: Contents, target: Graph) -> bool:
        """Prepares an import, unless swapping it in would discard something."""
        if holds_foreign_data(self._connection):
            self.progress.note("The database holds other data too, so the load goes over Bolt to keep it.")
            return False
        self.server.stage(target, asdict(Meta.of(target, "")))
        if self._connection.stamp() == stored.stamp:
            return True
        self.server.discard_staged()
        raise StoreError(
            "Something wrote to the database during the import, so it was kept as it is; load again."
        )

    def _swap_in(self, graph: Graph) -> None:
        self.server.swap_in()
        self._connection.close()
        with self.progress.step("Indexing the users"):
            ensure_constraints(self._connection)
        self.database.cache.keep(graph, self._connection.stamp())
