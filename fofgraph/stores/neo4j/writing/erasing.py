"""Takes users out of Neo4j.

One statement takes their ids, labels and profiles off their nodes, and from then on no query sees them. Their
links may be too many for one transaction, so those are deleted in batches, by the next writer if need be.
"""

from fofgraph.base.text import counted
from fofgraph.graph.live.delta import sync_mark
from fofgraph.stores.neo4j.meta import Meta
from fofgraph.stores.neo4j.profiles import WRITTEN
from fofgraph.stores.neo4j.schema import LEAVING
from fofgraph.stores.neo4j.writing.difference import Contents
from fofgraph.stores.neo4j.writing.writer import EACH_USER, OWN_LABELS, OWN_TYPES, Chore, Nodes, Writer

_EXCLUSIONS = f"""{EACH_USER} AND EXISTS {{ (:FofgraphSynced) }}
    MATCH (a)-[r:BLOCKS|DISMISSED]-(:User)
    RETURN collect([type(r) = 'BLOCKS', toString(startNode(r).id), toString(endNode(r).id)])"""
_RETIRE = f"""{EACH_USER}
    SET a += $properties[i], a:{LEAVING} REMOVE a:{":".join(OWN_LABELS)}
    WITH a WHERE keys(a) <> [] OR size(labels(a)) > 1
        OR EXISTS {{ (a)-[r]-(b) WHERE NOT (r:{OWN_TYPES} AND (b:User OR b:{LEAVING} OR id(b) IN $nodes)) }}
    RETURN collect(elementId(a))"""

_UNLINK = f"""
    MATCH (:{LEAVING})-[r:{OWN_TYPES}]-(b) WHERE b:User OR b:{LEAVING}
    WITH DISTINCT r LIMIT $limit DELETE r RETURN count(*)"""
_UNSUGGEST = f"""
    MATCH (a:{LEAVING})<-[:FOLLOWS]-()-[s:SHOULD_FOLLOW]->(c) WHERE EXISTS {{ (a)-[:FOLLOWS]->(c) }}
    WITH DISTINCT s LIMIT $limit DELETE s RETURN count(*)"""
_DELETE = f"""
    MATCH (a:{LEAVING}) WITH a LIMIT $limit
    WITH a, NOT EXISTS {{ (a)-[:{OWN_TYPES}]-(:User|{LEAVING}) }} AS unlinked
    CALL (a, unlinked) {{
        WITH a WHERE unlinked REMOVE a:{LEAVING}
        WITH a WHERE keys(a) = [] AND labels(a) = [] AND NOT EXISTS {{ (a)--() }} DELETE a
    }}
    RETURN count(CASE WHEN unlinked THEN 1 END)"""


def retire(writer: Writer, meta: Meta, stored: Contents, nodes: Nodes) -> list[str]:
    """Returns the element ids of the nodes that hold others' data, and so will stay."""
    linked = writer.batches(None, _EXCLUSIONS, a=nodes)
    marks = {sync_mark("block" if blocks else "dismiss", a, b) for blocks, a, b in linked if a and b}
    writer.remove_members("synced", marks)
    ours = ("id", "avoids", WRITTEN, *meta.columns)
    properties = [dict.fromkeys([*ours, *stored.written.get(node, ())]) for node in nodes.tolist()]
    return writer.batches(None, _RETIRE, a=nodes, properties=properties)


def chores(meta: Meta) -> list[Chore]:
    """What finishes the erasure of whoever is leaving."""
    return [Chore(query) for query in [_UNSUGGEST] * bool(meta.written_back_score) + [_UNLINK, _DELETE]]


def leftover_note(element_ids: list[str]) -> str:
    return (
        f"Other data, which is not fofgraph's to delete, still hangs on {counted(len(element_ids), 'node')}; "
        f"see it with MATCH (n) WHERE elementId(n) IN {element_ids} RETURN n."
    )
