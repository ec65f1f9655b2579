"""Which store a home and an environment mean."""

import os
from pathlib import Path

lazy from neo4j import Driver

from fofgraph.base.progress import SILENT, Progress
from fofgraph.errors import UsageError
from fofgraph.stores.home import Home
from fofgraph.stores.neo4j.credentials import Credentials
from fofgraph.stores.neo4j.schema import OWN_SCHEMA, Schema
from fofgraph.stores.snapshot.store import SnapshotStore
from fofgraph.stores.store import Store


def open_store(
    home: str | os.PathLike[str] | None = None,
    *,
    neo4j: bool = False,
    env_file: str | os.PathLike[str] | None = None,
    driver: Driver | None = None,
    database: str | None = None,
    schema: Schema | None = None,
    offline: bool = False,
    progress: Progress = SILENT,
) -> Store:
    """The store that the command line would use. Nothing is read or started until it is needed.

    That is the server of `driver`, `env_file` or `NEO4J_URI`; else the home's own server, once it is set
    up or if `neo4j` asks for it; else the home's snapshot. `schema` names a graph that is already in
    Neo4j, and `offline` answers from a database's cache.
    """
    place = Home(Path(home).absolute()) if home is not None else Home.default()
    login = driver or (
        Credentials.from_env_file(Path(env_file)) if env_file else Credentials.from_variables(os.environ)
    )
    if neo4j and login:
        raise UsageError(
            "--neo4j sets up this home's own server, but NEO4J_URI or --env-file names another; drop one of them."
        )
    if login or neo4j or place.server_marker.exists():
        return _open_neo4j(place, login, database, schema or OWN_SCHEMA, offline, progress)
    store = SnapshotStore(place, progress)
    if schema and schema != Schema(undirected=store.settings().undirected) and schema != OWN_SCHEMA:
        raise UsageError(
            "--label, --relationship, --id-property and --undirected describe a graph in Neo4j, but the store is "
            "a snapshot; set NEO4J_URI, or pass --undirected to `load`."
        )
    return store


def _open_neo4j(
    home: Home,
    login: Credentials | Driver | None,
    name: str | None,
    schema: Schema,
    offline: bool,
    progress: Progress,
) -> Store:
    from fofgraph.stores.neo4j.cache import Cache
    from fofgraph.stores.neo4j.connection import OWN_SERVER, Connection
    from fofgraph.stores.neo4j.database import Database
    from fofgraph.stores.neo4j.offline import OfflineStore
    from fofgraph.stores.neo4j.own_store import OwnStore
    from fofgraph.stores.neo4j.server import OwnServer
    from fofgraph.stores.neo4j.store import Neo4jStore

    server, read_only = OwnServer(home.server, progress), schema != OWN_SCHEMA
    if login is None:
        connection = Connection(server.start, OWN_SERVER, read_only=read_only)
        cache = Cache(home.caches, "own", schema)
    elif isinstance(login, Credentials):
        name = name or login.database
        connection = Connection(lambda: login, login.uri, database=name, read_only=read_only)
        cache = Cache(home.caches, f"{login.uri} {name}", schema)
    else:
        connection = Connection(login, "the driver's address", database=name, read_only=read_only)
        cache = Cache(home.caches, None, schema)
    if offline:
        return OfflineStore(cache, connection.address, home, progress)
    database = Database(connection, schema, cache, progress)
    return Neo4jStore(database, home, progress) if login else OwnStore(server, database, home, progress)
