"""The home's snapshot and log as the store."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from fofgraph.base.files import locked
from fofgraph.base.progress import SILENT, Progress
from fofgraph.errors import Command, StoreError
from fofgraph.graph.events import Event
from fofgraph.graph.graph import Graph, Settings
from fofgraph.graph.live import LiveGraph
from fofgraph.graph.live.planning import Outcome
from fofgraph.recommender import Recommender
from fofgraph.recommender.names import Name
from fofgraph.stores.home import Home
from fofgraph.stores.journal import untouched
from fofgraph.stores.snapshot.logged import LoggedGraph
from fofgraph.stores.store import Store
lazy from fofgraph.stores.replacing import Replaced, Replacement, replaced


class SnapshotStore(Store):
    kind = "snapshot"
    pairs_at_once = 1_000_000  # since smaller commits would fold the log again and again

    def __init__(self, home: Home, progress: Progress) -> None:
        super().__init__(home, progress)
        self.logged = LoggedGraph(home.snapshot, home.write_lock)
        self._marker = os.fspath(home.server_marker)

    @property
    def location(self) -> str:
        return f"the snapshot {self.logged.path}"

    def _live(self) -> LiveGraph | None:
        if os.access(self._marker, os.F_OK):
            raise StoreError(
                "Neo4j has become this home's store; open the store again.", code="store_changed"
            )
        return self.logged.current()

    def recommender(self) -> Recommender:
        if (live := self._live()) is None:
            raise StoreError(
                t"No graph is loaded in {self.home.folder}; run {Command('load FILE', 'fofgraph.load')} first.",
                code="no_graph",
            )
        return self._owner_of(live)

    def match(self, name: Name, exact: bool) -> str | None:
        live = self._live()
        return self._owner_of(live).match(name, exact, self.progress) if live else None

    def settings(self) -> Settings:
        live = self._live()
        return live.settings if live else Settings()

    @contextmanager
    def _writing(self) -> Iterator[LiveGraph | None]:
        silent = self.progress is SILENT  # which spares a quick edit the timer of the note
        with (
            self.home.changing(),
            self.logged.writing(locked(self.home.write_lock) if silent else self.home.writing(self.progress)),
        ):
            yield self._live()

    def load(self, graph: Graph, how: Replacement) -> Replaced:
        with self._writing() as live:
            edits = self.journal.edits() if how.by_sync else []
            result = replaced(live.folded() if live else None, graph, how, self.location, edits)
            if result.graph is not None:
                if not how.by_sync:
                    self.journal.record(None, graph.settings)
                with self.progress.step("Writing the snapshot"):
                    self.logged.replace(result.graph)
        return result

    def commit(self, batches: Sequence[Sequence[Event]], *, by_sync: bool = False) -> list[Outcome]:
        with self._writing() as live:
            settings = live.settings if live else Settings()
            if by_sync:
                return self.logged.commit(untouched(batches, self.journal.edits(), settings), by_sync=True)
            self.journal.record(batches, settings)
            return self.logged.commit(batches)

    def purge(self) -> list[str]:
        with self.home.changing():
            self.logged.purge()
        return []

    def close(self) -> None:
        self.logged.close()
