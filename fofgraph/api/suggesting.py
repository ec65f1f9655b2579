"""Suggestions for one user."""

from functools import lru_cache
from typing import TYPE_CHECKING

from fofgraph.api.names import Directory, Name, as_id, user_number
from fofgraph.api.ranking import rows_for
from fofgraph.api.request import Engine, Fill, ModelSource, check_request, check_source, model_for
from fofgraph.api.results import Suggestions
from fofgraph.api.sources import Source, as_neo4j, graph_from, is_instance, opened_source
from fofgraph.base.progress import SILENT, Progress
from fofgraph.graph.graph import Graph
from fofgraph.graph.ranking import Ranking
from fofgraph.graph.scores import Score
from fofgraph.stores.neo4j import suggesting as cypher
from fofgraph.stores.store import Settings, Store

if TYPE_CHECKING:
    import networkx as nx

    from fofgraph.stores.neo4j.database import Database

# Past this many two-hop paths, filling a NetworkX graph takes longer than loading the compiled kernel.
NETWORKX_PATHS = 200_000
_PATHS_A_ROW = 5  # what naming a suggestion costs there

_ranking = lru_cache(typed=True)(Ranking)


def suggest(
    source: Source,
    user: Name,
    *,
    top: int | None = 10,
    score: Score = "common",
    min_mutuals: int | None = None,
    fill: Fill | None = None,
    engine: Engine | None = None,
    model: ModelSource = None,
    exact: bool = False,
    progress: Progress = SILENT,
) -> Suggestions:
    """Whom `user` should follow, best first; `top=None` gives every candidate.

    Without `engine`, Neo4j answers in Cypher, a NetworkX graph answers for itself, and the rest use the
    sparse kernel. `fill="popular"` pads a short list. A name in another case or with a leading @ finds
    its user, unless `exact` is set. Raises UnknownUserError if no user fits.
    """
    ranking = _ranking(top, score, min_mutuals)
    check_request(ranking, engine, fill)
    if not isinstance(source, Store):
        by_formula = score != "learned" and not fill and engine in (None, "networkx")
        if by_formula and is_instance(source, "networkx", "Graph") and user in source:
            return _from_networkx(source, user, ranking)
        source = opened_source(source, progress)
    check_source(source, engine)
    neo4j = as_neo4j(source)
    if neo4j and engine in (None, "neo4j") and score != "learned":
        database = neo4j.database
        found = database.whole(
            lambda settings: _from_cypher(database, settings, user, ranking, exact, progress)
        )
    else:
        graph = source if isinstance(source, Graph) else source.graph()
        number = user_number(graph, user, exact=exact, progress=progress)
        rows = rows_for(graph, number, ranking, engine, model_for(source, score, model))
        name = graph.ids[number]
        found = Suggestions(
            name, rows, score, None if rows else _reason(name, graph.following[number], ranking)
        )
    return _filled(found, source, top) if fill and top else found


def one_shot_engine(source: Store | Graph, user: Name, top: int | None) -> Engine | None:
    """The engine that is quickest for a process that asks only once."""
    if as_neo4j(source):
        return None
    graph = graph_from(source)
    followed = graph.follows.of(user_number(graph, user, exact=False, progress=SILENT))
    paths = int(graph.following[followed].sum())
    return "networkx" if paths + _PATHS_A_ROW * min(top or paths, paths) <= NETWORKX_PATHS else "sparse"


def _from_networkx(graph: nx.Graph, node: Name, ranking: Ranking) -> Suggestions:
    from fofgraph.engines import networkx

    context = networkx.Context.of(graph)
    rows, user = networkx.suggest(graph, node, ranking, context), str(node)
    return Suggestions(
        user, rows, ranking.score, None if rows else _reason(user, context.following(node), ranking)
    )


def _from_cypher(
    database: Database, settings: Settings, name: Name, ranking: Ranking, exact: bool, progress: Progress
) -> Suggestions:
    user = as_id(name, settings.fold_case)
    # Our constraint makes ids unique, so rows prove that the user is known, and save a round trip.
    if database.loaded_by_fofgraph and (rows := cypher.suggest(database, user, ranking)):
        return Suggestions(user, rows, ranking.score)
    if (stored := database.stored_id(user)) is None:
        database.check_schema()
        user = Directory.of_database(database, settings.fold_case).find(name, exact=exact, progress=progress)
        stored = database.stored_id(user)
    if rows := cypher.suggest(database, user if stored is None else stored, ranking):
        return Suggestions(user, rows, ranking.score)
    follows = "MATCH (me:User {id: $user})-[:FOLLOWS]->(f:User) WHERE f <> me RETURN count(DISTINCT f)"
    [[following]] = database.query(follows, user=stored)
    if not following:
        database.check_schema()
    return Suggestions(user, rows, ranking.score, _reason(user, following, ranking))


def _filled(found: Suggestions, source: Store | Graph, top: int) -> Suggestions:
    from fofgraph.engines.popular import fill_suggestions

    rows = list(found)
    if len(rows) < top:
        graph = graph_from(source)
        number = user_number(graph, found.user, exact=True, progress=SILENT)
        rows = fill_suggestions(graph, number, rows, top, 0 if found.score == "common" else 0.0)
    reason = None if rows else f"No suggestions for {found.user}: no popular account is left to suggest."
    return Suggestions(found.user, rows, found.score, reason, fills=True)


def _reason(user: str, following: int, ranking: Ranking) -> str:
    if not following:
        cause = "they follow nobody yet (--fill popular offers the most followed accounts)"
    elif (ranking.min_mutuals or 1) > 1:
        cause = f"no candidate has {ranking.min_mutuals} mutuals or more"
    else:
        cause = "the accounts that they follow lead to nobody who is new to them and may be suggested"
    return f"No suggestions for {user}: {cause}."
