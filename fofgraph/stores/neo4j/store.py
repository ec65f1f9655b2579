"""Any Neo4j server as the store."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace as updated

from fofgraph.base.progress import Progress
from fofgraph.errors import StoreError, UsageError
from fofgraph.graph.edits import Edit
from fofgraph.graph.graph import Graph
from fofgraph.graph.ranking import Ranked
from fofgraph.stores.home import Home
from fofgraph.stores.neo4j import write_back
from fofgraph.stores.neo4j.database import Contents, Database
from fofgraph.stores.neo4j.editing import apply_edit
from fofgraph.stores.neo4j.loading import miscount, plain_counts, write_difference
from fofgraph.stores.neo4j.meta import Meta, ensure_constraints, write_meta, writers_lock
from fofgraph.stores.neo4j.schema import OWN_SCHEMA
from fofgraph.stores.neo4j.writing import BATCH, Writer
from fofgraph.stores.replacing import graph_to_store, with_exclusions_of
from fofgraph.stores.snapshot.file import fingerprint
from fofgraph.stores.snapshot.store import SnapshotStore
from fofgraph.stores.store import Edited, Settings, Store


class Neo4jStore(Store):
    kind = "neo4j"

    def __init__(self, database: Database, home: Home, progress: Progress) -> None:
        super().__init__(home, progress)
        self.database = database
        self._connection = database.connection
        self._writer = Writer(database.connection.run, progress)

    @property
    def location(self) -> str:
        return f"Neo4j at {self._connection.address}"

    def graph(self) -> Graph:
        return self.database.graph()

    def settings(self) -> Settings:
        return self.database.settings(self.database.meta())

    def close(self) -> None:
        self._connection.close()

    def load(self, graph: Graph, *, replace: bool) -> bool:
        self._check_writable()
        with self._planned_load(graph, replace) as (stored, target):
            if target is not None:
                self._load_over_bolt(stored, target, graph)
        return target is not None

    @contextmanager
    def _planned_load(self, graph: Graph, replace: bool) -> Iterator[tuple[Contents, Graph | None]]:
        if self.database.meta() is None:
            self._plan(graph, replace)  # a database that is refused does not even get our constraints
        ensure_constraints(self._connection)
        with writers_lock(self._connection):
            yield self._plan(graph, replace)

    def _plan(self, graph: Graph, replace: bool) -> tuple[Contents, Graph | None]:
        """What is there, and what is to be there if that differs."""
        meta = self.database.meta()
        stored = self.database.contents(meta)
        if meta and not meta.finished:
            if not replace and (meta.command, meta.fingerprint) != ("load", fingerprint(graph)):
                meta.check_finished(self._connection.address)
            return stored, with_exclusions_of(stored.graph, graph)
        target = graph_to_store(stored.graph, graph, replace=replace, location=self.location)
        if target is None:
            self.database.cache.keep(stored.graph, stored.stamp)
        return stored, target

    def _load_over_bolt(self, stored: Contents, target: Graph, incoming: Graph) -> None:
        source = fingerprint(incoming)
        write_meta(self._connection.run, updated(Meta.of(stored.graph, source), finished=False))
        if stored.graph.users:
            write_back.delete_all_rows(self._writer)
        write_difference(self._writer, stored, target)
        write_meta(self._connection.run, finished := Meta.of(target, source))
        stamp, loaded = self._connection.stamp(), target
        if plain_counts(self._connection.read) != target.counts():
            # Others' data and follows stored twice are in those counts too, so look closer.
            loaded, _, stamp = self.database.contents(finished)
        if shortfall := miscount(loaded, target):
            write_meta(self._connection.run, updated(finished, finished=False))
            raise StoreError(f"{self.location} has {shortfall}, so something else wrote to it; load again.")
        self.database.cache.drop(stamp[0])
        self.database.cache.keep(loaded, stamp)

    def edit(self, edit: Edit, made_for: Settings) -> Edited:
        command, source = f"{edit.action} {edit.kind} --from", fingerprint(edit.change)
        with self._writing() as meta:
            made_for.check_still(self.database.settings(meta))
            if (meta.command, meta.fingerprint) != (command, source):
                meta.check_finished(self._connection.address)
            if meta.finished and max(edit.change.counts().values()) <= BATCH:
                with self._connection.transaction() as run:
                    edited = apply_edit(Writer(run), edit, meta)
            else:
                meta = updated(meta, command=command, fingerprint=source, generation=Meta().generation)
                write_meta(self._connection.run, updated(meta, finished=False))
                edited = apply_edit(self._writer, edit, meta)
                write_meta(self._connection.run, updated(meta, finished=True))
            self.database.cache.apply(edit, self._connection.stamp()[0])
        return updated(edited, leftovers=edited.leftovers + self._left_in_snapshot(edit))

    def _left_in_snapshot(self, edit: Edit) -> tuple[str, ...]:
        snapshot = SnapshotStore(self.home, self.progress)
        other = snapshot.stored() if (edit.action, edit.kind) == ("remove", "user") else None
        if other is None or (other.ids.find_all(edit.change.ids) < 0).all():
            return ()
        return (
            f"They are also in {snapshot.location}, a separate store; delete it if you no longer need it.",
        )

    def write_back(self, rank: Callable[[Graph], Iterable[Ranked]], score: str) -> int:
        """Replaces the SHOULD_FOLLOW relationships, which count as absent until all are written."""
        with self._writing() as meta:
            meta.check_finished(self._connection.address)
            graph, nodes, _ = self.database.contents(meta)
            blocks = rank(graph)
            meta = updated(meta, written_back=False, written_back_score=score)
            write_meta(self._connection.run, meta)
            with self.progress.step("Deleting the last run's suggestions"):
                write_back.delete_all_rows(self._writer)
            written = write_back.write_rows(self._writer, nodes, blocks)
            write_meta(self._connection.run, updated(meta, written_back=True))
        return written

    @contextmanager
    def _writing(self) -> Iterator[Meta]:
        self._check_writable()
        if self.database.meta() is None:
            ensure_constraints(self._connection)
        with writers_lock(self._connection):
            if (meta := self.database.meta()) is None:
                write_meta(self._connection.run, meta := Meta())
            yield meta

    def _check_writable(self) -> None:
        if self.database.schema != OWN_SCHEMA:
            raise UsageError(
                "A graph that is named by --label, --relationship, --id-property or --undirected is read-only; "
                "export it and load that to get one that fofgraph may change."
            )
