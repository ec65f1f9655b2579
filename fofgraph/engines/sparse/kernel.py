"""Ranks one user after another: exclude, accumulate, score, select. No path is ever stored."""

from typing import Any

import numpy as np

from fofgraph.base.compiling import at, entry_point, inlined
from fofgraph.engines.sparse.hubs import search_hubs
from fofgraph.engines.sparse.instructions import LANES, count_bits, prefetch
from fofgraph.engines.sparse.layout import COUNT, COUNT_BITS, Rows, Scratch, Tables, count_key, mark, tag
from fofgraph.engines.sparse.selecting import shortlist, sort_best
from fofgraph.graph.ranking import Ranking


def limits(ranking: Ranking, users: int) -> tuple[int, int]:
    """The `top` and `floor` for `rank`, as plain ints: any other type would be compiled anew."""
    return int(ranking.top or users), int(ranking.min_mutuals or 1)


@entry_point
def rank(tables: Tables, scratch: Scratch, rows: Rows, start: int, top: int, floor: int) -> int:
    """Fills `rows` for the users from `start` on, with candidates of at least `floor` mutuals."""
    row, stop = 0, start + len(rows.offsets) - 1
    for user in range(start, stop):
        if user + 1 < stop:
            _prefetch_lists(tables, scratch, user + 1)
        excluded, mutuals, hubs = _exclude(tables, scratch, user)
        found = _accumulate(tables, scratch, excluded, mutuals) - excluded
        _collect(tables, scratch, user, excluded, found)
        highest = _score(tables, scratch, excluded, found, hubs, floor)
        kept = sort_best(scratch, shortlist(scratch, found, top, highest), top)
        marked, kept = search_hubs(tables, scratch, excluded, kept, hubs, top, floor)
        _clear(scratch, marked)
        _copy_out(scratch, kept, rows, row)
        row += kept
        rows.offsets[at(user - start + 1)] = row
    return row


@inlined
def _prefetch_lists(tables: Tables, scratch: Scratch, user: int) -> None:
    """Lists lie all over memory, so the next user's are fetched while this one's are walked."""
    for i in range(tables.offsets[at(user)], tables.offsets[at(user + 1)]):
        account = tables.followed[at(i)]
        prefetch(scratch.cells, account)
        for ahead in range(0, 64, 16):
            prefetch(tables.followed, tables.offsets[account] + ahead)


@inlined
def _exclude(tables: Tables, scratch: Scratch, user: int) -> tuple[int, int, int]:
    """Marks everyone whom the user may not be suggested, so that the walk never takes them for new.

    Returns how many they are, how many lists there are to walk, and the bits of the hubs that count.
    """
    marked = mutuals = hubs = 0
    for i in range(tables.block_offsets[at(user)], tables.block_offsets[at(user + 1)]):
        marked = mark(scratch, marked, tables.blocked[at(i)])
    for i in range(tables.offsets[at(user)], tables.offsets[at(user + 1)]):
        account = tables.followed[at(i)]
        blocked = scratch.cells[account] & COUNT
        marked = mark(scratch, marked, account)
        if not blocked and not tables.private[account]:
            hubs |= 1 << tables.hub_numbers[account]
            scratch.mutuals[at(mutuals)] = account
            mutuals += tables.hub_numbers[account] == 0
    for i in range(tables.dismissal_offsets[at(user)], tables.dismissal_offsets[at(user + 1)]):
        marked = mark(scratch, marked, tables.dismissed[at(i)])
    return mark(scratch, marked, user), mutuals, hubs >> 1 << COUNT_BITS


@inlined
def _accumulate(tables: Tables, scratch: Scratch, marked: int, mutuals: int) -> int:
    """Walks every path, which is where the time goes. Returns the number now marked."""
    for m in range(mutuals):
        mutual = scratch.mutuals[at(m)]
        weight = tables.weights[mutual] if len(tables.weights) else 0
        for i in range(tables.offsets[mutual], tables.offsets[at(mutual + 1)]):
            candidate = tables.followed[at(i)]
            marked = mark(scratch, marked, candidate)
            if weight:
                scratch.sums[candidate] += weight
    return marked


@inlined
def _collect(tables: Tables, scratch: Scratch, user: int, first: int, found: int) -> None:
    """Moves the candidates' cells to `tags`, side by side, and any score but the count to `keys`."""
    for i in range(found):
        candidate = scratch.marked[at(first + i)]
        cell = scratch.tags[at(i)] = scratch.cells[candidate]
        scratch.cells[candidate] = cell & ~COUNT
        if len(tables.weights):
            scratch.keys[at(i)] = scratch.sums[candidate]
            scratch.sums[candidate] = 0
        elif len(tables.followers):
            either = tables.following[at(user)] + tables.followers[candidate] - (cell & COUNT)
            # Positive floats are in the same order as their bits.
            scratch.keys[at(i)] = np.float64((cell & COUNT) / either).view(np.int64)


@inlined
def _score(tables: Tables, scratch: Scratch, first: int, found: int, hubs: int, floor: int) -> Any:
    """Gives each candidate its tag and its key, 0 if it is ruled out. Returns the highest key.

    It has no branch and runs over whole vectors, so that LLVM does many candidates at once.
    """
    common = len(tables.weights) + len(tables.followers) == 0
    highest = 0
    for i in range((found + LANES - 1) & -LANES):
        cell, candidate = scratch.tags[at(i)], scratch.marked[at(first + i)]
        count = (cell & COUNT) + count_bits(cell & hubs)
        key = count_key(tables, count, candidate) if common else scratch.keys[at(i)]
        key &= -int((cell >= 0) & (count >= floor) & (i < found))
        scratch.keys[at(i)], scratch.tags[at(i)] = key, tag(candidate, count)
        highest = max(highest, key)
    return highest


@inlined
def _clear(scratch: Scratch, marked: int) -> None:
    for i in range(marked):
        account = scratch.marked[at(i)]
        scratch.cells[account] &= ~COUNT
        if len(scratch.sums):
            scratch.sums[account] = 0


@inlined
def _copy_out(scratch: Scratch, kept: int, rows: Rows, row: int) -> None:
    for i in range(kept):
        rows.candidates[at(row + i)] = scratch.tags[at(i)] >> COUNT_BITS
        rows.mutuals[at(row + i)] = scratch.tags[at(i)] & COUNT
        if len(rows.keys):
            rows.keys[at(row + i)] = scratch.keys[at(i)]
