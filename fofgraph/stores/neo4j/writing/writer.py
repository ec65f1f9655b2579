"""The writes that loads and edits are made of. They address users by node, and go in batches."""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fofgraph.base.progress import SILENT, Progress
from fofgraph.graph.graph import NO_TIME, Kind
from fofgraph.stores.neo4j.connection import Rows, Run
from fofgraph.stores.neo4j.failures import TooLargeError
from fofgraph.stores.neo4j.schema import LABELS, RELATIONSHIPS, SETS

type Nodes = NDArray[np.int64]

BATCH = 10_000  # larger ones are no quicker
OWN_TYPES = "|".join([*RELATIONSHIPS.values(), "SHOULD_FOLLOW"])
OWN_LABELS = ["User", *LABELS.values()]

# Each binds `i` and `a`, or `i`, `a` and `b`. A batch names each of its nodes once, and its rows point at them.
# Neo4j reuses the ids of deleted nodes, hence the label.
_ROWS = """
    WITH COLLECT { UNWIND $nodes AS node OPTIONAL MATCH (u) WHERE id(u) = node AND u:User RETURN u } AS users
    UNWIND range(0, size($a) - 1) AS i """
EACH_USER = _ROWS + "WITH i, users[$a[i]] AS a WHERE a IS NOT NULL "
EACH_PAIR = _ROWS + "WITH i, users[$a[i]] AS a, users[$b[i]] AS b WHERE a IS NOT NULL AND b IS NOT NULL "


class Chore(NamedTuple):
    """A query that deletes up to `$limit` things and returns how many."""

    query: str
    parameters: Mapping[str, Any] = frozendict()


class Writer:
    """Where `run` makes a transaction of each query, batches shrink until the server's limits allow them."""

    def __init__(self, run: Run, progress: Progress = SILENT) -> None:
        self.run = run
        self._progress = progress
        self._batch = BATCH

    def batches(self, doing: str | None, query: str, **columns: Any) -> list[Any]:
        """Runs `query` on slices of equally long columns. If it returns a list, these are joined."""
        total, done = len(next(iter(columns.values()))), 0
        results: list[Any] = []

        def next_slice(size: int) -> Rows:
            return self.run(query, **_parameters(columns, slice(done, done + size)))

        with (self._progress if doing and total > BATCH else SILENT).step(doing or "", total) as advance:
            while done < total:
                rows = self._fitting(next_slice)
                results += rows[0][0] if rows else []
                advance(min(self._batch, total - done))
                done += self._batch
        return results

    def finish(self, chores: Iterable[Chore]) -> None:
        for chore in chores:
            step = partial(self.run, chore.query, **chore.parameters)
            while self._fitting(lambda size, step=step: step(limit=size))[0][0] >= self._batch:  # type: ignore[misc]
                pass

    def _fitting(self, attempt: Callable[[int], Rows]) -> Rows:
        while True:
            try:
                return attempt(self._batch)
            except TooLargeError:
                if self._batch == 1:
                    raise
                self._batch //= 2

    def create_users(self, ids: list[str]) -> list[int]:
        query = "UNWIND $ids AS user CREATE (u:User {id: user}) RETURN collect(id(u))"
        return self.batches("Writing users", query, ids=ids)

    def add(self, kind: Kind, times: NDArray[np.int64] | None = None, **ends: Nodes) -> None:
        """Adds what is known not to be there, so it can CREATE, which is several times quicker than MERGE."""
        if kind in LABELS:
            self.batches("Labelling users", f"{EACH_USER} SET a:{LABELS[kind]}", **ends)
            return
        name = RELATIONSHIPS[kind]
        doing, create = f"Writing {name}", f"{EACH_PAIR} CREATE (a)-[r:{name}]->(b)"
        if times is None:
            self.batches(doing, create, **ends)
        else:
            self.batches(doing, f"{create} SET r.time = $time[i]", time=_or_null(times), **ends)

    def remove(self, kind: Kind, **ends: Nodes) -> None:
        if kind in LABELS:
            self.batches("Unlabelling users", f"{EACH_USER} REMOVE a:{LABELS[kind]}", **ends)
        else:
            name = RELATIONSHIPS[kind]
            self.batches(f"Deleting {name}", f"{EACH_PAIR} MATCH (a)-[r:{name}]->(b) DELETE r", **ends)

    def retime(self, times: NDArray[np.int64], **ends: Nodes) -> None:
        query = f"{EACH_PAIR} MATCH (a)-[r:FOLLOWS]->(b) SET r.time = $time[i]"
        self.batches("Writing times", query, time=_or_null(times), **ends)

    def set_properties(self, changes: dict[int, dict[str, Any]]) -> None:
        """By node. None deletes a property."""
        query, nodes = f"{EACH_USER} SET a += $properties[i]", np.array(list(changes), np.int64)
        self.batches("Writing profiles", query, a=nodes, properties=list(changes.values()))

    def add_members(self, name: str, members: Collection[Any]) -> None:
        label, key = SETS[name]
        self.batches(
            None, f"UNWIND $members AS member MERGE (:{label} {{{key}: member}})", members=list(members)
        )

    def remove_members(self, name: str, members: Collection[Any]) -> None:
        label, key = SETS[name]
        query = f"UNWIND $members AS member MATCH (n:{label} {{{key}: member}}) DETACH DELETE n"
        self.batches(None, query, members=list(members))

    def delete_bare_users(self, nodes: Nodes) -> None:
        """Deletes those of the users who hold nothing else. Their links to other users are gone already."""
        delete = f"""{EACH_USER}
            CALL (a) {{ MATCH (a)-[r:{OWN_TYPES}]->(a) DELETE r }}
            WITH a WHERE keys(a) = ['id'] AND all(label IN labels(a) WHERE label IN {OWN_LABELS})
                AND NOT EXISTS {{ (a)--() }}
            DELETE a"""
        self.batches("Deleting users", delete, a=nodes)


def _parameters(columns: dict[str, Any], rows: slice) -> dict[str, list[Any]]:
    batch = {name: column[rows] for name, column in columns.items()}
    if ends := [name for name in ("a", "b") if name in batch]:
        batch["nodes"], places = np.unique([batch[name] for name in ends], return_inverse=True)
        batch |= dict(zip(ends, places.reshape(len(ends), -1), strict=True))
    return {name: part if isinstance(part, list) else part.tolist() for name, part in batch.items()}


def _or_null(times: NDArray[np.int64]) -> NDArray[np.object_]:
    values = times.astype(object)
    values[times == NO_TIME] = None
    return values
