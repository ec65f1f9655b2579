"""Keeps the cache current with a graph in Neo4j. It takes no lock there, and needs no right to write."""

from typing import Any

from fofgraph.base.progress import Progress
from fofgraph.errors import Command, Option, StoreError
from fofgraph.graph.graph import Graph, Settings
from fofgraph.graph.live import LiveGraph
from fofgraph.graph.live.planning import plan
from fofgraph.stores.neo4j.cache import Cache
from fofgraph.stores.neo4j.cache.records import records_between
from fofgraph.stores.neo4j.cache.stamp import Stamp, look, steady_look
from fofgraph.stores.neo4j.connection import Connection, Rows
from fofgraph.stores.neo4j.meta import NO_META, Meta
from fofgraph.stores.neo4j.reading import read_graph, read_users, read_written
from fofgraph.stores.neo4j.schema import OWN_SCHEMA, Schema
from fofgraph.stores.neo4j.twins import shared_id_error, stored_forms
from fofgraph.stores.neo4j.writing.difference import Contents

_WHAT_IS_THERE = """
RETURN COLLECT { CALL db.labels() YIELD label
                 WITH label WHERE NOT label STARTS WITH 'Fofgraph' AND EXISTS { (n WHERE label IN labels(n)) }
                 RETURN label },
       COLLECT { CALL db.relationshipTypes() YIELD relationshipType AS type RETURN type },
       COLLECT { MATCH (n) WHERE none(label IN labels(n) WHERE label STARTS WITH 'Fofgraph') WITH n LIMIT 10000
                 UNWIND keys(n) AS key RETURN DISTINCT key }"""


class _Overtaken(Exception):
    """A load began while the graph was being read."""


class Database:
    def __init__(self, connection: Connection, schema: Schema, cache: Cache, progress: Progress) -> None:
        self.connection = connection
        self.schema = schema
        self.cache = cache
        self._progress = progress

    def query(self, query: str, /, **parameters: Any) -> Rows:
        """Runs a read that is written in fofgraph's own names."""
        return self.connection.read(self.schema.translate(query), **parameters)

    def look(self) -> Stamp:
        return look(self.connection, self.schema)

    def steady_look(self) -> Stamp:
        return steady_look(self.connection, self.schema)

    def settings(self, meta: Meta | None) -> Settings:
        meta = meta or NO_META
        return Settings(meta.undirected or self.schema.undirected, meta.fold_case)

    def cached(self) -> tuple[LiveGraph | None, Stamp]:
        """The cache, if the records can make it current. During a load, that is the last whole graph."""
        cache = self.cache
        # In this order, so that a cache which is ahead of the database is of another copy.
        live, notes = cache.current(), cache.notes
        stamp = steady_look(self.connection, self.schema, notes["origin"])
        meta = stamp.meta or NO_META
        if live is None or (notes["origin"] != stamp.origin and meta.finished):
            return None, stamp
        if (notes["sequence"], notes["head"]) == (meta.sequence, meta.head):
            return live, stamp
        if notes["sequence"] < meta.sequence and cache.catch_up(self.connection.read, meta):
            cache.purge()
            return cache.current(), stamp
        return None, stamp

    def live(self) -> LiveGraph:
        """The graph with every edit so far."""
        live, stamp = self.cached()
        self.check_finished(stamp)
        return live or self.refreshed()

    def refreshed(self) -> LiveGraph:
        with self.cache.refreshing():
            while True:
                live, stamp = self.cached()
                self.check_finished(stamp)
                if live:
                    return live
                self.check_schema()
                try:
                    return self._keep(self._read(stamp.meta).graph, stamp)
                except _Overtaken:
                    continue

    def _keep(self, graph: Graph, stamp: Stamp) -> LiveGraph:
        """A read sees some of the edits that are made meanwhile, so all of them are replayed on top of it."""
        read, began = self.connection.read, stamp.meta or NO_META

        def latest() -> tuple[Graph, str, Meta]:
            meta = self.look().meta or NO_META
            if not meta.finished or meta.generation != began.generation:
                raise _Overtaken
            if meta.head == began.head or self.schema != OWN_SCHEMA:
                return graph, stamp.origin, meta
            if (records := records_between(read, began.sequence, began.head, meta)) is None:
                raise _Overtaken
            live = LiveGraph(graph)
            for record in records:
                live.apply(plan(live, record.events(live), by_sync=record.by_sync, now=record.now)[0])
            sure = all(record.outcome and not record.delicate for record in records)
            return live.folded(), stamp.origin * sure, meta

        return self.cache.keep(latest)

    def contents(self) -> tuple[Contents, Stamp]:
        """For a writer who holds the lock. The links come from the cache while that is current."""
        live, stamp = self.cached()
        return self._read(
            stamp.meta, live.folded() if live and (stamp.meta or NO_META).finished else None
        ), stamp

    def _read(self, meta: Meta | None, known: Graph | None = None) -> Contents:
        read, meta = self.connection.read, meta or NO_META
        ids, nodes = read_users(read, self.schema)
        if known is None or not known.ids.same_as(ids):
            known = read_graph(read, self.schema, meta, ids, nodes, self._progress)
        return Contents(known, nodes, read_written(read, meta))

    def read_as(self, meta: Meta) -> Graph:
        """What the database holds, finished or not, with these settings and columns."""
        return self._read(meta).graph

    def check_finished(self, stamp: Stamp) -> None:
        (stamp.meta or NO_META).check_finished(self.connection.address)

    def has_only_distinct_follows(self) -> bool:
        """Whether a current cache proves that every follow joins two users, and that none is stored twice."""
        live = None if self.schema.undirected else self.cached()[0]
        if live is None:
            return False
        return self.query("MATCH ()-[r:FOLLOWS]->() RETURN count(r)") == [[len(live.follows)]]

    def stored_id(self, user: str) -> str | int | None:
        """The user's id as the database has it, or None if there is no such user."""
        rows = self.query("MATCH (u:User) WHERE u.id IN $forms RETURN u.id LIMIT 2", forms=stored_forms(user))
        if len(rows) > 1:
            raise shared_id_error(self.connection.read, self.schema, user)
        return rows[0][0] if rows else None

    def check_schema(self) -> None:
        """Fails, saying what the database does hold, if our names match nothing in it."""
        matches = """RETURN EXISTS { MATCH (u:User) WHERE u.id IS NOT NULL },
                            EXISTS { MATCH (:User)-[:FOLLOWS]->(:User) }, EXISTS { (:FofgraphMeta) }"""
        [[users, follows, ours]] = self.query(matches)
        if (users and follows) or (ours and self.schema == OWN_SCHEMA):
            return
        [[labels, types, keys]] = self.connection.read(_WHAT_IS_THERE)
        where, schema = f"Neo4j at {self.connection.address}", self.schema
        if not labels:
            load = Command("load FILE", "fofgraph.load")
            raise StoreError(t"No graph is loaded in {where}; run {load} first.", code="no_graph")
        labels, types, keys = (", ".join(sorted(names)) or "none" for names in (labels, types, keys))
        raise StoreError(
            t"{where} has no (:{schema.label} {{{schema.id_property}}})-[:{schema.relationship}]->"
            t"(:{schema.label}); choose with {Option('label')} (it has {labels}), {Option('relationship')} ({types}) "
            t"and {Option('id_property')} ({keys}).",
            code="no_such_schema",
        )
