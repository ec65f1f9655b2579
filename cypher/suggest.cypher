// Who to follow: the accounts that most of the people you follow follow
// :param {user: "ana", top: 10}
MATCH (me:User {id: $user})
WITH me,
     COLLECT { MATCH (me)-[:BLOCKS]-(b) RETURN b } AS blocked,
     // In id order: whole numbers by value, then the rest.
     COLLECT {
       MATCH (me)-[:FOLLOWS]->(f:User) WITH DISTINCT f, toString(f.id) AS id WHERE id IS NOT NULL
       RETURN f ORDER BY CASE WHEN id =~ '0|[1-9][0-9]*' THEN size(id) END, id
     } AS followed
WITH me,
     [f IN followed WHERE f <> me AND NOT f:Private AND NOT f IN blocked] AS counted,
     followed + blocked + COLLECT { MATCH (me)-[:DISMISSED]->(d) RETURN d } + me AS excluded
// A subquery, or each candidate's row would be charged the memory of these two lists.
CALL (me, counted, excluded) {
  UNWIND range(0, size(counted) - 1) AS i
  WITH i, counted[i] AS f ORDER BY i
  MATCH (f)-[:FOLLOWS]->(c)
  // DISTINCT, so that a follow stored twice counts once. On sorted values it needs no set.
  WITH c, collect(DISTINCT i) AS through
  // Sorting first lets the filter and the tie-break stop at the cut, so only the leaders are read.
  WITH c, through, size(through) AS mutuals
  ORDER BY mutuals DESC
  WITH c, through, mutuals
  WHERE NOT c IN excluded AND c:User AND c.id IS NOT NULL AND NOT c:Hidden
    AND NOT coalesce(toStringOrNull(c.group) IN me.avoids, false)
    AND NOT (c:Private AND EXISTS { (:FofgraphMeta {undirected: true}) })
  RETURN toString(c.id) AS candidate, through, mutuals
  ORDER BY mutuals DESC, CASE WHEN candidate =~ '0|[1-9][0-9]*' THEN size(candidate) END, candidate
  LIMIT toInteger($top)
}
RETURN candidate, mutuals AS score, mutuals, [i IN through[..3] | toString(counted[i].id)] AS via
