"""Answers from a database's cache, without the database."""

from fofgraph.base.progress import Progress
from fofgraph.errors import StoreError, UsageError
from fofgraph.graph.edits import Edit
from fofgraph.graph.graph import Graph
from fofgraph.stores.home import Home
from fofgraph.stores.neo4j.cache import Cache
from fofgraph.stores.store import Edited, Settings, Store

_READ_ONLY = "A cache cannot be changed by itself; leave out --offline."


class OfflineStore(Store):
    kind = "neo4j"

    def __init__(self, cache: Cache, address: str, home: Home, progress: Progress) -> None:
        super().__init__(home, progress)
        self._cache = cache
        self._address = address
        self._announced: str | None = None

    @property
    def location(self) -> str:
        return f"the cache of Neo4j at {self._address}"

    def graph(self) -> Graph:
        if (last := self._cache.last()) is None:
            raise StoreError(
                f"There is no cache of Neo4j at {self._address} to answer from; "
                "run `fofgraph stats` while it is reachable to take one."
            )
        if self._announced != last.notes["taken"]:
            self._announced = last.notes["taken"]
            self.progress.note(f"Offline: answering from {self.location}, taken at {self._announced}.")
        return last.graph

    def settings(self) -> Settings:
        graph = self.graph()
        return Settings(graph.undirected, graph.fold_case)

    def load(self, graph: Graph, *, replace: bool) -> bool:
        raise UsageError(_READ_ONLY)

    def edit(self, edit: Edit, made_for: Settings) -> Edited:
        raise UsageError(_READ_ONLY)
