"""Suggestions by the learned score for many users of a folded graph."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fofgraph.base.progress import SILENT, Progress
from fofgraph.base.threads import map_in_order
from fofgraph.engines.learned.adjacency import Accounts
from fofgraph.engines.learned.best import best_rows, shortlist_length
from fofgraph.engines.learned.index import build_index
from fofgraph.engines.learned.model import Model
from fofgraph.engines.learned.shortlists import Rules, Shortlister, Viewers
from fofgraph.graph.eligibility import Eligibility
from fofgraph.graph.graph import Graph
from fofgraph.graph.ranking import Ranked, Ranking

_BLOCK_ROWS = 2**16  # shortlisted candidates in the work that a thread is handed at once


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
    most, floor, forest = shortlist_length(ranking.top, graph.users), ranking.min_mutuals or 0, model.forest
    rules, order = Rules.of(eligibility), np.arange(graph.users, dtype=np.int64)

    def rank_few(viewers: Viewers) -> tuple[NDArray[Any], ...]:
        lists = shortlists(index, rules, viewers, most, floor)
        return lists.sizes.clip(max=ranking.top or most), *best_rows(lists, forest, order, ranking.top)

    def rank_block(block: Viewers) -> Ranked:
        sizes, *rows = map(np.concatenate, zip(*map(rank_few, block.in_blocks(most)), strict=True))
        return Ranked(int(block.numbers[0]), np.cumulative_sum(sizes, include_initial=True), *rows)

    blocks = Viewers.of(graph, eligibility, users).in_blocks(most, _BLOCK_ROWS)
    with progress.step("Ranking", len(users)) as advance:
        for ranked in map_in_order(rank_block, blocks, threads):
            advance(len(ranked.users))
            yield ranked
