"""Neo4j as the store. The driver is imported on the first connection."""
