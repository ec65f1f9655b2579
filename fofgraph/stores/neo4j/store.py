"""Any Neo4j server as the store."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from fofgraph.base.progress import Progress
from fofgraph.errors import StoreError, UsageError
from fofgraph.graph.erasure import erasure_of
from fofgraph.graph.events import Event
from fofgraph.graph.graph import Graph, Settings
from fofgraph.graph.live.planning import Outcome
from fofgraph.graph.ranking import Ranked
from fofgraph.recommender import Recommender
from fofgraph.recommender.names import Name
from fofgraph.recommender.request import Answer, Request
from fofgraph.stores.home import Home
from fofgraph.stores.journal import untouched
from fofgraph.stores.neo4j.cache.files import erase_from
from fofgraph.stores.neo4j.cache.records import Batches, edits_since
from fofgraph.stores.neo4j.cache.stamp import Stamp
from fofgraph.stores.neo4j.connection import Run
from fofgraph.stores.neo4j.database import Database
from fofgraph.stores.neo4j.meta import NO_META, Meta
from fofgraph.stores.neo4j.querying.names import Names
from fofgraph.stores.neo4j.querying.suggesting import CypherEngine
from fofgraph.stores.neo4j.schema import OPTIONS, OWN_SCHEMA
from fofgraph.stores.neo4j.writing.difference import Contents
from fofgraph.stores.neo4j.writing.locking import Job, in_turn, long_job
from fofgraph.stores.neo4j.writing.writer import Writer
from fofgraph.stores.snapshot.store import SnapshotStore
from fofgraph.stores.store import Store
lazy from fofgraph.stores.neo4j.writing import editing
lazy from fofgraph.stores.neo4j.writing.erasing import leftover_note
lazy from fofgraph.stores.neo4j.writing.loading import Load
lazy from fofgraph.stores.neo4j.writing.ownership import prepare
lazy from fofgraph.stores.neo4j.writing.write_back import write_back
lazy from fofgraph.stores.replacing import Replaced, Replacement


class Neo4jStore(Store):
    kind = "neo4j"
    engines = ("neo4j",)

    def __init__(self, database: Database, home: Home, progress: Progress) -> None:
        super().__init__(home, progress)
        self.database = database
        self._connection, self._engine = database.connection, CypherEngine(database)
        self._confirmed: float | None = None
        self._sync_began: Meta | None = None
        self._erasures: list[str] = []  # these two wait for `purge`
        self._leftovers: list[str] = []

    @property
    def location(self) -> str:
        return f"Neo4j at {self._connection.address}"

    def recommender(self) -> Recommender:
        return self._owner_of(self.database.live())

    def cached_recommender(self) -> Recommender:
        return self._owner_of(self.database.cache.offline(self._connection.address))

    def confirm(self) -> None:
        asked = time.time()
        live, stamp = self.database.cached()
        # While a load runs, whatever whole graph there is stays the answer.
        if live is None and ((stamp.meta or NO_META).finished or self.database.cache.last() is None):
            with self._refreshing():
                self.database.refreshed()
                asked = time.time()
                self.database.cached()
        self._confirmed = asked

    @contextmanager
    def _refreshing(self) -> Iterator[None]:
        self.refreshing = True
        try:
            yield
        finally:
            self.refreshing = False

    @property
    def confirmed(self) -> float | None:
        return self._confirmed or self.database.cache.taken()

    def suggest(
        self, user: Name | None, request: Request, follows: Sequence[Name] | None, progress: Progress
    ) -> Answer:
        if request.engine in (None, "neo4j") and request.ranking.score != "learned":
            answer = self._engine.suggest(user, request, follows, progress)
            if answer and not (request.fill and len(answer.rows) < (request.ranking.top or 0)):
                return answer
            user, request = answer.user if answer else user, replace(request, engine=None)
        return super().suggest(user, request, follows, progress)

    def match(self, name: Name, exact: bool) -> str | None:
        return Names(self.database, self.settings(), exact, self.progress).match(name)

    def find(self, name: Name, exact: bool = False) -> str:
        return Names(self.database, self.settings(), exact, self.progress).find(name)

    def settings(self) -> Settings:
        return self.database.settings(self.database.look().meta)

    def load(self, graph: Graph, how: Replacement) -> Replaced:
        self._check_writable()
        stamp = self.database.look()
        marker = self.home.caches / f"{stamp.database[:16]}.loaded"
        first = not self.home.server_marker.exists() and not (stamp.meta and marker.exists())
        result = self._load(self._new_load(graph, how, first), graph, how)
        if first and self.home.snapshot.exists():
            with self.home.changing():
                self.home.caches.mkdir(mode=0o700, exist_ok=True)
                marker.touch()
        return result

    def _new_load(self, graph: Graph, how: Replacement, first: bool) -> Load:
        with SnapshotStore(self.home, self.progress) as snapshot:
            live = snapshot.logged.current() if first else None
            load = Load(graph, how, self.location, (live.folded(), snapshot.location) if live else None)
        if live:
            self.progress.note(
                f"Neo4j gets the exclusions and erasures of {snapshot.location}; the file stays."
            )
        return load

    def _load(self, load: Load, graph: Graph, how: Replacement) -> Replaced:
        database, address = self.database, self._connection.address
        if database.look().meta is None:  # a database that is refused does not even get our constraints
            load.plan(database.read_as(NO_META), None, address)
        prepare(self._connection, graph.profiles.columns)
        with long_job(self._connection) as job:
            stored, stamp = database.contents()
            edits = self._edits_in_sync(self._connection.read, stamp.meta or NO_META) if how.by_sync else []
            result = load.plan(stored.graph, stamp.meta, address, edits)
            if result.graph is None:
                database.cache.keep(lambda: (stored.graph, stamp.origin, stamp.meta or NO_META))
                return result
            if not how.by_sync:
                self.journal.record(None, graph.settings)
            self._replace(load, job, stored, stamp, result.graph)
        self._sync_began = database.look().meta if how.by_sync else self._sync_began
        return result

    def _replace(self, load: Load, job: Job, stored: Contents, stamp: Stamp, target: Graph) -> None:
        load.over_bolt(self.database, job, stored, stamp, target, self.progress)

    def commit(self, batches: Sequence[Sequence[Event]], *, by_sync: bool = False) -> list[Outcome]:
        def admit(run: Run, meta: Meta) -> Batches:
            if by_sync:
                return untouched(batches, self._edits_in_sync(run, meta), meta.settings)
            with self.home.changing(create=False):
                self.journal.record(batches, meta.settings)
            return batches

        self._check_writable()
        batches = [list(batch) for batch in batches]  # which are read several times
        edited = editing.commit(self._connection, admit, by_sync)
        erased = (event.source for batch in batches for event in batch if event[:2] == ("remove", "user"))
        self._erasures += [erasure_of(user, edited.before.fold_case) for user in erased]
        self._leftovers += edited.leftovers
        self.database.cache.take(self._connection.read, edited.before, edited.record, edited.batches)
        Writer(in_turn(self._connection)).finish(edited.chores)
        return edited.outcomes

    def purge(self) -> list[str]:
        erasures, leftovers = {*_drained(self._erasures)}, _drained(self._leftovers)
        notes = [leftover_note(leftovers)] if leftovers else []
        with self.home.changing(create=False), SnapshotStore(self.home, self.progress) as snapshot:
            self.database.cache.purge(erasures)
            if erasures and erase_from(snapshot.logged, erasures):
                notes.append(
                    f"They were also in {snapshot.location}, a separate store, and are erased there too."
                )
        return notes

    @contextmanager
    def syncing(self) -> Iterator[None]:
        with super().syncing():
            self._sync_began = self._meta_if_any()
            yield

    def _meta_if_any(self) -> Meta | None:
        return self.database.look().meta

    def _edits_in_sync(self, run: Run, meta: Meta) -> list[Event]:
        """Those of this home, and those of other homes that changed something."""
        began = self._sync_began or NO_META
        if began.generation not in ("", meta.generation):
            raise StoreError("A load replaced the graph during the sync; sync again.", code="sync_overtaken")
        return edits_since(run, began.sequence) + self.journal.edits()

    def write_back(self, rank: Callable[[Graph], Iterable[Ranked]], score: str) -> int:
        self._check_writable()
        prepare(self._connection)
        with long_job(self._connection) as job:
            return write_back(self.database, job, rank, score)

    def close(self) -> None:
        self.database.cache.close()
        self._connection.close()

    def _check_writable(self) -> None:
        if self.database.schema != OWN_SCHEMA:
            raise UsageError(
                t"{OPTIONS} name a graph that is read-only; "
                t"export it and load that to get one that fofgraph may change.",
                code="read_only",
            )


def _drained(pending: list[str]) -> list[str]:
    """Takes what is there, while other threads may append."""
    taken = pending[:]
    del pending[: len(taken)]
    return taken
