"""Suggestions by the learned score."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import TypeVar

import numpy as np
from numba import config

from fofgraph.errors import UsageError
from fofgraph.learning.features import features
from fofgraph.learning.model import Model
from fofgraph.learning.shortlists import SHORTLIST, in_blocks, shortlists
from fofgraph.learning.tally import PLAIN, Accounts
from fofgraph.learning.terrain import Survey, survey
from fofgraph.learning.walks import MUTUALS
from fofgraph.model.graph import Graph
from fofgraph.model.progress import Progress
from fofgraph.model.ranking import Ranked, Ranking

Result = TypeVar("Result")

USABLE_CORES: int = config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]


def map_blocks(
    work: Callable[[Accounts], Result], blocks: Iterator[Accounts], threads: int | None
) -> Iterator[Result]:
    threads = USABLE_CORES if threads is None else threads
    if threads < 1:
        raise UsageError(f"--threads takes a whole number from 1, not {threads}.")
    with ThreadPoolExecutor(threads) as pool:
        while batch := list(islice(blocks, 8 * threads)):
            yield from pool.map(work, batch)


def _rank_block(surveyed: Survey, model: Model, ranking: Ranking, most: int, users: Accounts) -> Ranked:
    lists = shortlists(surveyed.terrain, users, most, ranking.min_mutuals or 0)
    columns = features(lists, surveyed)
    table = np.column_stack([columns[name] for name in model.booster.feature_name()])
    scores = model.booster.predict(table, num_threads=1) if len(table) else np.empty(0)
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
    surveyed = survey(graph)
    most = max(1, min(graph.users, max(SHORTLIST, 2 * (ranking.top or graph.users))))
    with progress.step("Ranking", len(users)) as advance:
        work = partial(_rank_block, surveyed, model, ranking, most)
        for block in map_blocks(work, in_blocks(users, most), threads):
            advance(len(block.users))
            yield block
