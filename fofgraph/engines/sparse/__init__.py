"""Exact suggestions from CSR arrays."""

from collections.abc import Iterator
from dataclasses import fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fofgraph.model.graph import Graph, Network
from fofgraph.model.progress import SILENT, Progress
from fofgraph.model.ranking import VIA_SHOWN, Ranked, Ranking, Suggestion
from fofgraph.model.scores import ONE, WEIGHTED_SCORES, jaccard, mutual_weights


def _rank(network: Network, ranking: Ranking, user: int) -> tuple[NDArray[Any], ...]:
    counted = network.counted_follows(user)
    lists = [network.follows.of(mutual) for mutual in counted]
    found, where, mutuals = np.unique(
        np.concatenate([np.empty(0, np.int32), *lists]), return_inverse=True, return_counts=True
    )
    scores: NDArray[Any] = mutuals.astype(np.int32)
    if ranking.score in WEIGHTED_SCORES:
        weights = mutual_weights(ranking.score, network.following[counted], network.followers[counted])
        sums = np.zeros(len(found), np.int64)
        np.add.at(sums, where, np.repeat(weights, [len(targets) for targets in lists]))
        scores = sums / ONE
    elif ranking.score == "jaccard":
        scores = jaccard(mutuals, network.following[user], network.followers[found])
    barred = np.r_[user, network.follows.of(user), network.blocked.of(user), network.dismissals.of(user)]
    allowed = ~np.isin(found, barred) & ~network.unsuggestable[found]
    kept = np.flatnonzero(allowed & (mutuals >= (ranking.min_mutuals or 1)))
    best = kept[np.argsort(-scores[kept], kind="stable")[: ranking.top]]
    return found[best], scores[best], mutuals[best].astype(np.int32)


def rank_users(
    network: Network,
    ranking: Ranking,
    users: range | None = None,
    *,
    threads: int | None = None,
    progress: Progress = SILENT,
) -> Iterator[Ranked]:
    users = range(network.users) if users is None else users
    for first in range(0, len(users), 1000):
        block = users[first : first + 1000]
        candidates, scores, mutuals = zip(*(_rank(network, ranking, user) for user in block), strict=True)
        offsets = np.cumsum([0, *map(len, candidates)])
        yield Ranked(block.start, offsets, *map(np.concatenate, (candidates, scores, mutuals)))


class Suggester:
    def __init__(self, graph: Graph) -> None:
        self._ids = graph.ids
        self._network = Network(**{field.name: getattr(graph, field.name) for field in fields(Network)})

    def suggest(self, user: int, ranking: Ranking) -> list[Suggestion]:
        ids, network = self._ids, self._network
        rows = zip(*(column.tolist() for column in _rank(network, ranking, user)), strict=True)
        return [
            Suggestion(
                ids[user],
                rank,
                ids[candidate],
                score,
                mutuals,
                tuple(ids[mutual] for mutual in network.mutuals(user, candidate)[:VIA_SHOWN]),
            )
            for rank, (candidate, score, mutuals) in enumerate(rows, 1)
        ]
