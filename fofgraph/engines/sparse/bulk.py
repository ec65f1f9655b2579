"""Suggestions for many users: cuts them into blocks, and ranks the blocks on a pool of threads."""

import threading
from collections.abc import Generator
from contextlib import closing
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fofgraph.base.compiling import at, entry_point, expanded, frozen
from fofgraph.base.progress import SILENT, Progress
from fofgraph.base.threads import map_in_order, thread_count
from fofgraph.engines.sparse.hubs import choose_hubs, note_hubs, search_hubs
from fofgraph.engines.sparse.kernel import clear, copy_out, limits, prefetch_list, score_candidates
from fofgraph.engines.sparse.layout import UNSUGGESTABLE, Hubs, Rows, Scratch, Screen, Tables
from fofgraph.engines.sparse.selecting import shortlist, sort_best
from fofgraph.errors import UsageError
from fofgraph.graph.eligibility import Eligibility, Viewer
from fofgraph.graph.graph import Network
from fofgraph.graph.live.links import LiveLinks
from fofgraph.graph.ranking import Ranked, Ranking
from fofgraph.graph.scores import WEIGHTED_SCORES, mutual_weights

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


class _Everyone(NamedTuple):
    """What a `Viewer` holds, for all users: offsets and targets, as in `Links`."""

    followed: tuple[NDArray[np.int64], NDArray[np.int32]]
    uncounted: tuple[NDArray[np.int64], NDArray[np.int32]]
    barred: tuple[NDArray[np.int64], NDArray[np.int32]]
    avoided: tuple[NDArray[np.int64], NDArray[np.int32]]
    following: NDArray[np.int32]

    @classmethod
    def of(cls, network: Network, eligibility: Eligibility) -> _Everyone:
        lists = (network.follows, *eligibility.lists())
        arrays = [(frozen(links.offsets, np.int64), frozen(links.targets, np.int32)) for links in lists]
        return cls._make([*arrays, frozen(network.following, np.int32)])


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
        raise UsageError(f"{users} is not a run of the {network.users:,} users.", code="out_of_range")
    score, eligibility = ranking.score, Eligibility(network, ranking.filters)
    weights = mutual_weights(score, network.following, network.followers) if score in WEIGHTED_SCORES else ()
    hubs = Hubs.of(choose_hubs(network) if score == "common" else (), network.users)
    tables = Tables.of(LiveLinks(network.follows).layout(), eligibility, score, weights, hubs)
    screen, everyone = Screen.of(eligibility, signed_cells=True), _Everyone.of(network, eligibility)
    top, floor = limits(ranking, network.users)
    blocks = _plan(tables, users, top, threads)
    own = threading.local()

    def rank_block(block: _Block) -> Ranked:
        if not hasattr(own, "scratch"):
            own.scratch = Scratch.room_for(network.users, score)
            own.scratch.cells[eligibility.unsuggestable] = UNSUGGESTABLE
            note_hubs(network, hubs, own.scratch)
        rows = Rows.room_for(len(block.users), block.most_rows, ranking.score)
        size = _rank(tables, screen, everyone, own.scratch, rows, block.users.start, top, floor)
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
        for follow in range(tables.bounds[start + i], tables.bounds[start + i + 1]):
            account = tables.followed[at(follow)]
            paths += tables.bounds[at(account + 1)] - tables.bounds[account]
        work[i + 1] = work[i] + paths + WORK_PER_USER
        rows[i + 1] = rows[i] + min(paths, top, tables.users)


@expanded
def _of(links: tuple[NDArray[np.int64], NDArray[np.int32]], user: int) -> NDArray[np.int32]:
    offsets, targets = links
    return targets[offsets[at(user)] : offsets[at(user + 1)]]


@entry_point
def _rank(
    tables: Tables,
    screen: Screen,
    everyone: _Everyone,
    scratch: Scratch,
    rows: Rows,
    start: int,
    top: int,
    floor: int,
) -> int:
    """Fills `rows` for the users from `start` on, with candidates of at least `floor` mutuals."""
    row, stop = 0, start + len(rows.offsets) - 1
    for user in range(start, stop):
        if user + 1 < stop:
            for account in _of(everyone.followed, user + 1):
                prefetch_list(tables, scratch, account)
        followed, avoided = _of(everyone.followed, user), _of(everyone.avoided, user)
        viewer = Viewer(user, followed, _of(everyone.uncounted, user), _of(everyone.barred, user), avoided)
        following = everyone.following[at(user)]
        marked, found, highest, hubs = score_candidates(
            tables, screen, scratch, viewer, following, top, floor
        )
        kept = sort_best(scratch, shortlist(scratch, found, top, highest), top)
        marked, kept = search_hubs(tables, screen, scratch, user, avoided, marked, kept, hubs, top, floor)
        clear(scratch, marked)
        copy_out(scratch, kept, rows, row)
        row += kept
        rows.offsets[at(user - start + 1)] = row
    return row
