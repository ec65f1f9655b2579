"""Answers from a database's cache, without the database."""

from collections.abc import Sequence

from fofgraph.base.progress import Progress
from fofgraph.errors import Option, UsageError
from fofgraph.graph.events import Event
from fofgraph.graph.graph import Graph, Settings
from fofgraph.graph.live.planning import Outcome
from fofgraph.recommender import Recommender
from fofgraph.recommender.names import Name
from fofgraph.stores.home import Home
from fofgraph.stores.neo4j.cache import Cache
from fofgraph.stores.store import Store
lazy from fofgraph.stores.replacing import Replaced, Replacement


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

    def recommender(self) -> Recommender:
        live = self._cache.offline(self._address)
        if self._announced != (taken := self._cache.notes["taken"]):
            self._announced = taken
            self.progress.note(f"Offline: answering from {self.location}, taken at {taken}.")
        return self._owner_of(live)

    @property
    def confirmed(self) -> float | None:
        return self._cache.taken()

    def match(self, name: Name, exact: bool) -> str | None:
        return self.recommender().match(name, exact, self.progress)

    def settings(self) -> Settings:
        return self.recommender().live.settings

    def load(self, graph: Graph, how: Replacement) -> Replaced:
        raise _read_only()

    def commit(self, batches: Sequence[Sequence[Event]], *, by_sync: bool = False) -> list[Outcome]:
        raise _read_only()

    def purge(self) -> list[str]:
        return []

    def close(self) -> None:
        self._cache.close()


def _read_only() -> UsageError:
    return UsageError(
        t"A cache cannot be changed by itself; leave out {Option('offline')}.", code="read_only"
    )
