// Why this suggestion: the follows that lead to the candidate, or nothing if it is not suggested
// :param {user: "ana", candidate: "zoe", top: 25}
MATCH (me:User {id: $user}), (c:User {id: $candidate})
WHERE c <> me AND NOT c:Hidden
  AND NOT EXISTS { (me)-[:FOLLOWS|DISMISSED]->(c) } AND NOT EXISTS { (me)-[:BLOCKS]-(c) }
  AND NOT (c:Private AND EXISTS { (:FofgraphMeta {undirected: true}) })
MATCH path = (me)-[:FOLLOWS]->(f:User)-[:FOLLOWS]->(c)
WHERE NOT f:Private AND NOT EXISTS { (me)-[:BLOCKS]-(f) }
// One path for each mutual, even if a follow is stored twice.
WITH f.id AS mutual, head(collect(path)) AS path
RETURN mutual, path
ORDER BY CASE WHEN mutual =~ '0|[1-9][0-9]*' THEN size(mutual) END, mutual
LIMIT toInteger($top)
