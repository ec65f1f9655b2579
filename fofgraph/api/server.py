"""The home's own Neo4j server, and Neo4j Browser."""

from dataclasses import dataclass

from fofgraph.api.explaining import explain
from fofgraph.api.suggesting import suggest
from fofgraph.errors import Command, Message, Option, StoreError, UsageError, Wording, in_python, worded
from fofgraph.graph.ranking import Ranking
from fofgraph.recommender.names import Name
from fofgraph.stores.neo4j.schema import query_text
from fofgraph.stores.neo4j.server import OwnServer, ServerStatus
from fofgraph.stores.neo4j.server.browser import (
    Values,
    browser_link,
    example_values,
    filled_query,
    reason_query,
)
from fofgraph.stores.store import Store
lazy from fofgraph.stores.neo4j.own_store import OwnStore
lazy from fofgraph.stores.neo4j.store import Neo4jStore

LOAD_NEO4J = Command("load FILE --neo4j", "fofgraph.open_store(neo4j=True)")

# These queries give a whole set, and its size in their last column, so that a cut can be owned up to.
_SETS = frozendict(why="mutuals", in_common="accounts")
_NO_ROWS = frozendict(
    in_common="{user} and {other} follow nobody in common, as far as blocks and privacy let {user} see.",
    follow_back="{user} has no follower left to follow back, other than excluded and private accounts.",
    shortest_path="No chain of follows leads from {user} to {other}, as far as blocks and privacy let {user} see.",
    written_back="Nothing that still holds has been written back for {user}.",
    most_followed="The graph has no users.",
    overview="The graph has no users.",
)


@dataclass(frozen=True)
class BrowserQuery:
    cypher: str  # with its values filled in, so that it runs as pasted
    link: str | None  # None unless the store is the home's own server
    note: str | None = None  # why there are no rows, or how many the cut leaves out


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
    return isinstance(store, OwnStore)


def browser_query(
    store: Store,
    user: Name | None = None,
    other: Name | None = None,
    *,
    query: str | None = None,
    top: int | None = None,
    wording: Wording = in_python,
) -> BrowserQuery:
    """One of the queries in `cypher/`, filled in, with a link that opens it in Neo4j Browser.

    Without `query`, it is `overview` for nobody, `suggest` for one user and `why` for two.
    If it has no rows, Browser gets a query that returns the reason.
    """
    Ranking(top)  # refuses what `suggest` would
    names = [name for name in (user, other) if name is not None]
    query = query or ("overview", "suggest", "why")[len(names)]
    roles = _roles(query, len(names))
    if not isinstance(store, Neo4jStore):
        raise StoreError(t"Browser needs the graph in Neo4j; use {LOAD_NEO4J} first.", code="needs_neo4j")
    store.database.check_schema()
    if len(names) < len(roles):
        if first := suggest(store, names[0], top=1):
            names.append(first[0].candidate)
        else:
            query, roles = "suggest", roles[:1]  # which has no rows either, and the reason
    values = example_values(query) | ({} if top is None else {"top": top})
    values |= {role: _stored_id(store, name) for role, name in zip(roles, names, strict=True)}
    cypher, note = filled_query(query, values), None
    if not (rows := store.database.query(query_text(query), **values)):
        note = worded(_reason(store, query, values), wording)
        cypher = reason_query(note)
    elif query in _SETS and (total := rows[0][-1]) > len(rows):
        note = f"These are the first {len(rows):,} of {total:,} {_SETS[query]}."
        cypher = f"// {note}\n{cypher}"  # Browser shows the first line above the result
    if not is_own_server(store):
        return BrowserQuery(cypher, None, note)
    server = _own_server(store)
    credentials = server.start()
    return BrowserQuery(cypher, browser_link(str(server.status().browser_url), credentials, cypher), note)


def _reason(store: Store, query: str, values: Values) -> Message:
    if query in _NO_ROWS:
        return _NO_ROWS[query].format_map(values)
    if query == "why":
        return explain(store, values["user"], values["candidate"], exact=True).summary
    found = suggest(store, values["user"], top=1, exact=True)
    return found.answer.reason(found.request) or "The graph has just changed; ask again."


def _own_server(store: Store) -> OwnServer:
    return OwnServer(store.home.server, store.progress)


def _roles(query: str, given: int) -> list[str]:
    """The query's parameters that name users. A candidate may be left out."""
    roles: list[str] = [role for role in ("user", "candidate", "other") if role in example_values(query)]
    if not len(roles) - ("candidate" in roles) <= given <= len(roles):
        wanted = ("no user", "one user", "two users")[len(roles)]
        raise UsageError(
            t"{Option('query', query)} is about {wanted}; name as many, or choose another query.",
            code="wrong_user_count",
            query=query,
        )
    return roles


def _stored_id(store: Neo4jStore, name: Name) -> str | int:
    stored = store.database.stored_id(user := store.find(name))
    return user if stored is None else stored
