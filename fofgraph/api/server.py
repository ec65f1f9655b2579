"""The home's own Neo4j server, and Neo4j Browser."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from fofgraph.api.names import Directory, Name
from fofgraph.api.sources import as_neo4j, is_instance
from fofgraph.api.suggesting import suggest
from fofgraph.errors import StoreError, UsageError
from fofgraph.graph.ranking import Ranking
from fofgraph.stores.neo4j.server import OwnServer, ServerStatus
from fofgraph.stores.neo4j.server.browser import browser_link, example_values, filled_query
from fofgraph.stores.store import Store

if TYPE_CHECKING:
    from fofgraph.stores.neo4j.database import Database


@dataclass(frozen=True)
class BrowserQuery:
    cypher: str  # with its values filled in, so that it runs as pasted
    link: str | None  # None unless the store is the home's own server


def start_server(store: Store) -> ServerStatus:
    """Starts the own server of this store's home, unless it runs. It stays up until `stop_server`."""
    server = _own_server(store)
    server.start()
    return server.status()


def stop_server(store: Store) -> bool:
    """Stops the own server of this store's home. False if it was not running."""
    return _own_server(store).stop()


def server_status(store: Store) -> ServerStatus:
    """Whether the own server of this store's home runs, and how to reach it. Starts nothing."""
    return _own_server(store).status()


def is_own_server(store: Store) -> bool:
    return is_instance(store, "fofgraph.stores.neo4j.own_store", "OwnStore")


def browser_query(
    store: Store,
    user: Name | None = None,
    other: Name | None = None,
    *,
    query: str | None = None,
    top: int | None = None,
) -> BrowserQuery:
    """One of the queries in `cypher/`, filled in, with a link that opens it in Neo4j Browser.

    Without `query`, it is `overview` for nobody, `suggest` for one user and `why` for two.
    """
    Ranking(top)  # refuses what `suggest` would
    names = [name for name in (user, other) if name is not None]
    query = query or ("overview", "suggest", "why")[len(names)]
    roles = _roles(query, len(names))
    values: dict[str, str | int] = {} if top is None else {"top": top}
    if (neo4j := as_neo4j(store)) is None:
        raise StoreError("Browser needs the graph in Neo4j; run `fofgraph load FILE --neo4j` first.")
    neo4j.database.check_schema()
    if len(names) < len(roles):
        names.append(_first_suggestion(store, names[0]))
    values |= {role: _stored_id(store, neo4j.database, name) for role, name in zip(roles, names, strict=True)}
    cypher = filled_query(query, values)
    if not is_own_server(store):
        return BrowserQuery(cypher, None)
    server = _own_server(store)
    credentials = server.start()
    return BrowserQuery(cypher, browser_link(str(server.status().browser_url), credentials, cypher))


def _own_server(store: Store) -> OwnServer:
    return OwnServer(store.home.server, store.progress)


def _roles(query: str, given: int) -> list[str]:
    """The query's parameters that name users. A candidate may be left out."""
    roles: list[str] = [role for role in ("user", "candidate", "other") if role in example_values(query)]
    if not len(roles) - ("candidate" in roles) <= given <= len(roles):
        wanted = ("no user", "one user", "two users")[len(roles)]
        raise UsageError(f"--query {query} is about {wanted}; name as many, or choose another query.")
    return roles


def _first_suggestion(store: Store, user: Name) -> str:
    suggestions = suggest(store, user, top=1)
    if not suggestions:
        raise UsageError(f"Nobody is suggested to {suggestions.user}; name a candidate after the user.")
    return str(suggestions[0].candidate)


def _stored_id(store: Store, database: Database, name: Name) -> str | int:
    directory = Directory.of_database(database, store.settings().fold_case)
    user = directory.find(name, exact=False, progress=store.progress)
    stored = database.stored_id(user)
    return user if stored is None else stored
