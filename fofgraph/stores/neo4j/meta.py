"""The (:FofgraphMeta) node, the constraints, and the lock that writers take."""

import os
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, field
from typing import Self

from fofgraph.errors import StoreError
from fofgraph.graph.graph import Graph
from fofgraph.stores.neo4j.connection import Connection, Run

FORMAT_VERSION = 1
CONSTRAINTS = {"fofgraph_user_id": ("User", "id"), "fofgraph_lock": ("FofgraphMeta", "lock")}


@dataclass(frozen=True)
class Meta:
    format: int = FORMAT_VERSION
    undirected: bool = False
    fold_case: bool = False
    finished: bool = True
    command: str = "load"  # the last one that took several transactions
    fingerprint: str = ""  # of that command's input
    generation: str = field(default_factory=lambda: os.urandom(8).hex())  # new with each such command
    written_back: bool = False
    written_back_score: str = ""

    @classmethod
    def of(cls, graph: Graph, fingerprint: str) -> Self:
        return cls(undirected=graph.undirected, fold_case=graph.fold_case, fingerprint=fingerprint)

    def check_finished(self, address: str) -> None:
        if not self.finished:
            raise StoreError(
                f"The graph in Neo4j at {address} is incomplete, since a `fofgraph {self.command}` is still "
                "running or did not finish; wait for it, or run it again to complete it."
            )


def read_meta(connection: Connection) -> Meta | None:
    rows = connection.read("MATCH (meta:FofgraphMeta) RETURN properties(meta) LIMIT 1")
    if not rows:
        return None
    stored = rows[0][0]
    if stored.get("format", FORMAT_VERSION) > FORMAT_VERSION:
        raise StoreError(
            f"The graph in Neo4j at {connection.address} has the newer format {stored['format']}; "
            "upgrade fofgraph to open it."
        )
    return Meta(**{name: stored.get(name, unset) for name, unset in asdict(Meta(generation="")).items()})


def write_meta(run: Run, meta: Meta) -> None:
    run("MERGE (meta:FofgraphMeta) SET meta += $properties", properties=asdict(meta))


def ensure_constraints(connection: Connection) -> None:
    indexes = connection.read("SHOW RANGE INDEXES YIELD labelsOrTypes, properties")
    for name, (label, key) in CONSTRAINTS.items():
        # An index that someone else made is not ours to drop, and rules the constraint out.
        if [[label], [key]] not in indexes:
            connection.run(
                f"CREATE CONSTRAINT {name} IF NOT EXISTS FOR (n:{label}) REQUIRE n.{key} IS UNIQUE"
            )


def writers_lock(connection: Connection) -> AbstractContextManager[None]:
    """Keeps out writers on any machine.

    A unique value that is created but never committed makes the next writer wait,
    and the server lets go of it when the holder's connection ends.
    """
    return connection.holding("CREATE (:FofgraphMeta {lock: true})")
