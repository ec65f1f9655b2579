"""The steps of ranking one user: exclude, accumulate, score, screen. No path is ever stored."""

from typing import Any

import numpy as np

from fofgraph.base.compiling import at, inlined
from fofgraph.engines.sparse.instructions import LANES, above, count_bits, lowest_bit, prefetch
from fofgraph.engines.sparse.layout import (
    COUNT,
    COUNT_BITS,
    Rows,
    Scratch,
    Screen,
    Tables,
    count_key,
    follows_of,
    is_common,
    mark,
    passes,
    tag,
)
from fofgraph.engines.sparse.selecting import find_bar
from fofgraph.graph.eligibility import Viewer
from fofgraph.graph.ranking import Ranking

_CELLS_IN_CACHE = 2**17  # with more, those of the next list are fetched while this one is walked
_CELLS_AHEAD = 256


def limits(ranking: Ranking, users: int) -> tuple[int, int]:
    """The kernel's `top` and `floor`, as plain ints: any other type would be compiled anew."""
    return int(ranking.top or users), int(ranking.min_mutuals or 1)


@inlined
def score_candidates(
    tables: Tables, screen: Screen, scratch: Scratch, viewer: Viewer, following: int, top: int, floor: int
) -> tuple[int, int, int, int]:
    """Leaves a key and a tag for each account that is reached, and the excluded accounts marked.

    An account that cannot be among the `top` may have the key 0.

    Returns how many are marked, how many were reached, the highest key, and the bits of the hubs that count.
    """
    excluded, mutuals, hubs = _exclude(tables, scratch, viewer)
    found = _accumulate(tables, scratch, excluded, mutuals) - excluded
    _collect(tables, scratch, following, excluded, found)
    highest = _score(tables, scratch, excluded, found, hubs, floor)
    if len(screen.unsuggestable) or len(screen.same) or len(viewer.avoided):
        _screen(tables, screen, scratch, viewer, found, top, highest)
    return excluded, found, highest, hubs


@inlined
def prefetch_list(tables: Tables, scratch: Scratch, account: Any) -> None:
    """Lists lie all over memory, so they are fetched while others are walked."""
    prefetch(scratch.cells, account)
    followed, start, _ = follows_of(tables, account)
    for ahead in range(0, 64, 16):
        prefetch(followed, start + ahead)


@inlined
def _exclude(tables: Tables, scratch: Scratch, viewer: Viewer) -> tuple[int, int, int]:
    """Marks everyone whom the user may not be suggested, so that the walk never takes them for new.

    Returns how many they are, how many lists there are to walk, and the bits of the hubs that count.
    """
    marked = mutuals = counted = hubs = 0
    for account in viewer.uncounted:
        marked = mark(scratch, marked, account)
    for account in viewer.followed:
        uncounted = scratch.cells[at(account)] & COUNT
        marked = mark(scratch, marked, account)
        if not uncounted and not tables.silent[at(account)]:
            hub = tables.hub_numbers[at(account)] if len(tables.hub_numbers) else 0
            if hub and tables.bounds[at(np.int64(account) * tables.stride)] >= len(tables.followed):
                hub = 0  # its list has been edited, so the cells no longer say whom it follows
            hubs |= 1 << hub
            scratch.counted[at(counted)] = account
            counted += 1
            scratch.mutuals[at(mutuals)] = account
            mutuals += hub == 0
    for account in viewer.barred:
        marked = mark(scratch, marked, account)
    if viewer.number >= 0:
        marked = mark(scratch, marked, viewer.number)
    return marked, mutuals, hubs >> 1 << COUNT_BITS


@inlined
def _accumulate(tables: Tables, scratch: Scratch, marked: int, mutuals: int) -> int:
    """Walks every path, which is where the time goes. Returns the number now marked."""
    for m in range(mutuals):
        if tables.users > _CELLS_IN_CACHE and m + 1 < mutuals:
            followed, start, end = follows_of(tables, scratch.mutuals[at(m + 1)])
            for i in range(start, min(end, start + _CELLS_AHEAD)):
                prefetch(scratch.cells, followed[at(i)])
        mutual = scratch.mutuals[at(m)]
        weight = tables.weights[mutual] if len(tables.weights) else 0
        followed, start, end = follows_of(tables, mutual)
        for i in range(start, end):
            candidate = followed[at(i)]
            marked = mark(scratch, marked, candidate)
            if weight:
                scratch.sums[candidate] += weight
    return marked


@inlined
def _collect(tables: Tables, scratch: Scratch, following: int, first: int, found: int) -> None:
    """Moves the candidates' cells to `tags`, side by side, and any score but the count to `keys`."""
    for i in range(found):
        candidate = scratch.marked[at(first + i)]
        cell = scratch.tags[at(i)] = scratch.cells[candidate]
        scratch.cells[candidate] = cell & ~COUNT
        if len(tables.weights):
            scratch.keys[at(i)] = scratch.sums[candidate]
            scratch.sums[candidate] = 0
        elif len(tables.followers):
            either = following + tables.followers[candidate] - (cell & COUNT)
            # Positive floats are in the same order as their bits.
            scratch.keys[at(i)] = np.float64((cell & COUNT) / either).view(np.int64)


@inlined
def _score(tables: Tables, scratch: Scratch, first: int, found: int, hubs: int, floor: int) -> Any:
    """Gives each candidate its tag and its key, 0 if it is ruled out. Returns the highest key.

    It has no branch and runs over whole vectors, so that LLVM does many candidates at once.
    """
    common, highest = is_common(tables), 0
    for i in range((found + LANES - 1) & -LANES):
        cell, candidate = scratch.tags[at(i)], scratch.marked[at(first + i)]
        count = (cell & COUNT) + count_bits(cell & hubs)
        key = count_key(tables, count, candidate) if common else scratch.keys[at(i)]
        key &= -int((cell >= 0) & (count >= floor) & (i < found))
        scratch.keys[at(i)], scratch.tags[at(i)] = key, tag(candidate, count)
        highest = max(highest, key)
    return highest


@inlined
def _screen(
    tables: Tables, screen: Screen, scratch: Scratch, viewer: Viewer, found: int, top: int, highest: int
) -> None:
    """Checks the best, and lower ones only until `top` have passed. All others get the key 0."""
    keys, wanted, unchecked, passed = scratch.keys, 2 * top, highest, 0
    while passed < top and unchecked:
        bar = min(find_bar(keys, found, wanted, highest), unchecked)
        if is_common(tables) and tables.stride > 1:  # a newcomer's number breaks no tie, so all who tie stay
            bar -= bar % tables.users
        for start in range(0, found, LANES):
            within = above(keys, start, bar) & ~above(keys, start, unchecked)
            while within:
                i = at(start + lowest_bit(within))
                passing = passes(screen, viewer.number, viewer.avoided, scratch.tags[i] >> COUNT_BITS)
                keys[i] &= -int(passing)
                passed += passing
                within &= within - 1
        wanted, unchecked = 4 * wanted, bar
    for place in range((found + LANES - 1) & -LANES):
        keys[at(place)] &= -int(keys[at(place)] > unchecked)


@inlined
def clear(scratch: Scratch, marked: int) -> None:
    for i in range(marked):
        account = scratch.marked[at(i)]
        scratch.cells[account] &= ~COUNT
        if len(scratch.sums):
            scratch.sums[account] = 0


@inlined
def copy_out(scratch: Scratch, kept: int, rows: Rows, row: int) -> None:
    for i in range(kept):
        rows.candidates[at(row + i)] = scratch.tags[at(i)] >> COUNT_BITS
        rows.mutuals[at(row + i)] = scratch.tags[at(i)] & COUNT
        if len(rows.keys):
            rows.keys[at(row + i)] = scratch.keys[at(i)]
