// The suggestions that `fofgraph suggest-all --write-back` stored, less any that no longer hold
// :param {user: "ana", top: 10}
MATCH (meta:FofgraphMeta {finished: true, written_back: true})
MATCH (me:User {id: $user})-[s:SHOULD_FOLLOW]->(c:User)
WHERE NOT EXISTS { (me)-[:FOLLOWS|DISMISSED]->(c) } AND NOT EXISTS { (me)-[:BLOCKS]-(c) }
  AND NOT c:Hidden AND NOT (c:Private AND meta.undirected)
  AND NOT coalesce(toStringOrNull(c.group) IN me.avoids, false)
  // Edits made by hand delete no rows, so check that the mutuals are all still there to be counted.
  AND s.mutuals <= COUNT {
    MATCH (me)-[:FOLLOWS]->(f:User)
    WHERE NOT f:Private AND EXISTS { (f)-[:FOLLOWS]->(c) } AND NOT EXISTS { (me)-[:BLOCKS]-(f) }
    RETURN DISTINCT f
  }
RETURN s.rank AS rank, c.id AS candidate, s.score AS score, s.mutuals AS mutuals
ORDER BY rank
LIMIT toInteger($top)
