"""Pads short lists with the accounts that have the most followers, not counting private ones."""

from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

import numpy as np

from fofgraph.graph.eligibility import Eligibility, Viewer
from fofgraph.graph.graph import Graph
from fofgraph.graph.links import Numbers
from fofgraph.graph.live import LiveGraph
from fofgraph.graph.live.delta import KIND_CODES
from fofgraph.graph.live.links import with_room
from fofgraph.graph.ranking import Ranked, Ranking

_LEADERS = 512


class Popularity:
    """Follows the edits of a live graph through `catch_up`. `rules` have no filters, and catch up first."""

    def __init__(self, graph: LiveGraph, rules: Eligibility) -> None:
        self._graph, self._rules, self._seen = graph, rules, graph.history.size()
        self._silent = rules.silent.copy()
        self.followers = graph.followers.copy()
        np.subtract.at(self.followers, graph.follows.rows(np.flatnonzero(self._silent))[1], 1)
        self._choose_leaders()

    def _choose_leaders(self) -> None:
        """Everyone with at least `_bar` followers is among the leaders, so most lists need no one else."""
        counts = self.followers[: self._graph.users]
        self._bar = max(
            1, int(np.partition(counts, -_LEADERS)[-_LEADERS]) + 1 if len(counts) > _LEADERS else 1
        )
        self._leaders = self.ordered(np.flatnonzero(counts >= self._bar))

    def ordered(self, accounts: Numbers) -> Numbers:
        return accounts[np.lexsort((self._graph.ids.positions(accounts), -self.followers[accounts]))]

    def catch_up(self) -> None:
        graph = self._graph
        changes, self._seen = graph.history.since(self._seen).changes, graph.history.size()
        self.followers, self._silent = (
            with_room(self.followers, graph.users),
            with_room(self._silent, graph.users),
        )
        # First the follows as if nobody's privacy had changed, and then the rows of those whose has.
        follows = changes[(changes["kind"] == KIND_CODES["follow"]) & ~self._silent[changes["source"]]]
        touched = follows["target"]
        np.add.at(self.followers, touched, follows["added"].astype(np.int32) * 2 - 1)
        if len(
            flipped := changes["source"][
                self._silent[changes["source"]] != self._rules.silent[changes["source"]]
            ]
        ):
            lengths, targets = graph.follows.rows(flipped := np.unique(flipped))
            np.add.at(
                self.followers, targets, (self._silent[flipped].astype(np.int32) * 2 - 1).repeat(lengths)
            )
            self._silent[flipped] ^= True
            touched = np.concatenate((touched, targets))
        if len(self._leaders) > 4 * _LEADERS:
            self._choose_leaders()
        elif len(touched):
            leaders = np.unique(np.concatenate((self._leaders, touched)))
            self._leaders = self.ordered(leaders[self.followers[leaders] >= self._bar])

    def best(self, eligibility: Eligibility, viewer: Viewer, wanted: int) -> list[int]:
        accounts = self._leaders[eligibility.allows(viewer, self._leaders)]
        if len(accounts) < wanted and self._bar > 1:
            accounts = np.flatnonzero(self.followers)
            accounts = accounts[eligibility.allows(viewer, accounts)]
            if len(accounts) > wanted:
                counts = self.followers[accounts]
                accounts = accounts[counts >= np.partition(counts, -wanted)[-wanted]]
            accounts = self.ordered(accounts)
        best: list[int] = accounts[:wanted].tolist()
        return best


def without(viewer: Viewer, listed: Numbers | list[int]) -> Viewer:
    return viewer._replace(barred=np.concatenate((viewer.barred, np.array(listed, np.int32))))


class BlockFiller:
    """Pads the lists of everyone in a graph."""

    def __init__(self, graph: Graph, ranking: Ranking) -> None:
        live = LiveGraph(graph)
        self._ranking, self._rules = ranking, Eligibility(live, ranking.filters)
        popularity = Popularity(live, self._rules)
        order = popularity.ordered(np.flatnonzero((popularity.followers > 0) & ~self._rules.unsuggestable))
        # Apart by the values that have to be the same, or a user with a rare one would scan everyone.
        columns = [array for column in ranking.filters.same for array in graph.profiles.column(column)]
        self._classes = np.unique(columns, axis=1, return_inverse=True)[1].ravel() if columns else None
        self._orders: dict[int, Numbers] = defaultdict(lambda: order[:0], {0: order})
        if self._classes is not None:
            order = order[self._classes[order].argsort(kind="stable")]
            parts = np.split(order, np.flatnonzero(np.diff(self._classes[order])) + 1)
            self._orders |= {0: order[:0]} | {self._classes[part[0]]: part for part in parts if len(part)}

    def _best(self, viewer: Viewer, wanted: int) -> list[int]:
        order, size = self._orders[0 if self._classes is None else self._classes[viewer.number]], 4 * wanted
        if not len(order) or not all(
            self._rules.graph.profiles.value(viewer.number, column) is not None
            for column in self._ranking.filters.same
        ):
            return []
        while len(found := order[:size][self._rules.allows(viewer, order[:size])]) < wanted and size < len(
            order
        ):
            size *= 8
        best: list[int] = found[:wanted].tolist()
        return best

    def filled(self, block: Ranked) -> Ranked:
        """A filled row scores 0. It has mutuals only if the floor on them had ruled it out."""
        places, accounts, mutuals = list[int](), list[int](), list[int]()
        growth, top, has_floor = (
            np.zeros_like(block.offsets),
            self._ranking.top or 0,
            self._ranking.min_mutuals,
        )
        for row, (start, end) in enumerate(pairwise(block.offsets.tolist())):
            if end - start < top:
                viewer = self._rules.viewer(block.start + row)
                extra = self._best(without(viewer, block.candidates[start:end]), top - (end - start))
                growth[row + 1] = len(extra)
                places += [end] * len(extra)
                accounts += extra
                mutuals += map(len, self._rules.mutuals_of(viewer, extra)) if has_floor else [0] * len(extra)
        at = np.array(places, np.int64)
        return replace(
            block,
            offsets=block.offsets + np.cumsum(growth),
            candidates=np.insert(block.candidates, at, accounts),
            scores=np.insert(block.scores, at, 0),
            mutuals=np.insert(block.mutuals, at, mutuals),
            filled=np.insert(np.zeros(len(block.candidates), np.bool_), at, True),
        )
