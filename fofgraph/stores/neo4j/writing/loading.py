"""Loads over Bolt by writing the difference, so a load that was cut short goes on where it stopped."""

from collections.abc import Sequence
from dataclasses import replace

from fofgraph.base.progress import Progress
from fofgraph.base.text import KIND_NOUNS, counted
from fofgraph.errors import StoreError
from fofgraph.graph.events import Event
from fofgraph.graph.graph import Graph, Kind
from fofgraph.graph.sets import select_users
from fofgraph.stores.neo4j.cache.stamp import Stamp
from fofgraph.stores.neo4j.connection import Run
from fofgraph.stores.neo4j.database import Database
from fofgraph.stores.neo4j.meta import FORMAT_VERSION, NO_META, Meta, write_meta
from fofgraph.stores.neo4j.profiles import with_columns
from fofgraph.stores.neo4j.schema import LABELS, RELATIONSHIPS
from fofgraph.stores.neo4j.writing import erasing, outdated
from fofgraph.stores.neo4j.writing.difference import Contents, Difference, in_exclusions
from fofgraph.stores.neo4j.writing.locking import Job
from fofgraph.stores.neo4j.writing.writer import Chore, Writer
from fofgraph.stores.replacing import Replaced, Replacement, replaced
from fofgraph.stores.snapshot.file import fingerprint

_DELETE_RECORDS = Chore("MATCH (record:FofgraphEdit) WITH record LIMIT $limit DELETE record RETURN count(*)")
_COUNTED: dict[Kind, str] = {
    "user": "(x:User)",
    **{kind: f"()-[x:{name}]->()" for kind, name in RELATIONSHIPS.items()},
    **{kind: f"(x:{label})" for kind, label in LABELS.items()},
}


class Load:
    """`snapshot` is the graph and location of the home's store so far, if this is the home's first load here."""

    def __init__(
        self, graph: Graph, how: Replacement, location: str, snapshot: tuple[Graph, str] | None
    ) -> None:
        self._graph, self._how, self._location = graph, how, location
        self._carried = None
        if snapshot:
            carried = replaced(snapshot[0], graph, how, snapshot[1])
            self._carried = replace(carried, graph=carried.graph or snapshot[0])

    def plan(self, stored: Graph, meta: Meta | None, address: str, edits: Sequence[Event] = ()) -> Replaced:
        how, unfinished = self._how, bool(meta and not meta.finished)
        settled = replace(how, replace=True, force=True, states_direction=True, states_case=True)
        if meta and unfinished:
            if not len(stored.follows):  # or its lone users would be kept, as if added ahead of a graph
                stored = select_users(stored, in_exclusions(stored) | stored.profiles.described())
            if meta.fingerprint == fingerprint(self._graph):
                how = replace(settled, states_case=how.states_case)
            elif not how.replace:
                meta.check_finished(address)
        result = replaced(stored, self._graph, how, self._location, edits)
        if self._carried and self._carried.graph:
            both = replaced(stored, self._carried.graph, settled, self._location, edits).graph
            if both and not stored.users:
                return replace(self._carried, graph=replace(both, synced=self._carried.graph.synced))
            result = replace(result, graph=both, dropped=max(result.dropped, self._carried.dropped))
        return replace(result, graph=stored) if unfinished and result.graph is None else result

    def over_bolt(
        self, database: Database, job: Job, stored: Contents, stamp: Stamp, target: Graph, progress: Progress
    ) -> None:
        read, writer = database.connection.read, Writer(job.run, progress)
        before, difference = stamp.meta or NO_META, Difference(stored, target)
        meta = with_columns(read, replace(before, format=FORMAT_VERSION), difference.columns)
        write_meta(job.run, meta := meta.loading(fingerprint(self._graph)))
        if stamp.meta or stored.graph.users:
            writer.finish([outdated.DELETE_ALL, *erasing.chores(NO_META)])
        all_written = difference.write(writer, meta) and set(meta.shared_columns) <= set(
            before.profile_columns
        )

        meta, loaded, after = meta.loaded(target), target, database.steady_look()
        if not all_written or after.others != stamp.others or _plain_counts(read) != _counts(target):
            loaded = database.read_as(meta)  # others' data and follows stored twice are in those counts too
        if shortfall := _miscount(loaded, target):
            raise StoreError(
                f"{self._location} has {shortfall}, so something else wrote to it; load again.",
                code="load_disturbed",
            )
        writer.finish([_DELETE_RECORDS] if before.head else [])
        # So that readers in this home wait for the cache, and not read their own.
        with database.cache.refreshing():
            write_meta(job.run, meta)
            database.cache.keep(lambda: (loaded, after._replace(meta=meta).origin, meta))


def _plain_counts(run: Run) -> dict[Kind, int]:
    """From the totals that Neo4j keeps, so nothing is scanned."""
    return {kind: run(f"MATCH {pattern} RETURN count(x)")[0][0] for kind, pattern in _COUNTED.items()}


def _counts(graph: Graph) -> dict[Kind, int]:
    return {kind: count for kind, count in graph.counts().items() if kind in _COUNTED}


def _miscount(loaded: Graph, target: Graph) -> str:
    """Users who hold others' data stay, so there may be more users than were loaded."""
    expected, found = _counts(target), _counts(loaded)
    found["user"] = min(found["user"], expected["user"])
    wrong = [kind for kind in expected if found[kind] != expected[kind]]
    return ", ".join(f"{counted(found[kind], KIND_NOUNS[kind])} for {expected[kind]:,}" for kind in wrong)
