"""Reads a whole graph out of Neo4j. The cost is per record, so each record carries thousands of values."""

from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fofgraph.base.progress import Progress
from fofgraph.errors import StoreError
from fofgraph.graph.graph import NO_TIME, Graph
from fofgraph.graph.ids import Ids
from fofgraph.stores.neo4j.connection import Connection
from fofgraph.stores.neo4j.schema import LABELS, RELATIONSHIPS, Schema, quoted
from fofgraph.stores.store import Settings

_USERS_A_RECORD = 5000
_NODE_BITS = 40

_USERS = """
MATCH (u:User) WHERE u.id IS NOT NULL
WITH id(u) / 100000 AS part, collect(id(u)) AS nodes, collect(toString(u.id)) AS ids
RETURN nodes, ids"""


def read_graph(
    connection: Connection,
    schema: Schema,
    settings: Settings,
    ids: Ids,
    nodes: NDArray[np.int64],
    progress: Progress,
) -> Graph:
    """`ids` and `nodes` are what `read_users` gave."""
    from fofgraph.graph.build import link_follows

    number = np.full(nodes.max(initial=0) + 2, -1, np.int32)  # the last stands for any later node
    number[nodes] = np.arange(len(nodes))
    [[types, keys]] = connection.read(
        "RETURN COLLECT { CALL db.relationshipTypes() YIELD relationshipType AS t RETURN t },"
        " COLLECT { CALL db.propertyKeys() YIELD propertyKey AS k RETURN k }"
    )
    links, times, flags = {}, {}, {}
    for kind, own_name in RELATIONSHIPS.items():
        if (name := schema.relationship if kind == "follow" else own_name) in types:
            timed = kind == "follow" and "time" in keys
            sources, ends, when = _read_relationships(connection, name, nodes, timed, progress)
            targets = number.take(ends, mode="clip")
            to_user = targets >= 0
            links[kind], times[kind] = link_follows(
                sources[to_user],
                targets[to_user],
                when[to_user] if timed else None,
                len(ids),
                kind == "follow" and schema.undirected,
            )
    for kind, label in LABELS.items():
        [[labelled]] = connection.read(f"MATCH (n:{label}) RETURN collect(id(n))")
        flags[kind] = np.isin(nodes, labelled)
    return Graph.of(ids, links, flags, times=times.get("follow"), **settings._asdict())


def read_users(connection: Connection, schema: Schema) -> tuple[Ids, NDArray[np.int64]]:
    import polars as pl

    from fofgraph.graph.build import in_id_order

    parts = connection.read(schema.translate(_USERS))
    users = pl.DataFrame(
        [list(chain.from_iterable(part[column] for part in parts)) for column in (0, 1)],
        schema={"node": pl.Int64, "id": pl.String},
        orient="col",
    )
    if len(shared := users["id"].filter(users["id"].is_duplicated())):
        raise shared_id_error(schema, shared[0])
    users = in_id_order(users["id"]).to_frame("id").join(users, on="id", maintain_order="left")
    return Ids.from_series(users["id"]), users["node"].to_numpy()


def shared_id_error(schema: Schema, user: str) -> StoreError:
    return StoreError(
        f"Several {schema.label} nodes have the {schema.id_property} {user!r}; "
        "merge them, or name a unique property with --id-property."
    )


def _read_relationships(
    connection: Connection, name: str, nodes: NDArray[np.int64], timed: bool, progress: Progress
) -> tuple[NDArray[np.int32], NDArray[np.int64], NDArray[np.int64]]:
    """The user at the start of each, the node at its end, and its time."""
    time = "CASE WHEN r.time IS :: INTEGER NOT NULL THEN r.time ELSE $no_time END" if timed else "null"
    query = f"""
        UNWIND range(0, size($nodes) - 1) AS i
        MATCH (a) WHERE id(a) = $nodes[i]
        MATCH (a)-[r:{quoted(name)}]->(b)
        RETURN collect(i * {2**_NODE_BITS} + id(b)), collect({time})"""

    def read_part(start: int) -> tuple[NDArray[Any], ...]:
        part = nodes[start : start + _USERS_A_RECORD].tolist()
        [record] = connection.read(query, nodes=part, no_time=NO_TIME)
        packed, times = (np.array(values, np.int64) for values in record)
        advance(len(part))
        return (packed >> _NODE_BITS).astype(np.int32) + start, packed & (2**_NODE_BITS - 1), times

    with progress.step(f"Reading {name} from Neo4j", len(nodes)) as advance, ThreadPoolExecutor(2) as pool:
        parts = list(pool.map(read_part, range(0, max(len(nodes), 1), _USERS_A_RECORD)))
    sources, ends, times = map(np.concatenate, zip(*parts, strict=True))
    return sources, ends, times
