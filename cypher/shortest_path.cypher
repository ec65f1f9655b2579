// A shortest chain of follows from one person to another, through nobody private or blocked
// :param {user: "ana", other: "lou"}
MATCH (me:User {id: $user}), (other:User {id: $other})
WHERE other <> me AND NOT EXISTS { (me)-[:BLOCKS]-(other) }
  AND NOT (other:Private AND EXISTS { (:FofgraphMeta {undirected: true}) })
WITH me, other, COLLECT { MATCH (me)-[:BLOCKS]-(b) RETURN b } AS blocked
MATCH path = shortestPath((me)-[:FOLLOWS*]->(other))
// Written as one all(), this is checked during the search and not after it.
WHERE all(f IN nodes(path) WHERE f = me OR f = other OR (f:User AND NOT f:Private AND NOT f IN blocked))
RETURN path, [f IN nodes(path) | f.id] AS chain
