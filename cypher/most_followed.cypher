// The most followed accounts
// :param {top: 10}
MATCH (u:User)
// With no label on the far end this is a stored count, so no follow is read.
RETURN u.id AS account, COUNT { (u)<-[:FOLLOWS]-() } AS followers
ORDER BY followers DESC, CASE WHEN account =~ '0|[1-9][0-9]*' THEN size(account) END, account
LIMIT toInteger($top)
