"""Suggestions for one user."""

from functools import lru_cache

lazy import networkx as nx

from fofgraph.api.results import Suggestions
from fofgraph.api.sources import Source, is_instance, opened_source
from fofgraph.base.progress import SILENT, Progress
from fofgraph.errors import Option, UsageError
from fofgraph.graph.ids import normal_id
from fofgraph.graph.ranking import Ranking
from fofgraph.graph.scores import Score
from fofgraph.recommender.names import Name
from fofgraph.recommender.request import Answer, Engine, Fill, Many, ModelSource, Request, several
from fofgraph.stores.store import Store
lazy from fofgraph.engines import networkx


@lru_cache(typed=True)
def _plain_request(
    top: int | None, score: Score, floor: int | None, fill: Fill | None, exact: bool
) -> Request:
    """Checking the options takes a fifth as long as a typical answer."""
    return Request(Ranking(top, score, floor), fill, exact=exact)


def suggest(
    source: Source,
    user: Name | None = None,
    *,
    follows: Many[Name] = None,
    top: int | None = 10,
    score: Score = "common",
    min_mutuals: int | None = None,
    where: Many[str] = None,
    same: Many[str] = None,
    exclude: Many[Name] = None,
    show: Many[str] = None,
    fill: Fill | None = None,
    engine: Engine | None = None,
    model: ModelSource = None,
    exact: bool = False,
    progress: Progress = SILENT,
) -> Suggestions:
    """Whom `user` should follow, or somebody new who `follows` these accounts. `top=None` gives every candidate.

    Without `engine`, Neo4j answers in Cypher, a NetworkX graph answers for itself, and the rest use the
    sparse kernel. `fill="popular"` pads a short list. An id in another case or with a leading @, or a name,
    finds its user unless `exact` is set. Raises UnknownUserError if no user fits and there is no `fill`.
    """
    if where is same is exclude is show is engine is model is None:
        request = _plain_request(top, score, min_mutuals, fill, exact)
    else:
        request = Request.of(
            top=top,
            score=score,
            min_mutuals=min_mutuals,
            where=where,
            same=same,
            exclude=exclude,
            show=show,
            fill=fill,
            engine=engine,
            model=model,
            exact=exact,
        )
    return answer(source, user, request, None if follows is None else several(follows), progress)


def answer(
    source: Source, user: Name | None, request: Request, follows: tuple[Name, ...] | None, progress: Progress
) -> Suggestions:
    if (user is None) == (follows is None):
        raise UsageError(
            t"Name either a user or, with {Option('follows')}, whom a newcomer follows.", code="no_user"
        )
    if not isinstance(source, Store):
        if is_instance(source, "networkx", "Graph") and (found := _in_place(source, user, request)):
            return Suggestions(found, request)
        source = opened_source(source, progress)
    return Suggestions(source.suggest(user, request, follows, progress), request, follows)


def _in_place(graph: nx.Graph, node: Name | None, request: Request) -> Answer | None:
    """None if the request needs more than the graph's edges, or its ids are not yet in their normal form."""
    ranking = request.ranking
    plain = ranking.score != "learned" and request.engine in (None, "networkx") and not request.fill
    if (
        not plain
        or request.columns
        or ranking.filters.exclude
        or node not in graph
        or "name" in graph.nodes[node]
    ):
        return None
    near = {node, *graph.adj[node]}.union(*map(graph.neighbors, graph.adj[node]))
    if any(type(each) is str and each != normal_id(each) for each in near):
        return None
    context = networkx.Context.of(graph)
    return Answer(str(node), networkx.suggest(graph, node, ranking, context), context.following(node))
