"""The store that needs no server."""

from fofgraph.base.progress import Progress
from fofgraph.errors import StoreError
from fofgraph.graph.edits import Edit, graph_from_rows
from fofgraph.graph.graph import Graph
from fofgraph.stores.home import Home
from fofgraph.stores.replacing import graph_to_store
from fofgraph.stores.snapshot.file import SnapshotFile, write_snapshot
from fofgraph.stores.store import Edited, Settings, Store


class SnapshotStore(Store):
    kind = "snapshot"

    def __init__(self, home: Home, progress: Progress) -> None:
        super().__init__(home, progress)
        self._file = SnapshotFile(home.snapshot)

    @property
    def location(self) -> str:
        return f"the snapshot {self._file.path}"

    def stored(self) -> Graph | None:
        snapshot = self._file.current()
        return snapshot.graph if snapshot else None

    def graph(self) -> Graph:
        if (graph := self.stored()) is None:
            raise StoreError(
                f"No graph is loaded in {self.home.folder}; run `fofgraph load FILE`, or pass --from FILE."
            )
        return graph

    def settings(self) -> Settings:
        graph = self.stored()
        return Settings(graph.undirected, graph.fold_case) if graph else Settings()

    def load(self, graph: Graph, *, replace: bool) -> bool:
        with self.home.writing(self.progress):
            self._check_still_the_store()
            target = graph_to_store(self.stored(), graph, replace=replace, location=self.location)
            if target is not None:
                with self.progress.step("Writing the snapshot"):
                    write_snapshot(self._file.path, target, {})
        return target is not None

    def edit(self, edit: Edit, made_for: Settings) -> Edited:
        with self.home.writing(self.progress):
            self._check_still_the_store()
            made_for.check_still(self.settings())
            before = (self.stored() or graph_from_rows([])) if edit.action == "add" else self.graph()
            after = edit.apply(before)
            changed = abs(after.counts()[edit.kind] - before.counts()[edit.kind])
            if changed:
                write_snapshot(self._file.path, after, {})
        return Edited(changed, edit.change.ids.select(before.ids.find_all(edit.change.ids) < 0))

    def _check_still_the_store(self) -> None:
        if self.home.server_marker.exists():
            raise StoreError("Neo4j has become this home's store in the meantime; try again.")
