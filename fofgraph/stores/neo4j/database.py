"""Looking at a graph in Neo4j: all that needs no right to write."""

from collections.abc import Callable, Collection
from contextlib import nullcontext
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from fofgraph.base.progress import Progress
from fofgraph.errors import StoreError
from fofgraph.graph.graph import Graph
from fofgraph.stores.neo4j.cache import Cache
from fofgraph.stores.neo4j.connection import Connection, Rows, Stamp
from fofgraph.stores.neo4j.meta import Meta, read_meta, writers_lock
from fofgraph.stores.neo4j.reading import read_graph, read_users, shared_id_error
from fofgraph.stores.neo4j.schema import OWN_SCHEMA, Schema
from fofgraph.stores.neo4j.writing import stored_forms
from fofgraph.stores.store import Settings

Answer = TypeVar("Answer")

_NOT_ASKED = Meta(generation="")


class Contents(NamedTuple):
    graph: Graph
    nodes: NDArray[np.int64]  # Neo4j's id for each user
    stamp: Stamp  # from before the read


class Database:
    def __init__(self, connection: Connection, schema: Schema, cache: Cache, progress: Progress) -> None:
        self.connection = connection
        self.schema = schema
        self.cache = cache
        self._progress = progress
        self._last_meta: Meta | None = _NOT_ASKED

    def query(self, query: str, /, **parameters: Any) -> Rows:
        """Runs a read that is written in fofgraph's own names."""
        return self.connection.read(self.schema.translate(query), **parameters)

    def meta(self) -> Meta | None:
        """None for a graph that fofgraph did not load."""
        return read_meta(self.connection) if self.schema.label == Schema.label else None

    @property
    def loaded_by_fofgraph(self) -> bool:
        """As of the last look."""
        return self._last_meta is not None and self.schema == OWN_SCHEMA

    def settings(self, meta: Meta | None) -> Settings:
        meta = meta or _NOT_ASKED
        return Settings(meta.undirected or self.schema.undirected, meta.fold_case)

    def whole(self, look: Callable[[Settings], Answer]) -> Answer:
        """What `look` finds in a finished graph that no load touched while it looked."""
        before = self._finished_meta() if self._last_meta is _NOT_ASKED else self._last_meta
        while True:
            try:
                answer = look(self.settings(before))
            except Exception:
                if (after := self._finished_meta()) == before:
                    raise
            else:
                if (after := self._finished_meta()) == before:
                    return answer
            before = after

    def _finished_meta(self) -> Meta | None:
        meta = self.meta()
        if meta is not None:
            meta.check_finished(self.connection.address)
        self._last_meta = meta
        return meta

    def contents(self, meta: Meta | None) -> Contents:
        """The links come from the cache while that is current."""
        stamp = self.connection.stamp()
        ids, nodes = read_users(self.connection, self.schema)
        graph = self.cache.fresh(stamp)
        if graph is None or not graph.ids.same_as(ids):
            graph = read_graph(self.connection, self.schema, self.settings(meta), ids, nodes, self._progress)
        return Contents(graph, nodes, stamp)

    def graph(self) -> Graph:
        self._finished_meta()
        if (graph := self.cache.fresh(self.connection.stamp())) is not None:
            return graph
        self.check_schema()
        meta = self._finished_meta()
        graph, _, stamp = self.contents(meta)
        if self.connection.stamp() == stamp and self._finished_meta() == meta:
            self.cache.keep(graph, stamp, lambda: self.connection.stamp() == stamp)
            return graph
        # Someone wrote meanwhile. Our own writers can be made to wait; others' commits are seen as they come.
        with writers_lock(self.connection) if meta and self.schema == OWN_SCHEMA else nullcontext():
            graph, _, stamp = self.contents(self._finished_meta())
            self.cache.keep(graph, stamp)
        return graph

    def known_tidy(self) -> bool:
        """Whether a current cache proves that every follow joins two users, and that none is stored twice."""
        graph = None if self.schema.undirected else self.cache.fresh(self.connection.stamp())
        return graph is not None and self.query("MATCH ()-[r:FOLLOWS]->() RETURN count(r)") == [
            [len(graph.follows)]
        ]

    def stored_id(self, user: str) -> str | int | None:
        """The user's id as the database has it, or None if there is no such user."""
        rows = self.query("MATCH (u:User) WHERE u.id IN $forms RETURN u.id LIMIT 2", forms=stored_forms(user))
        if len(rows) > 1:
            raise shared_id_error(self.schema, user)
        return rows[0][0] if rows else None

    def ids(self, folding_to: Collection[str] | None = None) -> list[str]:
        """All ids, or those that are among `folding_to` in lower case."""
        among = "" if folding_to is None else "AND toLower(toString(u.id)) IN $folded"
        query = f"MATCH (u:User) WHERE u.id IS NOT NULL {among} RETURN collect(toString(u.id))"
        found: list[str] = self.query(query, folded=list(folding_to or ()))[0][0]
        return found

    def check_schema(self) -> None:
        """Fails, saying what the database does hold, if our names match nothing in it."""
        matches = """RETURN EXISTS { MATCH (u:User) WHERE u.id IS NOT NULL },
                            EXISTS { MATCH (:User)-[:FOLLOWS]->(:User) }"""
        [[users, follows]] = self.query(matches)
        if users and (follows or (self.schema == OWN_SCHEMA and self.meta())):
            return
        [[labels, types, keys]] = self.connection.read(
            """RETURN COLLECT { CALL db.labels() YIELD label
                                WITH label WHERE label <> 'FofgraphMeta' AND EXISTS { (n WHERE label IN labels(n)) }
                                RETURN label },
                      COLLECT { CALL db.relationshipTypes() YIELD relationshipType AS type RETURN type },
                      COLLECT { MATCH (n) WHERE NOT n:FofgraphMeta WITH n LIMIT 10000
                                UNWIND keys(n) AS key RETURN DISTINCT key }"""
        )
        where, schema = f"Neo4j at {self.connection.address}", self.schema
        if not labels:
            raise StoreError(f"No graph is loaded in {where}; run `fofgraph load FILE`.")
        labels, types, keys = (", ".join(sorted(names)) or "none" for names in (labels, types, keys))
        raise StoreError(
            f"{where} has no (:{schema.label} {{{schema.id_property}}})-[:{schema.relationship}]->"
            f"(:{schema.label}); choose with --label (it has {labels}), --relationship ({types}) "
            f"and --id-property ({keys})."
        )
