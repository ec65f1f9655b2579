"""Reads a whole graph out of Neo4j. The cost is per record, so each record carries thousands of values."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import polars as pl

from fofgraph.base.polars_threads import outside_a_fork
from fofgraph.base.progress import Advance, Progress
from fofgraph.graph.graph import NO_TIME, Graph
from fofgraph.graph.ids import Ids
from fofgraph.graph.profiles import Profiles
from fofgraph.stores.neo4j.connection import Rows, Run
from fofgraph.stores.neo4j.failures import TooLargeError
from fofgraph.stores.neo4j.meta import Meta
from fofgraph.stores.neo4j.profiles import WRITTEN, avoids_of, decoded, value_of
from fofgraph.stores.neo4j.schema import LABELS, RELATIONSHIPS, SETS, Schema, quoted
from fofgraph.stores.neo4j.twins import shared_id_error
from fofgraph.stores.neo4j.writing.writer import Nodes
lazy from fofgraph.graph.build import in_id_order, link_follows

_USERS_A_RECORD = 5000
NODE_BITS = 40

# Binds each of `$nodes` as `a`, with its place `i`.
EACH_NODE = "UNWIND range(0, size($nodes) - 1) AS i MATCH (a) WHERE id(a) = $nodes[i]"
TIME = f"CASE WHEN r.time IS :: INTEGER NOT NULL THEN r.time ELSE {NO_TIME} END"

_USERS = """
MATCH (u:User) WHERE u.id IS NOT NULL
WITH id(u) / 100000 AS part, collect(id(u)) AS nodes, collect(toString(u.id)) AS ids
RETURN nodes, ids"""
_TOKENS = """
RETURN COLLECT { CALL db.relationshipTypes() YIELD relationshipType AS t RETURN t },
       COLLECT { CALL db.propertyKeys() YIELD propertyKey AS k RETURN k }"""


def read_users(run: Run, schema: Schema) -> tuple[Ids, Nodes]:
    found = outside_a_fork(_ordered_users, run(schema.translate(_USERS)))
    if isinstance(found, str):
        raise shared_id_error(run, schema, found)
    return found


def _ordered_users(parts: Rows) -> tuple[Ids, Nodes] | str:
    """Or an id that two nodes share."""
    users = pl.DataFrame(
        [list(chain.from_iterable(part[column] for part in parts)) for column in (0, 1)],
        schema={"node": pl.Int64, "id": pl.String},
        orient="col",
    )
    # The scan can meet a node twice while others write.
    if users["id"].is_duplicated().any() and len(
        shared := (users := users.unique()).filter(pl.col("id").is_duplicated())
    ):
        return str(shared["id"][0])
    users = in_id_order(users["id"]).to_frame("id").join(users, on="id", maintain_order="left")
    return Ids.from_series(users["id"]), users["node"].to_numpy()


def read_written(run: Run, meta: Meta) -> dict[int, list[str]]:
    query = f"MATCH (u:User) WHERE u.{WRITTEN} IS NOT NULL RETURN id(u), u.{WRITTEN}"
    return {row[0]: row[1] for row in run(query)} if meta.shared_columns else {}


def read_graph(run: Run, schema: Schema, meta: Meta, ids: Ids, nodes: Nodes, progress: Progress) -> Graph:
    """`ids` and `nodes` are what `read_users` gave."""
    number = numbers_by_node(nodes)
    [[types, keys]] = run(_TOKENS)
    links, times, flags = {}, {}, {}
    for kind, own_name in RELATIONSHIPS.items():
        if (name := schema.relationship if kind == "follow" else own_name) in types:
            timed = kind == "follow" and "time" in keys
            with progress.step(f"Reading {name} from Neo4j", len(nodes)) as advance:
                sources, ends, *when = read_relationships(
                    run, name, nodes, {TIME: np.int64} if timed else {}, advance
                )
            targets = number.take(ends, mode="clip")
            to_user = targets >= 0
            links[kind], times[kind] = link_follows(
                sources[to_user],
                targets[to_user],
                when[0][to_user] if timed else None,
                len(ids),
                kind == "follow" and schema.undirected,
            )
    for kind, label in LABELS.items():
        flags[kind] = np.isin(nodes, run(f"MATCH (n:{label}) RETURN collect(id(n))")[0][0])
    erased, synced = (run(f"MATCH (n:{label}) RETURN collect(n.{key})")[0][0] for label, key in SETS.values())
    return Graph.of(
        ids,
        links,
        flags,
        times=times.get("follow"),
        profiles=_read_profiles(run, nodes, [c for c in schema.columns(meta) if c in keys], "avoids" in keys),
        undirected=meta.undirected or schema.undirected,
        fold_case=meta.fold_case,
        erased=frozenset(erased),
        synced=np.unique(np.array(synced, np.int64)),
    )


def numbers_by_node(nodes: Nodes) -> NDArray[np.int32]:
    """Each node's user or -1, to be taken with clipping: the last entry stands for any later node."""
    number = np.full(nodes.max(initial=0) + 2, -1, np.int32)
    number[nodes] = np.arange(len(nodes))
    return number


def read_relationships(
    run: Run, name: str, nodes: Nodes, values: dict[str, Any], advance: Advance = lambda done: None
) -> list[NDArray[Any]]:
    """The place in `nodes` of each one's start, the node at its end, and `values`: Cypher on `r`, with a dtype."""
    collected = "".join(f", collect({value})" for value in values)
    query = (
        f"{EACH_NODE} MATCH (a)-[r:{quoted(name)}]->(b) RETURN collect(i * {2**NODE_BITS} + id(b)){collected}"
    )

    def arrays(start: int, record: list[Any]) -> list[NDArray[Any]]:
        packed, *rest = map(np.array, record, [np.int64, *values.values()], strict=True)
        return [(packed >> NODE_BITS).astype(np.int32) + start, packed & (2**NODE_BITS - 1), *rest]

    return [
        np.concatenate(column) for column in zip(*_in_parts(run, query, nodes, arrays, advance), strict=True)
    ]


def count_relationships(run: Run, name: str, nodes: Nodes) -> NDArray[np.int64]:
    """How many start at each of `nodes`."""
    query = f"{EACH_NODE} RETURN collect(i), collect(COUNT {{ (a)-[:{quoted(name)}]->() }})"
    counts = np.zeros(len(nodes), np.int64)
    for start, (places, found) in _in_parts(run, query, nodes, lambda start, record: (start, record)):
        counts[start:][places] = found
    return counts


def _read_profiles(run: Run, nodes: Nodes, columns: list[str], avoiding: bool) -> Profiles:
    def column_of(expression: str, **parameters: Any) -> Iterator[tuple[int, Any]]:
        query = (
            f"{EACH_NODE} WITH i, {expression} AS value WHERE value <> [] RETURN collect(i), collect(value)"
        )

        def read(query: str, /, **part: Any) -> Rows:
            return run(query, **part, **parameters)

        parts = _in_parts(
            read, query, nodes, lambda start, found: zip([start + i for i in found[0]], found[1], strict=True)
        )
        return chain.from_iterable(parts)

    values = [
        (u, name, decoded(v)) for name in columns for u, v in column_of(value_of("a", "$column"), column=name)
    ]
    avoids = [(u, group) for u, groups in column_of(avoids_of("a")) for group in groups] if avoiding else []
    return Profiles.from_values(len(nodes), values, avoids)


def _in_parts[T](
    run: Run,
    query: str,
    nodes: Nodes,
    convert: Callable[[int, list[Any]], T],
    advance: Advance = lambda done: None,
) -> list[T]:
    """Runs a query that gives one record for some of the nodes, on fewer wherever the server's limits ask it."""

    def read(start: int, size: int = _USERS_A_RECORD) -> list[T]:
        part = nodes[start : start + size].tolist()
        try:
            [record] = run(query, nodes=part)
        except TooLargeError:
            if not (half := len(part) // 2):
                raise
            return read(start, half) + read(start + half, len(part) - half)
        advance(len(part))
        return [convert(start, record)]

    with ThreadPoolExecutor(2) as pool:
        return list(chain.from_iterable(pool.map(read, range(0, max(len(nodes), 1), _USERS_A_RECORD))))
