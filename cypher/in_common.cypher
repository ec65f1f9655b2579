// Friends in common: the accounts that two people both follow, as the first may see them
// :param {user: "ana", other: "ben", top: 25}
MATCH (me:User {id: $user}), (other:User {id: $other})
WHERE NOT other:Private AND NOT EXISTS { (me)-[:BLOCKS]-(other) }
MATCH (me)-[:FOLLOWS]->(f:User)
MATCH (other)-[:FOLLOWS]->(f)
WHERE f <> me AND f <> other AND NOT EXISTS { (me)-[:BLOCKS]-(f) }
  // On friendships, naming a private account would show who its friends are.
  AND NOT (f:Private AND EXISTS { (:FofgraphMeta {undirected: true}) })
WITH collect(DISTINCT f.id) AS found
UNWIND found AS account
RETURN account, size(found) AS total
ORDER BY CASE WHEN account =~ '0|[1-9][0-9]*' THEN size(account) END, account
LIMIT toInteger($top)
