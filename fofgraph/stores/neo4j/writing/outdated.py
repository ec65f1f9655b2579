"""The SHOULD_FOLLOW relationships that an edit makes untrue, and how they are deleted."""

from fofgraph.graph.graph import FLAG_KINDS, PAIR_KINDS, Graph, Kind
from fofgraph.graph.values import GROUP
from fofgraph.stores.neo4j.meta import Meta
from fofgraph.stores.neo4j.writing.difference import Difference
from fofgraph.stores.neo4j.writing.writer import EACH_PAIR, Chore, Writer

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
