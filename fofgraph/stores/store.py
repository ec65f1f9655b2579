"""What every store does."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from typing import Self

from fofgraph.base.progress import Progress
from fofgraph.errors import Option
from fofgraph.graph.events import Event
from fofgraph.graph.graph import Graph, Settings
from fofgraph.graph.live import LiveGraph
from fofgraph.graph.live.planning import Outcome
from fofgraph.graph.ranking import Ranked
from fofgraph.recommender import Recommender, needs_neo4j
from fofgraph.recommender.derived import Models
from fofgraph.recommender.names import Name
from fofgraph.recommender.request import Answer, Request
from fofgraph.stores.home import Home
from fofgraph.stores.journal import Journal
lazy from fofgraph.stores.replacing import Replaced, Replacement


class Store(ABC):
    """Where a graph is kept. Get one from `open_store`; threads and forked processes may share it."""

    kind: str  # "snapshot" or "neo4j"
    engines: tuple[str, ...] = ()  # those that it has of its own
    pairs_at_once = 10_000  # the rows of a file of links that go into one commit
    refreshing = False  # whether `confirm` is reading the whole graph again

    def __init__(self, home: Home, progress: Progress) -> None:
        self.home = home
        self.progress = progress
        self.journal = Journal(home)
        self._models = Models(home.model)
        self._recommender: Recommender | None = None

    @property
    @abstractmethod
    def location(self) -> str:
        """Where it is, in words."""

    @abstractmethod
    def recommender(self) -> Recommender:
        """The owner of the graph, with every edit so far."""

    def _owner_of(self, live: LiveGraph) -> Recommender:
        if (owner := self._recommender) is None or owner.live is not live:
            owner = self._recommender = Recommender(live, self._models)
        return owner

    def cached_recommender(self) -> Recommender:
        """The same without asking a server, for a process that calls `confirm` often."""
        return self.recommender()

    def confirm(self) -> None:  # noqa: B027
        """Brings `cached_recommender` up to date with the server, if there is one."""

    @property
    def confirmed(self) -> float | None:
        """The Unix time as of which `cached_recommender` is known to be current."""
        return time.time()

    def graph(self) -> Graph:
        """Its contents now."""
        return self.recommender().graph()

    def suggest(
        self, user: Name | None, request: Request, follows: Sequence[Name] | None, progress: Progress
    ) -> Answer:
        return self.recommender().suggest(user, request, follows, progress)

    @abstractmethod
    def match(self, name: Name, exact: bool) -> str | None:
        """The id of the user whom a typed name means, or None. An empty store is no error."""

    @abstractmethod
    def settings(self) -> Settings: ...

    @abstractmethod
    def load(self, graph: Graph, how: Replacement) -> Replaced:
        """Stores a whole graph, by the rules of `replacing.replaced`."""

    @abstractmethod
    def commit(self, batches: Sequence[Sequence[Event]], *, by_sync: bool = False) -> list[Outcome]:
        """Applies checked events, durably and all or nothing. After an erasure, call `purge`."""

    @abstractmethod
    def purge(self) -> list[str]:
        """Takes erased ids out of the home's files. Returns sentences on what is beyond its reach."""

    def syncing(self) -> AbstractContextManager[None]:
        """Round one whole sync, from before its read. Edits made meanwhile stand against `by_sync`."""
        return self.journal.keeping(self.progress)

    def last_sync(self) -> datetime | None:
        return self.journal.last_sync()

    def write_back(self, rank: Callable[[Graph], Iterable[Ranked]], score: str) -> int:
        raise needs_neo4j(Option("write_back"))

    def close(self) -> None:  # noqa: B027
        """Lets go of any connection."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<fofgraph store: {self.location}>"
