"""Puts a Neo4j store together."""

lazy from neo4j import Driver

from fofgraph.base.progress import Progress
from fofgraph.stores.home import Home
from fofgraph.stores.neo4j.cache import Cache
from fofgraph.stores.neo4j.connection import Connection
from fofgraph.stores.neo4j.credentials import Credentials
from fofgraph.stores.neo4j.database import Database
from fofgraph.stores.neo4j.failures import OWN_SERVER
from fofgraph.stores.neo4j.schema import OWN_SCHEMA, Schema
from fofgraph.stores.store import Store
lazy from fofgraph.stores.neo4j.offline import OfflineStore
lazy from fofgraph.stores.neo4j.own_store import OwnStore
lazy from fofgraph.stores.neo4j.server import OwnServer
lazy from fofgraph.stores.neo4j.store import Neo4jStore


def open_neo4j(
    home: Home,
    login: Credentials | Driver | None,
    name: str | None,
    schema: Schema,
    offline: bool,
    progress: Progress,
) -> Store:
    """With no `login`, the home's own server. `name` is that of the database."""
    read_only, server = schema != OWN_SCHEMA, None
    if login is None:
        server = OwnServer(home.server, progress)
        connection = Connection(server.start, OWN_SERVER, read_only=read_only)
        cache = Cache(home.caches, "own", None, schema)
    elif isinstance(login, Credentials):
        name = name or login.database
        connection = Connection(lambda: login, login.uri, database=name, read_only=read_only)
        cache = Cache(home.caches, login.uri, name, schema)
    else:
        connection = Connection(login, "the driver's address", database=name, read_only=read_only)
        cache = Cache(home.caches, None, name, schema)
    if offline:
        return OfflineStore(cache, connection.address, home, progress)
    database = Database(connection, schema, cache, progress)
    return OwnStore(server, database, home, progress) if server else Neo4jStore(database, home, progress)
