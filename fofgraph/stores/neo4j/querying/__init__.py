"""The `neo4j` engine: answers for one user in Cypher."""
