"""Suggestions by the learned score: for one user of a live graph, or for many of a folded one."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fofgraph.base.compiling import entry_point
from fofgraph.base.progress import SILENT, Progress
from fofgraph.base.threads import map_in_order
from fofgraph.engines.learned.adjacency import Accounts, Adjacency, Order, find_link
from fofgraph.engines.learned.features import MUTUAL_COUNT
from fofgraph.engines.learned.index import build_index
from fofgraph.engines.learned.model import Model
from fofgraph.engines.learned.shortlists import SHORTLIST, Shortlister, Shortlists, Viewers
from fofgraph.engines.learned.updating import LiveIndex
from fofgraph.graph.eligibility import Eligibility, Viewer
from fofgraph.graph.graph import Graph
from fofgraph.graph.live import LiveGraph
from fofgraph.graph.ranking import VIA_SHOWN, Ranked, Ranking, Suggestion

type Rows = tuple[Accounts, NDArray[np.float64], NDArray[np.int32]]  # candidates, scores and mutuals

_BLOCK_ROWS = 2**16  # shortlisted candidates in the work that a thread is handed at once


class LearnedRanker:
    """Any thread may call it while it holds the graph's lock."""

    def __init__(self, live: LiveGraph, model: Model) -> None:
        self._live, self.model = live, model
        self._index, self._shortlists = LiveIndex(live), Shortlister()

    def prepare(self) -> None:
        """Indexes the graph and loads the kernels, which the first answer would otherwise wait for."""
        rules = Eligibility(self._live)
        self.suggest(rules.newcomer([]), rules, Ranking(), None)

    def rank_one(self, viewer: Viewer, eligibility: Eligibility, ranking: Ranking) -> Rows:
        """Best first. The first call indexes the graph, and later ones apply the edits since."""
        index, most = self._index.current(), _shortlist_length(ranking, self._live.users)
        self.model.check_fits(index.undirected, timed=len(index.forward.freshness) > 0)
        lists = self._shortlists(index, eligibility, Viewers.one(viewer), most, ranking.min_mutuals or 0)
        scores = self.model.forest.scores(lists.features, lists.sizes)[0, : lists.sizes[0]]
        candidates = lists.candidates[0, : len(scores)]
        best = np.lexsort((self._index.order[candidates], -scores))[: ranking.top]
        return candidates[best], scores[best], lists.features[0, MUTUAL_COUNT][best].astype(np.int32)

    def suggest(
        self, viewer: Viewer, eligibility: Eligibility, ranking: Ranking, user: str | None
    ) -> list[Suggestion]:
        """`user` is what the rows call the viewer."""
        candidates, scores, mutuals = self.rank_one(viewer, eligibility, ranking)
        if len(candidates) > SHORTLIST:  # one pass over all paths beats a search for each candidate
            found = eligibility.mutuals_of(viewer, candidates.tolist())
        else:
            via, counted = np.empty((len(candidates), VIA_SHOWN), np.int32), eligibility.counted(viewer)
            _find_via(self._index.current().forward, self._index.order, counted, candidates, mutuals, via)
            found = via.tolist()
        named = self._live.ids.__getitem__
        rows: list[Suggestion] = []
        columns = candidates.tolist(), scores.tolist(), mutuals.tolist(), found
        for candidate, score, count, first in zip(*columns, strict=True):
            names = tuple(map(named, first[: min(count, VIA_SHOWN)]))
            rows.append(Suggestion(user, len(rows) + 1, named(candidate), score, count, names))
        return rows


@entry_point
def _find_via(
    forward: Adjacency, order: Order, counted: Accounts, candidates: Accounts, wanted: Accounts, via: Accounts
) -> None:
    for row, candidate in enumerate(candidates):
        found = 0
        for mutual in counted:
            if found == min(wanted[row], VIA_SHOWN):
                break
            via[row, found] = mutual
            found += find_link(forward, order, mutual, candidate)[1]


def rank_users(
    graph: Graph,
    model: Model,
    ranking: Ranking,
    users: range | None = None,
    *,
    threads: int | None = None,
    progress: Progress = SILENT,
) -> Iterator[Ranked]:
    """Consecutive blocks that cover `users`. A model that cannot serve is refused before the first."""
    model.check_fits(graph.undirected, graph.times is not None)
    span = slice(None) if users is None else slice(users.start, users.stop)
    chosen = np.arange(graph.users, dtype=np.int32)[span]
    return rank_each(graph, model, ranking, chosen, threads, progress)


def rank_each(
    graph: Graph, model: Model, ranking: Ranking, users: Accounts, threads: int | None, progress: Progress
) -> Iterator[Ranked]:
    """Blocks for any users, in the order given."""
    index, eligibility, shortlists = build_index(graph), Eligibility(graph, ranking.filters), Shortlister()
    most, floor, forest = _shortlist_length(ranking, graph.users), ranking.min_mutuals or 0, model.forest

    def best_rows(viewers: Viewers) -> tuple[NDArray[Any], ...]:
        lists = shortlists(index, eligibility, viewers, most, floor)
        return _best(lists, forest.scores(lists.features, lists.sizes), ranking.top or most)

    def rank_block(block: Viewers) -> Ranked:
        sizes, *rows = map(np.concatenate, zip(*map(best_rows, block.in_blocks(most)), strict=True))
        return Ranked(int(block.numbers[0]), np.cumulative_sum(sizes, include_initial=True), *rows)

    blocks = Viewers.of(graph, eligibility, users).in_blocks(most, _BLOCK_ROWS)
    with progress.step("Ranking", len(users)) as advance:
        for ranked in map_in_order(rank_block, blocks, threads):
            advance(len(ranked.users))
            yield ranked


def _shortlist_length(ranking: Ranking, users: int) -> int:
    return max(1, min(users, max(SHORTLIST, 2 * (ranking.top or users))))


def _best(lists: Shortlists, scores: NDArray[np.float64], top: int) -> tuple[NDArray[Any], ...]:
    """How many rows each viewer keeps, and then those rows."""
    sizes, best = lists.sizes.clip(max=top), np.lexsort((lists.candidates, -scores))[:, :top]
    viewers, ranks = np.nonzero(np.arange(best.shape[1]) < sizes[:, None])
    rows = viewers, best[viewers, ranks]
    return sizes, lists.candidates[rows], scores[rows], lists.features[:, MUTUAL_COUNT][rows].astype(np.int32)
