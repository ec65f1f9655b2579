// Who to follow, by "adamic-adar", "resource-allocation" or "jaccard"
// :param {user: "ana", top: 10, score: "adamic-adar", min_mutuals: 1}
MATCH (me:User {id: $user})
WITH me,
     COLLECT { MATCH (me)-[:FOLLOWS]->(f:User) WHERE f <> me AND f.id IS NOT NULL RETURN DISTINCT f } AS followed,
     COLLECT { MATCH (me)-[:BLOCKS]-(b) RETURN b } AS blocked
WITH size(followed) AS following,
     [f IN followed WHERE NOT f:Private AND NOT f IN blocked] AS counted,
     followed + blocked + COLLECT { MATCH (me)-[:DISMISSED]->(d) RETURN d } + me AS excluded
UNWIND counted AS f
WITH following, excluded, f,
     COLLECT { MATCH (f)-[:FOLLOWS]->(c:User) WHERE c <> f AND c.id IS NOT NULL RETURN DISTINCT c } AS theirs
WITH following, excluded, f, theirs,
     CASE WHEN $score = 'jaccard' OR theirs = [] THEN 0
          ELSE COUNT { MATCH (x:User)-[:FOLLOWS]->(f) WHERE x <> f AND x.id IS NOT NULL RETURN DISTINCT x }
     END AS followers
WITH following, excluded, f, theirs,
     reduce(most = 2, n IN [followers, size(theirs)] | CASE WHEN n > most THEN n ELSE most END) AS degree
// Whole multiples of 2^-32, so that the order of addition cannot change a tie.
WITH following, excluded, f, theirs,
     toInteger(floor(2^32 / CASE $score WHEN 'adamic-adar' THEN log(degree) ELSE degree END + 0.5)) AS weight
UNWIND theirs AS c
WITH following, excluded, c, collect(f) AS through, sum(weight) AS weights
WITH excluded, c, through, weights, following, size(through) AS mutuals
WHERE mutuals >= $min_mutuals
WITH excluded, c, through, mutuals,
     CASE $score
       WHEN 'jaccard' THEN toFloat(mutuals) / (following - mutuals +
         COUNT { MATCH (x:User)-[:FOLLOWS]->(c) WHERE x <> c AND x.id IS NOT NULL RETURN DISTINCT x })
       ELSE weights / 2^32
     END AS score
ORDER BY score DESC
WITH c, through, mutuals, score
WHERE NOT c IN excluded AND NOT c:Hidden AND NOT (c:Private AND EXISTS { (:FofgraphMeta {undirected: true}) })
WITH toString(c.id) AS candidate, through, mutuals, score
ORDER BY score DESC, CASE WHEN candidate =~ '0|[1-9][0-9]*' THEN size(candidate) END, candidate
LIMIT toInteger($top)
RETURN candidate, score, mutuals,
       COLLECT {
         UNWIND through AS f
         WITH toString(f.id) AS mutual
         RETURN mutual ORDER BY CASE WHEN mutual =~ '0|[1-9][0-9]*' THEN size(mutual) END, mutual LIMIT 3
       } AS via
