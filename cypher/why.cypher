// Why this suggestion: the follows that lead to the candidate, or nothing if it is not suggested
// :param {user: "ana", candidate: "zoe", top: 25}
MATCH (me:User {id: $user}), (c:User {id: $candidate})
WHERE c <> me AND NOT c:Hidden AND NOT coalesce(toString(c.group) IN me.avoids, false)
  AND NOT EXISTS { (me)-[:FOLLOWS|DISMISSED]->(c) } AND NOT EXISTS { (me)-[:BLOCKS]-(c) }
  AND NOT (c:Private AND EXISTS { (:FofgraphMeta {undirected: true}) })
MATCH path = (me)-[:FOLLOWS]->(f:User)-[:FOLLOWS]->(c)
WHERE NOT f:Private AND NOT EXISTS { (me)-[:BLOCKS]-(f) }
// One path for each mutual, even if a follow is stored twice.
WITH me, c, f, head(collect(path)) AS path
ORDER BY CASE WHEN f.id =~ '0|[1-9][0-9]*' THEN size(f.id) END, f.id
WITH me, c, collect(path)[..toInteger($top)] AS paths, count(*) AS total
WITH me, c, paths, total, [path IN paths | nodes(path)[1]] AS mutuals, size(paths) / 2 AS half
UNWIND range(0, size(paths) - 1) AS i
RETURN mutuals[i].id AS mutual,
       // Browser lays nodes on a circle in the order met. With the ends opposite, fewer arrows cross.
       CASE i WHEN 0 THEN [me] + mutuals[..half] + c + mutuals[half..] END AS drawn,
       paths[i] AS path, total
