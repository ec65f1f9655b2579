// Who to follow: the accounts that most of the people you follow follow
// :param {user: "ana", top: 10}
MATCH (me:User {id: $user})
WITH me,
     COLLECT { MATCH (me)-[:FOLLOWS]->(f:User) RETURN DISTINCT f } AS followed,
     COLLECT { MATCH (me)-[:BLOCKS]-(b) RETURN b } AS blocked
WITH [f IN followed WHERE f <> me AND f.id IS NOT NULL AND NOT f:Private AND NOT f IN blocked] AS counted,
     followed + blocked + COLLECT { MATCH (me)-[:DISMISSED]->(d) RETURN d } + me AS excluded
UNWIND counted AS f
// DISTINCT, so that a follow stored twice counts once.
CALL (f) { MATCH (f)-[:FOLLOWS]->(c) RETURN DISTINCT c }
WITH excluded, c, collect(f) AS through
// Sorting first lets the filter and the tie-break stop at the cut, so only the leaders are read.
WITH excluded, c, through, size(through) AS mutuals
ORDER BY mutuals DESC
WITH c, through, mutuals
WHERE c:User AND NOT c IN excluded AND NOT c:Hidden
  AND NOT (c:Private AND EXISTS { (:FofgraphMeta {undirected: true}) })
WITH toString(c.id) AS candidate, through, mutuals
WHERE candidate IS NOT NULL
WITH candidate, through, mutuals
ORDER BY mutuals DESC, CASE WHEN candidate =~ '0|[1-9][0-9]*' THEN size(candidate) END, candidate
LIMIT toInteger($top)
RETURN candidate, mutuals AS score, mutuals,
       COLLECT {
         UNWIND through AS f
         WITH toString(f.id) AS mutual
         RETURN mutual ORDER BY CASE WHEN mutual =~ '0|[1-9][0-9]*' THEN size(mutual) END, mutual LIMIT 3
       } AS via
