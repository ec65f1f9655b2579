"""The `networkx` engine: one user's suggestions on any NetworkX graph, directed or not."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from heapq import nlargest, nsmallest
from itertools import chain
from typing import Any

import networkx as nx
import numpy as np

from fofgraph.graph.eligibility import Eligibility, Viewer
from fofgraph.graph.ids import id_order
from fofgraph.graph.live import LiveGraph
from fofgraph.graph.ranking import VIA_SHOWN, Ranking, Suggestion
from fofgraph.graph.scores import ONE, WEIGHTED_SCORES, jaccard, mutual_weights

Node = Any


@dataclass(frozen=True)
class Context:
    """What a NetworkX graph does not say by itself."""

    name: Callable[[Node], Any]
    following: Callable[[Node], int]
    followers: Callable[[Node], int]
    excluded: Iterable[Hashable] = ()

    @classmethod
    def of(cls, graph: nx.Graph) -> Context:
        """For a whole graph with no exclusions."""
        outgoing, incoming = graph.adj, graph.pred if graph.is_directed() else graph.adj
        return cls(
            name=str,
            following=lambda node: len(outgoing[node]) - (node in outgoing[node]),
            followers=lambda node: len(incoming[node]) - (node in incoming[node]),
        )


def suggest(graph: nx.Graph, user: Node, ranking: Ranking, context: Context) -> list[Suggestion]:
    def in_id_order(node: Node) -> tuple[int, str]:
        return id_order(context.name(node))

    followed = set(graph.adj[user]) - {user}
    counted = sorted(followed, key=in_id_order)
    mutuals = Counter(chain.from_iterable(map(graph.neighbors, counted)))
    for node in chain([user], followed, context.excluded):
        mutuals.pop(node, None)
    if floor := ranking.min_mutuals:
        mutuals = Counter({node: count for node, count in mutuals.items() if count >= floor})
    scores = _scores(graph, user, counted, mutuals, ranking, context)

    top = ranking.top or len(scores)
    cut = min(nlargest(top, scores.values()), default=0)
    leaders = [node for node, score in scores.items() if score >= cut]
    best = nsmallest(top, leaders, key=lambda node: (-scores[node], in_id_order(node)))
    via = _first_mutuals(graph, counted, best)
    name = context.name
    return [
        Suggestion(name(user), rank, name(node), scores[node], mutuals[node], tuple(map(name, via[node])))
        for rank, node in enumerate(best, 1)
    ]


def _scores(
    graph: nx.Graph,
    user: Node,
    counted: list[Node],
    mutuals: Counter[Node],
    ranking: Ranking,
    context: Context,
) -> dict[Node, Any]:
    if ranking.score == "jaccard":
        following = context.following(user)
        return {node: jaccard(count, following, context.followers(node)) for node, count in mutuals.items()}
    if ranking.score not in WEIGHTED_SCORES:
        return mutuals
    degrees = list(map(context.following, counted)), list(map(context.followers, counted))
    sums: Counter[Node] = Counter()
    for mutual, weight in zip(counted, mutual_weights(ranking.score, *degrees).tolist(), strict=True):
        for node in graph.neighbors(mutual):
            sums[node] += weight
    return {node: sums[node] / ONE for node in mutuals}


def _first_mutuals(graph: nx.Graph, counted: list[Node], best: list[Node]) -> dict[Node, list[Node]]:
    via: dict[Node, list[Node]] = {node: [] for node in best}
    wanting = set(best)
    for mutual in counted:
        for node in wanting.intersection(graph.neighbors(mutual)):
            via[node].append(mutual)
            if len(via[node]) == VIA_SHOWN:
                wanting.remove(node)
    return via


def suggest_from_neighbourhood(
    graph: LiveGraph, viewer: Viewer, eligibility: Eligibility, ranking: Ranking, user: str | None
) -> list[Suggestion]:
    """Gives NetworkX no more than the follows within two steps of the viewer."""
    me, followed, counted = viewer.number, viewer.followed.tolist(), eligibility.counted(viewer).tolist()
    near = nx.DiGraph()
    near.add_node(me)
    near.add_edges_from((me, account) for account in followed)
    for account in counted:
        near.add_edges_from((account, other) for other in graph.follows.of(account).tolist())
    nodes = np.fromiter(near, np.int32, len(near))[1:]
    following, followers = (
        dict(zip(followed, degrees.tolist(), strict=True))
        for degrees in eligibility.degrees(viewer, viewer.followed)
    )
    context = Context(
        name=lambda node: user if node == me else graph.ids[node],
        following=(following | {me: len(followed)}).__getitem__,
        followers=lambda node: followers.get(node) or graph.followers.item(node),
        excluded=nodes[~eligibility.allows(viewer, nodes)].tolist(),
    )
    return suggest(near, me, ranking, context)
