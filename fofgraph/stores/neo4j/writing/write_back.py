"""SHOULD_FOLLOW relationships: writing those that have changed, and deleting those that an edit makes untrue."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from fofgraph.graph.graph import FLAG_KINDS, PAIR_KINDS, Graph, Kind
from fofgraph.graph.links import pack
from fofgraph.graph.ranking import Ranked
from fofgraph.graph.values import GROUP
from fofgraph.stores.neo4j.connection import Run
from fofgraph.stores.neo4j.database import Database
from fofgraph.stores.neo4j.meta import Meta
from fofgraph.stores.neo4j.reading import numbers_by_node, read_relationships
from fofgraph.stores.neo4j.writing.difference import Difference
from fofgraph.stores.neo4j.writing.locking import Job
from fofgraph.stores.neo4j.writing.writer import EACH_PAIR, Chore, Nodes, Writer

_DELETE_SOME = "WITH DISTINCT s LIMIT $limit DELETE s RETURN count(*)"
DELETE_ALL = Chore(f"MATCH (:User)-[s:SHOULD_FOLLOW]->(:User) {_DELETE_SOME}")

_A_TO_B = "(a)-[s:SHOULD_FOLLOW]->(b)"
_TO_A = "(:User)-[s:SHOULD_FOLLOW]->(a)"
_A_THROUGH_B = "(a)-[s:SHOULD_FOLLOW]->(c) WHERE EXISTS { (a)-[:FOLLOWS]->(b)-[:FOLLOWS]->(c) }"
_B_THROUGH_A = "(b)-[s:SHOULD_FOLLOW]->(c) WHERE EXISTS { (b)-[:FOLLOWS]->(a)-[:FOLLOWS]->(c) }"
_THROUGH_A_TO_B = "(x)-[s:SHOULD_FOLLOW]->(b) WHERE EXISTS { (x)-[:FOLLOWS]->(a) }"
_THROUGH_A = "(a)<-[:FOLLOWS]-()-[s:SHOULD_FOLLOW]->(c) WHERE EXISTS { (a)-[:FOLLOWS]->(c) }"
_AVOIDED = "(a)-[s:SHOULD_FOLLOW]-() WHERE toStringOrNull(endNode(s).group) IN startNode(s).avoids"

# The rows whose candidate or count of mutuals depends on each kind.
_DEPENDING: dict[Kind, list[str]] = {
    "follow": [_A_TO_B, _A_THROUGH_B, _THROUGH_A_TO_B],
    "block": ["(a)-[s:SHOULD_FOLLOW]-(b)", _A_THROUGH_B, _B_THROUGH_A],
    "dismiss": [_A_TO_B],
    "hidden": [_TO_A],
    "private": [_THROUGH_A],
}

# A stored row's numbers. Whatever was set by hand to another type differs from every row.
_STORED = {
    "CASE WHEN r.rank IS :: INTEGER NOT NULL AND r.mutuals IS :: INTEGER NOT NULL "
    f"THEN r.rank % {2**31} * {2**32} + r.mutuals % {2**31} ELSE -1 END": np.int64,
}
_SCORE = "CASE WHEN r.score IS :: {} NOT NULL THEN r.score ELSE -1 END"


def write_back(database: Database, job: Job, rank: Callable[[Graph], Iterable[Ranked]], score: str) -> int:
    """Replaces the rows, which count as absent until all are written."""
    stored, stamp = database.contents()
    database.check_finished(stamp)
    blocks = rank(stored.graph)
    # The format stays, so that the first edit still prepares a graph that fofgraph did not load.
    mark = """MERGE (meta:FofgraphMeta)
        SET meta.finished = true, meta.written_back = $whole, meta.written_back_score = $score"""
    job.run(mark, whole=False, score=score)
    total = _write_rows(Writer(job.run), database.connection.read, stored.nodes, blocks)
    job.run(
        f"{mark}, meta.undirected = $undirected", whole=True, score=score, undirected=stored.graph.undirected
    )
    return total


def _write_rows(writer: Writer, read: Run, nodes: Nodes, blocks: Iterable[Ranked]) -> int:
    """Makes the stored rows those of `blocks`, and returns how many these are."""
    number, total = numbers_by_node(nodes), 0
    numbers = "{rank: $rank[i], score: $score[i], mutuals: $mutuals[i]}"
    for block in blocks:
        score = _SCORE.format("INTEGER" if block.scores.dtype.kind == "i" else "FLOAT")
        users = nodes[block.start : block.users.stop]
        owners, ends, counts, scores = read_relationships(
            read, "SHOULD_FOLLOW", users, _STORED | {score: np.float64}
        )
        candidates = number.take(ends, mode="clip")
        ours = np.flatnonzero(candidates >= 0)
        keys, first, copies = np.unique(
            pack(owners + block.start, candidates)[ours], True, return_counts=True
        )
        rows, ranks = ours[first], block.ranks()
        _, old, new = np.intersect1d(keys, pack(block.owners(), block.candidates), True, return_indices=True)
        old, new = old[copies[old] == 1], new[copies[old] == 1]
        moved = (counts[rows[old]] != pack(ranks, block.mutuals)[new]) | (
            scores[rows[old]] != block.scores[new]
        )

        gone = np.delete(keys, old)
        writer.batches(
            None, f"{EACH_PAIR} MATCH {_A_TO_B} DELETE s", a=nodes[gone >> 32], b=nodes[gone.astype(np.int32)]
        )
        columns: dict[str, Any] = {"a": nodes[block.owners()], "b": nodes[block.candidates], "rank": ranks}
        columns |= {"score": block.scores, "mutuals": block.mutuals}
        for change, chosen in (
            (f"MATCH {_A_TO_B} SET s += {numbers}", new[moved]),
            (f"CREATE (a)-[:SHOULD_FOLLOW {numbers}]->(b)", np.delete(np.arange(len(ranks)), new)),
        ):
            writer.batches(
                None, f"{EACH_PAIR} {change}", **{name: each[chosen] for name, each in columns.items()}
            )
        total += len(ranks)
    return total


def delete_rows_along(writer: Writer, difference: Difference, side: Graph) -> None:
    """The rows that depend on links which only that side has. They are found along the paths, while those exist."""
    for kind in PAIR_KINDS:
        ends = difference.only_in(side, kind)
        for pattern in _DEPENDING[kind]:
            writer.batches(None, f"{EACH_PAIR} MATCH {pattern} WITH DISTINCT s DELETE s", **ends)


def chores(difference: Difference, meta: Meta) -> list[Chore]:
    """Deletes the rows that depend on what has changed about single users, which can be very many."""
    old, new, nodes = difference.old, difference.new, difference.nodes
    patterns: dict[str, list[int]] = {_TO_A: [], _THROUGH_A: []}
    for kind in FLAG_KINDS:
        for pattern in _DEPENDING[kind] + ([_TO_A] if kind == "private" and meta.undirected else []):
            patterns[pattern] += nodes[old.flags[kind] != new.flags[kind]].tolist()
    patterns[_AVOIDED] = [
        nodes.item(u) for u, keys in difference.properties.items() if keys.keys() & {GROUP, "avoids"}
    ]
    return [
        Chore(f"MATCH (a:User) WHERE id(a) IN $nodes MATCH {pattern} {_DELETE_SOME}", {"nodes": users})
        for pattern, users in patterns.items()
        if users
    ]
