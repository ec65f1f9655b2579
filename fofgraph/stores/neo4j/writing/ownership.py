"""What in a database is fofgraph's: its constraints and tokens, and whether there is anything else."""

from fofgraph.stores.neo4j.cache.records import RECORD_KEYS
from fofgraph.stores.neo4j.connection import Connection
from fofgraph.stores.neo4j.meta import META_KEYS, Meta
from fofgraph.stores.neo4j.schema import LEAVING, SETS
from fofgraph.stores.neo4j.writing.writer import OWN_LABELS

CONSTRAINTS = frozendict(
    fofgraph_user_id=("User", "id"),
    fofgraph_lock=("FofgraphMeta", "lock"),
    fofgraph_edit=("FofgraphEdit", "number"),
    fofgraph_erased=SETS["erased"],
    fofgraph_synced=SETS["synced"],
)
_RELATIONSHIP_KEYS = {
    "FOLLOWS": ["time"],
    "BLOCKS": [],
    "DISMISSED": [],
    "SHOULD_FOLLOW": ["rank", "score", "mutuals"],
}
_NODE_KEYS = {"FofgraphMeta": META_KEYS, "FofgraphEdit": RECORD_KEYS} | {
    label: [key] for label, key in SETS.values()
}

_CREATE_TOKENS = """
CALL () { UNWIND $labels AS name CALL db.createLabel(name) }
CALL () { UNWIND $types AS name CALL db.createRelationshipType(name) }
CALL () { UNWIND $keys AS name CALL db.createProperty(name) }"""

_FOREIGN_NODE = """
MATCH (n)
WHERE NOT (n:User AND all(key IN keys(n) WHERE key IN $keys) AND n.id IS NOT NULL
           AND all(label IN labels(n) WHERE label IN $labels))
  AND NOT coalesce(size(labels(n)) = 1 AND $own[labels(n)[0]] IS NOT NULL
           AND all(key IN keys(n) WHERE key IN $own[labels(n)[0]]) AND NOT EXISTS { (n)--() }, false)
RETURN 1 LIMIT 1"""
_FOREIGN_RELATIONSHIP = """
MATCH ()-[r]->() WITH $keys[type(r)] AS own, keys(r) AS keys
WHERE own IS NULL OR any(key IN keys WHERE NOT key IN own)
RETURN 1 LIMIT 1"""
_FOREIGN_INDEX = "SHOW INDEXES YIELD name, type WHERE type <> 'LOOKUP' AND NOT name IN $own RETURN name"


def prepare(connection: Connection, columns: tuple[str, ...] = ()) -> None:
    """Makes what writers need, unless it is there.

    The first use of a label, type or key is a transaction of its own, which would look like an edit by hand.
    """
    indexes = connection.read("SHOW RANGE INDEXES YIELD labelsOrTypes, properties")
    for name, (label, key) in CONSTRAINTS.items():
        # An index that someone else made is not ours to drop, and rules the constraint out.
        if [[label], [key]] not in indexes:
            connection.read(
                f"CREATE CONSTRAINT {name} IF NOT EXISTS FOR (n:{label}) REQUIRE n.{key} IS UNIQUE"
            )
    keys = [key for each in (*_RELATIONSHIP_KEYS.values(), *_NODE_KEYS.values()) for key in each]
    labels, types = [*OWN_LABELS, LEAVING], list(_RELATIONSHIP_KEYS)
    connection.read(_CREATE_TOKENS, labels=labels, types=types, keys=[*keys, "avoids", *columns])


def holds_foreign_data(connection: Connection, meta: Meta) -> bool:
    """An offline import would discard it."""
    keys = ["id", "avoids", *meta.columns]
    return bool(
        connection.read(_FOREIGN_INDEX, own=list(CONSTRAINTS))
        or connection.read(_FOREIGN_NODE, labels=OWN_LABELS, keys=keys, own=_NODE_KEYS)
        or connection.read(_FOREIGN_RELATIONSHIP, keys=_RELATIONSHIP_KEYS)
    )
