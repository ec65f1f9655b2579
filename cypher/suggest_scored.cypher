// Who to follow, by "adamic-adar", "resource-allocation" or "jaccard"
// :param {user: "ana", top: 10, score: "adamic-adar", min_mutuals: 1, tidy: false}
// `tidy` says that every FOLLOWS joins two users and none is stored twice. Neo4j's own degrees then serve.
MATCH (me:User {id: $user})
WITH me,
     COLLECT { MATCH (me)-[:BLOCKS]-(b) RETURN b } AS blocked,
     COLLECT {
       MATCH (me)-[:FOLLOWS]->(f:User) WITH DISTINCT f, toString(f.id) AS id WHERE id IS NOT NULL AND f <> me
       RETURN f ORDER BY CASE WHEN id =~ '0|[1-9][0-9]*' THEN size(id) END, id
     } AS followed
WITH me, size(followed) AS following,
     [f IN followed WHERE NOT f:Private AND NOT f IN blocked] AS counted,
     followed + blocked + COLLECT { MATCH (me)-[:DISMISSED]->(d) RETURN d } + me AS excluded
CALL (me, following, counted, excluded) {
  UNWIND counted AS f
  WITH f, COLLECT { MATCH (f)-[:FOLLOWS]->(c) WHERE $tidy OR (c:User AND c <> f AND c.id IS NOT NULL)
                    RETURN DISTINCT c } AS theirs
  WITH f, theirs,
       CASE WHEN $score = 'jaccard' OR theirs = [] THEN 0
            WHEN $tidy THEN COUNT { ()-[:FOLLOWS]->(f) }
            ELSE COUNT { MATCH (x:User)-[:FOLLOWS]->(f) WHERE x <> f AND x.id IS NOT NULL RETURN DISTINCT x }
       END AS followers
  WITH f, theirs, reduce(most = 2, n IN [followers, size(theirs)] | CASE WHEN n > most THEN n ELSE most END) AS degree
  // Whole multiples of 2^-32, so that the order of addition cannot change a tie.
  WITH f, theirs, toInteger(floor(2^32 / CASE $score WHEN 'adamic-adar' THEN log(degree) ELSE degree END + 0.5)) AS weight
  UNWIND theirs AS c
  WITH c, collect(f) AS through, sum(weight) AS weights
  WITH c, through, weights, size(through) AS mutuals
  WHERE mutuals >= $min_mutuals
  WITH c, through, mutuals,
       CASE WHEN $score <> 'jaccard' THEN weights / 2^32
            ELSE toFloat(mutuals) / (following - mutuals + CASE
              WHEN $tidy THEN COUNT { ()-[:FOLLOWS]->(c) }
              ELSE COUNT { MATCH (x:User)-[:FOLLOWS]->(c) WHERE x <> c AND x.id IS NOT NULL RETURN DISTINCT x }
            END)
       END AS score
  ORDER BY score DESC
  WITH c, through, mutuals, score
  WHERE NOT c IN excluded AND NOT c:Hidden
    AND NOT coalesce(toStringOrNull(c.group) IN me.avoids, false)
    AND NOT (c:Private AND EXISTS { (:FofgraphMeta {undirected: true}) })
  RETURN toString(c.id) AS candidate, through, mutuals, score
  ORDER BY score DESC, CASE WHEN candidate =~ '0|[1-9][0-9]*' THEN size(candidate) END, candidate
  LIMIT toInteger($top)
}
RETURN candidate, score, mutuals, [f IN through[..3] | toString(f.id)] AS via
