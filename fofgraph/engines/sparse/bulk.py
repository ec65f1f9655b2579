"""Suggestions for many users: cuts them into blocks, and ranks the blocks on a pool of threads."""

import threading
from collections.abc import Generator
from contextlib import closing
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fofgraph.base.compiling import at, entry_point
from fofgraph.base.progress import SILENT, Progress
from fofgraph.base.threads import map_in_order, thread_count
from fofgraph.engines.sparse.hubs import NO_HUBS, choose_hubs
from fofgraph.engines.sparse.kernel import limits, rank
from fofgraph.engines.sparse.layout import Rows, Scratch, Tables
from fofgraph.errors import UsageError
from fofgraph.graph.graph import Network
from fofgraph.graph.ranking import Ranked, Ranking

# A block passes these only by its last user. Work is in two-hop paths.
BLOCK_ROWS = 2**18
BLOCK_WORK = 2**25  # some hundredths of a second, which is how long an interruption waits
_LEAST_BLOCK_WORK = 2**19  # less is not worth handing to a thread
_BLOCKS_PER_THREAD = 12  # so that they finish together
WORK_PER_USER = 200  # what a user costs before the first path


class _Block(NamedTuple):
    users: range
    work: int
    most_rows: int


def rank_users(
    network: Network,
    ranking: Ranking,
    users: range | None = None,
    *,
    threads: int | None = None,
    progress: Progress = SILENT,
) -> Generator[Ranked]:
    """The suggestions of `users` (by default everyone) in order, as one or more blocks.

    Only a few blocks are made ahead of the reader. It takes a thread for each CPU that this process
    may use, or fewer if `threads` says so.
    """
    users = range(network.users) if users is None else users
    threads = thread_count(threads)
    if users.step != 1 or not 0 <= users.start <= users.stop <= network.users:
        raise UsageError(f"{users} is not a run of the {network.users:,} users.")
    tables = Tables.of(network, ranking.score, choose_hubs(network) if ranking.score == "common" else NO_HUBS)
    top, floor = limits(ranking, network.users)
    blocks = _plan(tables, users, top, threads)
    own = threading.local()

    def rank_block(block: _Block) -> Ranked:
        if not hasattr(own, "scratch"):
            own.scratch = Scratch.of(tables, network.unsuggestable)
        rows = Rows.room_for(len(block.users), block.most_rows, ranking.score)
        size = rank(tables, own.scratch, rows, block.users.start, top, floor)
        scores = rows.scores(size, ranking.score)
        return Ranked(block.users.start, rows.offsets, rows.candidates[:size], scores, rows.mutuals[:size])

    with (
        progress.step("Ranking", sum(block.work for block in blocks)) as advance,
        closing(map_in_order(rank_block, blocks, threads)) as results,
    ):
        for block, ranked in zip(blocks, results, strict=True):
            advance(block.work)
            yield ranked


def _plan(tables: Tables, users: range, top: int, threads: int) -> list[_Block]:
    work, rows = np.zeros((2, len(users) + 1), np.int64)
    _running_totals(tables, users.start, top, work, rows)
    share = min(max(work[-1] // (threads * _BLOCKS_PER_THREAD), _LEAST_BLOCK_WORK), BLOCK_WORK)
    cuts = [0]
    while len(cuts) == 1 or cuts[-1] < len(users):
        by_work = work.searchsorted(work[cuts[-1]] + share)
        by_rows = rows.searchsorted(rows[cuts[-1]] + BLOCK_ROWS)
        cuts.append(int(min(by_work, by_rows, len(users))))
    return [_Block(users[a:b], int(work[b] - work[a]), int(rows[b] - rows[a])) for a, b in pairwise(cuts)]


@entry_point
def _running_totals(tables: Tables, start: int, top: int, work: NDArray[Any], rows: NDArray[Any]) -> None:
    """For the users from `start` on, the work and the most rows that there are before each."""
    for i in range(len(work) - 1):
        paths = 0
        for follow in range(tables.offsets[start + i], tables.offsets[start + i + 1]):
            account = tables.followed[at(follow)]
            paths += tables.offsets[at(account + 1)] - tables.offsets[account]
        work[i + 1] = work[i] + paths + WORK_PER_USER
        rows[i + 1] = rows[i] + min(paths, top, len(tables.private))
