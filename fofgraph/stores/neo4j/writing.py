"""The writes that loads and edits are made of. They address users by node, and go in batches."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fofgraph.base.progress import SILENT, Progress
from fofgraph.graph.graph import NO_TIME, Kind
from fofgraph.graph.ids import Ids
from fofgraph.stores.neo4j.connection import Run
from fofgraph.stores.neo4j.schema import LABELS, RELATIONSHIPS

Nodes = NDArray[np.int64]

BATCH = 10_000  # larger ones are no quicker, and a small server gives a transaction little memory
OWN_TYPES = "|".join([*RELATIONSHIPS.values(), "SHOULD_FOLLOW"])
OWN_LABELS = ["User", *LABELS.values()]

# Each binds `i` and `a`, or `i`, `a` and `b`. A batch names each of its nodes once, and its rows point at them.
# Neo4j reuses the ids of deleted nodes, hence the label.
_ROWS = """
    WITH COLLECT { UNWIND $nodes AS node OPTIONAL MATCH (u) WHERE id(u) = node AND u:User RETURN u } AS users
    UNWIND range(0, size($a) - 1) AS i """
EACH_USER = _ROWS + "WITH i, users[$a[i]] AS a WHERE a IS NOT NULL "
EACH_PAIR = _ROWS + "WITH i, users[$a[i]] AS a, users[$b[i]] AS b WHERE a IS NOT NULL AND b IS NOT NULL "


def stored_forms(user: str) -> list[str | int]:
    """The values that an id may have in a database that others have written to."""
    digits = user.removeprefix("-")
    fits = digits.isascii() and digits.isdigit() and len(digits) < 20 and abs(int(user)) < 2**63
    return [user, int(user)] if fits and str(int(user)) == user else [user]


class Writer:
    def __init__(self, run: Run, progress: Progress = SILENT) -> None:
        self.run = run
        self._progress = progress

    def batches(self, doing: str | None, query: str, **columns: Any) -> list[Any]:
        """Runs `query` on slices of equally long columns. If it returns a list, these are joined."""
        total = len(next(iter(columns.values())))
        results: list[Any] = []
        with (self._progress if doing and total > BATCH else SILENT).step(doing or "", total) as advance:
            for start in range(0, total, BATCH):
                rows = self.run(query, **_parameters(columns, slice(start, start + BATCH)))
                results += rows[0][0] if rows else []
                advance(min(BATCH, total - start))
        return results

    def find_users(self, ids: Ids) -> Nodes:
        """Each user's node, or -1."""
        query = """
            UNWIND $forms AS forms
            CALL (forms) { OPTIONAL MATCH (u:User) WHERE u.id IN forms RETURN coalesce(min(id(u)), -1) AS node }
            RETURN collect(node)"""
        return np.array(self.batches("Finding users", query, forms=list(map(stored_forms, ids))), np.int64)

    def create_missing_users(self, ids: Ids, nodes: Nodes) -> Nodes:
        query = "UNWIND $ids AS user CREATE (u:User {id: user}) RETURN collect(id(u))"
        complete = nodes.copy()
        complete[nodes < 0] = self.batches("Writing users", query, ids=list(ids.select(nodes < 0)))
        return complete

    def present(self, kind: Kind, **ends: Nodes) -> NDArray[np.bool_]:
        """Which of the pairs `a`, `b` or the users `a` already have this."""
        if kind in LABELS:
            query = f"{EACH_USER} AND a:{LABELS[kind]} RETURN collect($place[i])"
        else:
            query = (
                f"{EACH_PAIR} AND EXISTS {{ (a)-[:{RELATIONSHIPS[kind]}]->(b) }} RETURN collect($place[i])"
            )
        places = np.arange(len(ends["a"]))
        return np.isin(places, self.batches("Checking what is there", query, place=places, **ends))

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

    def delete_bare_users(self, nodes: Nodes) -> Nodes:
        """Deletes users' links to other users, then the nodes that hold nothing else. Returns the rest."""
        unlink = f"{EACH_USER} MATCH (a)-[r:{OWN_TYPES}]-(:User) WITH DISTINCT r DELETE r"
        self.batches("Deleting users' links", unlink, a=nodes)
        delete = f"""{EACH_USER}
            WITH a, id(a) AS node, keys(a) = ['id'] AND all(label IN labels(a) WHERE label IN {OWN_LABELS})
                 AND NOT EXISTS {{ (a)--() }} AS bare
            FOREACH (_ IN CASE WHEN bare THEN [1] ELSE [] END | DELETE a)
            RETURN collect(CASE WHEN NOT bare THEN node END)"""
        return np.array(self.batches("Deleting users", delete, a=nodes), np.int64)

    def disown(self, nodes: Nodes) -> list[str]:
        """Takes our labels and id off nodes that hold others' data, and returns their element ids."""
        query = f"{EACH_USER} REMOVE a:{':'.join(OWN_LABELS)}, a.id RETURN collect(elementId(a))"
        return self.batches(None, query, a=nodes)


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
