"""The home's own server as the store. It can be stopped, so it can take a bulk import."""

from collections.abc import Callable, Iterable, Sequence

from fofgraph.base.files import sync_folder
from fofgraph.base.progress import Progress
from fofgraph.errors import StoreError
from fofgraph.graph.events import Event
from fofgraph.graph.graph import Graph
from fofgraph.graph.live.planning import Outcome
from fofgraph.graph.ranking import Ranked
from fofgraph.stores.home import Home
from fofgraph.stores.neo4j.cache.stamp import Stamp
from fofgraph.stores.neo4j.credentials import Credentials
from fofgraph.stores.neo4j.database import Database
from fofgraph.stores.neo4j.failures import OWN_SERVER, unreachable
from fofgraph.stores.neo4j.meta import NO_META, Meta
from fofgraph.stores.neo4j.server import OwnServer
from fofgraph.stores.neo4j.store import Neo4jStore
from fofgraph.stores.neo4j.writing.difference import Contents
from fofgraph.stores.neo4j.writing.locking import Job
lazy from fofgraph.stores.neo4j.server.importing import can_import
lazy from fofgraph.stores.neo4j.writing.loading import Load
lazy from fofgraph.stores.neo4j.writing.ownership import holds_foreign_data, prepare
lazy from fofgraph.stores.replacing import Replaced, Replacement


class OwnStore(Neo4jStore):
    """Its writers also take the home's lock, since the database's does not outlast the restart of an import."""

    def __init__(self, server: OwnServer, database: Database, home: Home, progress: Progress) -> None:
        super().__init__(database, home, progress)
        self.server = server

    @property
    def location(self) -> str:
        uri = self.server.status().uri
        return f"this home's own Neo4j ({uri})" if uri else "this home's own Neo4j"

    def confirm(self) -> None:
        """Only the first call starts the server: after that, whoever stops it means it."""
        try:
            super().confirm()
        except StoreError:
            with self._refreshing():
                with self.database.cache.refreshing():
                    pass  # an import holds this while it restarts the server
                super().confirm()
        self._connection.login = self._login_if_running

    def _login_if_running(self) -> Credentials:
        if not self.server.running:
            raise unreachable(OWN_SERVER)
        return self.server.start()

    def load(self, graph: Graph, how: Replacement) -> Replaced:
        self._check_writable()
        self.server.check_ready()
        with self.home.writing(self.progress):
            load, result = self._new_load(graph, how, first=not self.home.server_marker.exists()), None
            if not self.server.has_database:
                result = load.plan(
                    Graph.empty(), None, OWN_SERVER, self.journal.edits() if how.by_sync else ()
                )
            if result and result.graph and can_import(result.graph):
                self._swap_in(result.graph, self._stage(result.graph))
            else:
                result = self._load(load, graph, how)
            self.home.server_marker.touch()
            sync_folder(self.home.folder)
        return result

    def commit(self, batches: Sequence[Sequence[Event]], *, by_sync: bool = False) -> list[Outcome]:
        with self.home.writing(self.progress):
            return super().commit(batches, by_sync=by_sync)

    def write_back(self, rank: Callable[[Graph], Iterable[Ranked]], score: str) -> int:
        with self.home.writing(self.progress):
            return super().write_back(rank, score)

    def _meta_if_any(self) -> Meta | None:
        return super()._meta_if_any() if self.server.has_database else None

    def _replace(self, load: Load, job: Job, stored: Contents, stamp: Stamp, target: Graph) -> None:
        if holds_foreign_data(self._connection, stamp.meta or NO_META):
            self.progress.note("The database holds other data too, so the load goes over Bolt to keep it.")
        elif can_import(target):
            meta = self._stage(target)
            if self.database.look().bookmark == stamp.bookmark:
                return self._swap_in(target, meta)
            self.server.discard_staged()
            raise StoreError(
                "Something wrote to the database during the import, so it was kept as it is; load again.",
                code="load_disturbed",
            )
        return super()._replace(load, job, stored, stamp, target)

    def _stage(self, graph: Graph) -> Meta:
        meta = Meta(columns=graph.profiles.columns).loaded(graph)
        self.server.stage(graph, meta.properties())
        return meta

    def _swap_in(self, graph: Graph, meta: Meta) -> None:
        with self.database.cache.refreshing():
            self.server.swap_in()
            self._connection.close()
            with self.progress.step("Indexing the users"):
                prepare(self._connection)
            self.database.cache.keep(lambda: (graph, self.database.steady_look().origin, meta))
