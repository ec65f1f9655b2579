// Follow back: your followers whom you do not follow, those with the most mutuals first
// :param {user: "zoe", top: 10}
MATCH (me:User {id: $user})
WITH me, COLLECT { MATCH (me)-[:BLOCKS]-(b) RETURN b } AS blocked
WITH me, blocked + COLLECT { MATCH (me)-[:FOLLOWS|DISMISSED]->(known) RETURN known } + me AS excluded,
     COLLECT { MATCH (me)-[:FOLLOWS]->(f:User) WHERE NOT f:Private AND NOT f IN blocked RETURN f } AS counted
CALL (me) { MATCH (me)<-[:FOLLOWS]-(c:User) RETURN DISTINCT c }
WITH me, c, counted
WHERE NOT c IN excluded AND NOT c:Hidden AND NOT c:Private AND NOT coalesce(toString(c.group) IN me.avoids, false)
RETURN c.id AS candidate, COUNT { MATCH (f)-[:FOLLOWS]->(c) WHERE f IN counted RETURN DISTINCT f } AS mutuals
ORDER BY mutuals DESC, CASE WHEN candidate =~ '0|[1-9][0-9]*' THEN size(candidate) END, candidate
LIMIT toInteger($top)
