"""SHOULD_FOLLOW relationships: writing them, and deleting those that an edit makes untrue."""

from collections.abc import Iterable

from fofgraph.graph.graph import Kind
from fofgraph.graph.ranking import Ranked
from fofgraph.stores.neo4j.meta import Meta
from fofgraph.stores.neo4j.writing import BATCH, EACH_PAIR, EACH_USER, Nodes, Writer

_A_TO_B = "(a)-[s:SHOULD_FOLLOW]->(b)"
_TO_A = "(:User)-[s:SHOULD_FOLLOW]->(a)"
_A_THROUGH_B = "(a)-[s:SHOULD_FOLLOW]->(c) WHERE EXISTS { (a)-[:FOLLOWS]->(b)-[:FOLLOWS]->(c) }"
_B_THROUGH_A = "(b)-[s:SHOULD_FOLLOW]->(c) WHERE EXISTS { (b)-[:FOLLOWS]->(a)-[:FOLLOWS]->(c) }"
_THROUGH_A_TO_B = "(x)-[s:SHOULD_FOLLOW]->(b) WHERE EXISTS { (x)-[:FOLLOWS]->(a) }"
_THROUGH_A = "(a)<-[:FOLLOWS]-()-[s:SHOULD_FOLLOW]->(c) WHERE EXISTS { (a)-[:FOLLOWS]->(c) }"

# The rows whose candidate or count of mutuals depends on each kind.
_DEPENDING: dict[Kind, list[str]] = {
    "follow": [_A_TO_B, _A_THROUGH_B, _THROUGH_A_TO_B],
    "block": ["(a)-[s:SHOULD_FOLLOW]-(b)", _A_THROUGH_B, _B_THROUGH_A],
    "dismiss": [_A_TO_B],
    "hidden": [_TO_A],
    "private": [_THROUGH_A],
    "user": [_THROUGH_A],
}


def write_rows(writer: Writer, nodes: Nodes, blocks: Iterable[Ranked]) -> int:
    create = f"""{EACH_PAIR}
        CREATE (a)-[:SHOULD_FOLLOW {{rank: $rank[i], score: $score[i], mutuals: $mutuals[i]}}]->(b)"""
    written = 0
    for block in blocks:
        writer.batches(
            None,
            create,
            a=nodes[block.owners()],
            b=nodes[block.candidates],
            rank=block.ranks(),
            score=block.scores,
            mutuals=block.mutuals,
        )
        written += len(block.candidates)
    return written


def delete_all_rows(writer: Writer) -> None:
    query = f"MATCH (:User)-[s:SHOULD_FOLLOW]->(:User) WITH s LIMIT {5 * BATCH} DELETE s RETURN count(*)"
    while writer.run(query)[0][0]:
        pass


def delete_rows_touched_by(writer: Writer, kind: Kind, meta: Meta, **ends: Nodes) -> None:
    if not meta.written_back_score or not len(ends["a"]):
        return
    if meta.written_back_score == "learned" and kind in ("private", "user"):
        delete_all_rows(writer)  # it looks further than two follows, so any row may rest on that account
        return
    patterns = _DEPENDING[kind] + ([_TO_A] if kind == "private" and meta.undirected else [])
    for pattern in patterns:
        each = EACH_PAIR if "b" in ends else EACH_USER
        writer.batches(
            "Deleting outdated suggestions", f"{each} MATCH {pattern} WITH DISTINCT s DELETE s", **ends
        )
