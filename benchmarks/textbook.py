"""The Cypher that tutorials teach, and the helpers that the Neo4j benchmarks share."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

from neo4j import GraphDatabase

from benchmarks.graphs import SCRATCH
from fofgraph.stores.neo4j.server import OwnServer

SUGGEST = """
MATCH (me:User {id: $user})-[:FOLLOWS]->(f:User)-[:FOLLOWS]->(c:User)
WHERE c <> me AND NOT (me)-[:FOLLOWS]->(c)
RETURN c.id AS candidate, count(DISTINCT f) AS mutuals
ORDER BY mutuals DESC, candidate LIMIT $top"""

# The same, extended in the obvious way to give the product's rows.
SUGGEST_EXTENDED = """
MATCH (me:User {id: $user})-[:FOLLOWS]->(f:User)-[:FOLLOWS]->(c:User)
WHERE c <> me AND f <> me AND NOT (me)-[:FOLLOWS]->(c) AND NOT (me)-[:DISMISSED]->(c)
  AND NOT (me)-[:BLOCKS]-(c) AND NOT (me)-[:BLOCKS]-(f) AND NOT c:Hidden AND NOT f:Private
WITH c, f ORDER BY CASE WHEN f.id =~ '0|[1-9][0-9]*' THEN size(f.id) END, f.id
WITH c.id AS candidate, count(DISTINCT f) AS mutuals, collect(DISTINCT f.id)[..3] AS via
RETURN candidate, mutuals AS score, mutuals, via
ORDER BY mutuals DESC, CASE WHEN candidate =~ '0|[1-9][0-9]*' THEN size(candidate) END, candidate LIMIT $top"""

# Less than any right answer takes: it counts the paths, and excludes nobody.
COUNT_ONLY = """
MATCH (me:User {id: $user})-[:FOLLOWS]->(f) MATCH (f)-[:FOLLOWS]->(c)
WITH c, count(*) AS paths ORDER BY paths DESC LIMIT $top RETURN c.id AS candidate, paths"""

CONSTRAINT = "CREATE CONSTRAINT FOR (u:User) REQUIRE u.id IS UNIQUE"
LOAD_CSV = """
LOAD CSV FROM $url AS row FIELDTERMINATOR '\\t'
CALL (row) {
  MERGE (a:User {id: row[0]}) MERGE (b:User {id: row[1]}) MERGE (a)-[:FOLLOWS]->(b)
} IN TRANSACTIONS OF 10000 ROWS"""


@contextmanager
def scratch_home():
    """An empty home, whose server is stopped and whose files are deleted afterwards."""
    SCRATCH.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=SCRATCH) as folder:
        server = OwnServer(Path(folder) / "neo4j")
        try:
            yield Path(folder), server
        finally:
            server.stop()


@contextmanager
def connected(server):
    """A function that runs a query on the server and returns its rows."""
    login = server.start()
    driver = GraphDatabase.driver(
        login.uri, auth=(login.username, login.password), notifications_min_severity="OFF"
    )
    with driver, driver.session(database="neo4j") as session:
        yield lambda query, **parameters: session.run(query, parameters).values()
