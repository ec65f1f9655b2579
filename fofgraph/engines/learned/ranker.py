"""Suggestions by the learned score."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from fofgraph.base.progress import Progress
from fofgraph.base.threads import map_in_order
from fofgraph.engines.learned.features import features
from fofgraph.engines.learned.index import FeatureIndex, build_index
from fofgraph.engines.learned.model import Model
from fofgraph.engines.learned.paths import PLAIN, Accounts
from fofgraph.engines.learned.shortlists import SHORTLIST, in_blocks, shortlists
from fofgraph.engines.learned.walks import MUTUALS
from fofgraph.graph.graph import Graph
from fofgraph.graph.ranking import Ranked, Ranking


def _rank_block(index: FeatureIndex, model: Model, ranking: Ranking, most: int, users: Accounts) -> Ranked:
    lists = shortlists(index.network, users, most, ranking.min_mutuals or 0)
    scores = model.forest.scores(features(lists, index))
    top = ranking.top or most
    order = np.lexsort((lists.candidates, -scores, lists.by_row(np.arange(len(users)))))
    best = order[np.arange(len(order)) - lists.by_row(lists.offsets[:-1]) < top]
    offsets = np.cumsum(np.r_[0, np.diff(lists.offsets).clip(max=top)])
    mutuals = lists.sums[MUTUALS, PLAIN, best].astype(np.int32)
    return Ranked(int(users[0]), offsets, lists.candidates[best], scores[best], mutuals)


def rank_each(
    graph: Graph, model: Model, ranking: Ranking, users: Accounts, threads: int | None, progress: Progress
) -> Iterator[Ranked]:
    """Blocks for any users, in the order given."""
    index = build_index(graph)
    most = max(1, min(graph.users, max(SHORTLIST, 2 * (ranking.top or graph.users))))
    with progress.step("Ranking", len(users)) as advance:
        work = partial(_rank_block, index, model, ranking, most)
        for block in map_in_order(work, in_blocks(users, most), threads):
            advance(len(block.users))
            yield block
