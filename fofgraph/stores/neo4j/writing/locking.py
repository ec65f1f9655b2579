"""How writers on any machine take turns.

The lock is a unique value that is created but never committed. That makes the next writer wait, and the
server lets go of it when the holder's connection ends. An edit takes it in its one transaction. A long job
holds it in a transaction of its own, and since that may be ended unnoticed, it fences each of the others.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from fofgraph.errors import StoreError
from fofgraph.stores.neo4j.connection import Connection, Rows, Run

# Counts the transaction, and leaves the node as `meta` and locked until the commit.
_COUNT = "MERGE (meta:FofgraphMeta) SET meta.writes = coalesce(meta.writes, 0) + 1"
TAKE_TURN = f"CREATE (lock:FofgraphMeta {{lock: true}}) DELETE lock WITH count(*) AS locked {_COUNT}"


def in_turn(connection: Connection) -> Run:
    """Runs each query in a transaction that takes the lock."""

    def run_alone(query: str, /, **parameters: Any) -> Rows:
        def work(run: Run) -> Rows:
            run(TAKE_TURN)
            return run(query, **parameters)

        return connection.write(work, waits=True)

    return run_alone


class Job:
    """Many transactions, each of which fails if another writer has come since the one before."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        [[self._writes]] = connection.read("MATCH (meta:FofgraphMeta) RETURN coalesce(max(meta.writes), 0)")

    def run(self, query: str, /, **parameters: Any) -> Rows:
        return self.transaction(lambda run: run(query, **parameters))

    def transaction[T](self, work: Callable[[Run], T]) -> T:
        def fenced(run: Run) -> T:
            if run(f"{_COUNT} RETURN meta.writes") != [[self._writes + 1]]:
                raise StoreError(
                    f"Neo4j at {self._connection.address} ended the transaction that held the writers' lock, "
                    "and another writer has come since; try again.",
                    code="lock_lost",
                )
            return work(run)

        result = self._connection.write(fenced)
        self._writes += 1
        return result


@contextmanager
def long_job(connection: Connection) -> Iterator[Job]:
    with connection.holding("CREATE (:FofgraphMeta {lock: true})"):
        yield Job(connection)
