"""Which store a home and an environment mean."""

import os
from pathlib import Path

lazy from neo4j import Driver

from fofgraph.base.progress import SILENT, Progress
from fofgraph.errors import Option, UsageError
from fofgraph.stores.home import Home
from fofgraph.stores.neo4j.credentials import Credentials
from fofgraph.stores.neo4j.schema import OPTIONS, OWN_SCHEMA, Schema
from fofgraph.stores.snapshot.store import SnapshotStore
from fofgraph.stores.store import Store
lazy from fofgraph.stores.neo4j.opening import open_neo4j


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
            t"{Option('neo4j', True)} sets up this home's own server, but NEO4J_URI or {Option('env_file')} "
            t"names another; drop one of them.",
            code="two_servers",
        )
    if login or neo4j or place.server_marker.exists():
        return open_neo4j(place, login, database, schema or OWN_SCHEMA, offline, progress)
    store = SnapshotStore(place, progress)
    if schema and schema != Schema(undirected=store.settings().undirected) and schema != OWN_SCHEMA:
        raise UsageError(
            t"{OPTIONS} describe a graph in Neo4j, but the store is a snapshot; "
            t"set NEO4J_URI, or pass {Option('undirected', True)} to `load`.",
            code="needs_neo4j",
        )
    return store
