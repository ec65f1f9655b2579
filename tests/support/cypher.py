"""A second way in to a test database, past the product."""

lazy from neo4j import GraphDatabase


class Cypher:
    def __init__(self, credentials):
        self.credentials = credentials
        self.driver = GraphDatabase.driver(
            credentials.uri,
            auth=(credentials.username, credentials.password),
            notifications_min_severity="OFF",
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.driver.close()

    def __call__(self, query, **parameters):
        with self.driver.session() as session:
            return session.run(query, parameters).values()

    def wipe(self):
        """Leaves fofgraph's constraints, which are slow to make again."""
        self("MATCH ()-[r]->() CALL (r) { DELETE r } IN TRANSACTIONS OF 100000 ROWS")
        self("MATCH (n) CALL (n) { DELETE n } IN TRANSACTIONS OF 100000 ROWS")
        return self
