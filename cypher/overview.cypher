// A look at the whole graph: the most followed accounts, and the follows among them
// :param {top: 25}
MATCH (u:User)
WITH u
ORDER BY COUNT { (u)<-[:FOLLOWS]-() } DESC, u.id
LIMIT toInteger($top)
WITH collect(u) AS leaders
UNWIND leaders AS account
RETURN account, COLLECT { MATCH (account)-[f:FOLLOWS]->(other) WHERE other IN leaders RETURN f } AS follows
