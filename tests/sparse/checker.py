"""A slow, obvious answer to check the kernel against, and graphs that exercise all of it."""

from collections import defaultdict

import numpy as np

from fofgraph.engines.sparse import Suggester
from fofgraph.graph.eligibility import Eligibility
from fofgraph.graph.graph import Graph
from fofgraph.graph.ids import Ids
from fofgraph.graph.links import Links
from fofgraph.graph.live import LiveGraph
from fofgraph.graph.scores import ONE, jaccard, mutual_weights


def expected(graph, user, ranking):
    """Rows of (candidate, score, every mutual), best first."""
    follows, blocked = (
        graph.follows.of(user).tolist(),
        {*graph.blocks.of(user).tolist(), *graph.blockers.of(user).tolist()},
    )
    through = defaultdict(list)
    for mutual in follows:
        if not graph.private[mutual] and mutual not in blocked:
            for candidate in graph.follows.of(mutual).tolist():
                through[candidate].append(mutual)
    barred = {user, *follows, *blocked, *graph.dismissals.of(user).tolist()}
    weights = mutual_weights(ranking.score, graph.following, graph.followers).tolist()

    def score(candidate, mutuals):
        if ranking.score == "common":
            return len(mutuals)
        if ranking.score == "jaccard":
            return jaccard(len(mutuals), len(follows), int(graph.followers[candidate]))
        return sum(weights[mutual] for mutual in mutuals) / ONE

    rows = [
        (candidate, score(candidate, mutuals), mutuals)
        for candidate, mutuals in through.items()
        if candidate not in barred
        and not (graph.hidden[candidate] or (graph.undirected and graph.private[candidate]))
        and len(mutuals) >= (ranking.min_mutuals or 1)
    ]
    return sorted(rows, key=lambda row: (-row[1], row[0]))[: ranking.top]


def expected_rows(graph, ranking, users=None):
    users = range(graph.users) if users is None else users
    return {
        user: [(c, score, len(via)) for c, score, via in expected(graph, user, ranking)] for user in users
    }


def rows_of(blocks):
    """By user, the rows of (candidate, score, mutuals) in the kernel's blocks."""
    by_user = {}
    for block in blocks:
        rows = list(
            zip(block.candidates.tolist(), block.scores.tolist(), block.mutuals.tolist(), strict=True)
        )
        by_user |= {user: rows[block.offsets[i] : block.offsets[i + 1]] for i, user in enumerate(block.users)}
    return by_user


def numbered(users, sources, targets):
    """A graph of follows between users whose ids are their numbers."""
    follows = Links.from_pairs(np.asarray(sources), np.asarray(targets), users)
    return Graph.of(Ids.of(map(str, range(users))), {"follow": follows}, {})


def hub_heavy(seed, users=400, exclusions=True):
    """More popular accounts than the kernel takes for hubs, users who follow only those, and many ties."""
    rng = np.random.default_rng(seed)
    name = rng.permutation(users)

    def links(count, source_skew, target_skew):
        sources, targets = (
            name[(users * rng.random(count) ** s).astype(int)] for s in (source_skew, target_skew)
        )
        return Links.from_pairs(sources[sources != targets], targets[sources != targets], users)

    pairs, flags = {}, {}
    to_hubs, from_hubs = links(4 * users, 1, 5), links(6 * users, 5, 1)
    pairs["follow"] = Links.from_pairs(
        np.r_[to_hubs.sources(), from_hubs.sources()], np.r_[to_hubs.targets, from_hubs.targets], users
    )
    if exclusions:
        pairs |= {"block": links(users, 1, 3), "dismiss": links(8 * users, 1, 1)}
        flags = {kind: rng.random(users) < 0.1 for kind in ("hidden", "private")}
    return Graph.of(Ids.of(map(str, range(users))), pairs, flags, undirected=seed % 2 == 1)


def one_by_one(graph):
    """A function of a user's number and a ranking, which asks the kernel for one user."""
    live = LiveGraph(graph)
    suggester, rules = Suggester(live), Eligibility(live)
    return lambda user, ranking: suggester.suggest(rules.viewer(user), rules, ranking, graph.ids[user])
