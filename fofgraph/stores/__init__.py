"""Where a graph is kept: a snapshot file, or Neo4j."""
