"""Whether a database holds anything that is not fofgraph's, which an offline import would discard."""

from dataclasses import fields

from fofgraph.stores.neo4j.connection import Connection
from fofgraph.stores.neo4j.meta import CONSTRAINTS, Meta
from fofgraph.stores.neo4j.writing import OWN_LABELS

_OWN_KEYS = {
    "FOLLOWS": ["time"],
    "BLOCKS": [],
    "DISMISSED": [],
    "SHOULD_FOLLOW": ["rank", "score", "mutuals"],
}

_FOREIGN_NODE = """
MATCH (n)
WHERE NOT (n:User AND keys(n) = ['id'] AND all(label IN labels(n) WHERE label IN $labels))
  AND NOT (labels(n) = ['FofgraphMeta'] AND all(key IN keys(n) WHERE key IN $meta) AND NOT EXISTS { (n)--() })
RETURN 1 LIMIT 1"""
_FOREIGN_RELATIONSHIP = """
MATCH ()-[r]->() WITH $keys[type(r)] AS own, keys(r) AS keys
WHERE own IS NULL OR any(key IN keys WHERE NOT key IN own)
RETURN 1 LIMIT 1"""
_FOREIGN_INDEX = "SHOW INDEXES YIELD name, type WHERE type <> 'LOOKUP' AND NOT name IN $own RETURN name"


def holds_foreign_data(connection: Connection) -> bool:
    return bool(
        connection.read(_FOREIGN_INDEX, own=list(CONSTRAINTS))
        or connection.read(_FOREIGN_NODE, labels=OWN_LABELS, meta=[each.name for each in fields(Meta)])
        or connection.read(_FOREIGN_RELATIONSHIP, keys=_OWN_KEYS)
    )
