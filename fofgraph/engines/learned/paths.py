"""Sums over the paths that reach each account, for one user at a time.

Each walk appends an entry for every account that it reaches, so the sums in use lie close together whatever
the size of the graph. An account's entries from different walks are chained, the newest first.
"""

from typing import Any, NamedTuple, Self

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numpy.typing import NDArray

from fofgraph.base.compiling import at, inlined
from fofgraph.engines.learned.adjacency import Accounts, Adjacency, Weights, freshness_of, links_of, sample
from fofgraph.engines.sparse.instructions import intrinsic, prefetch

# What a step of weight w adds, from an account with d links:
# w, w / d, w^3 / sqrt(d), and w / sqrt(d) times the link's freshness.
SUMS = ("plain", "shared", "sharp", "fresh")
PLAIN, SHARED, SHARP, FRESH = range(len(SUMS))

_AHEAD = 16  # links, whose accounts are fetched while others are added


class PathSums(NamedTuple):
    """One thread's working memory. Entry 0 stands for no entry, and its sums are 0."""

    latest: Accounts  # by account: its newest entry
    likeness: Weights  # by account: how much of what it follows the user follows too
    accounts: Accounts  # by entry, as are the next four
    previous: Accounts
    first: Accounts
    sums: Weights
    priority: Weights  # for the shortlist, at each account's first entry
    bounds: NDArray[np.int64]  # walk `w` has the entries `bounds[w]:bounds[w + 1]`
    peaks: Weights  # by walk and kind of sum: the greatest of an account not yet followed
    chosen: Accounts  # the sources of the next walk, and at last the shortlist
    weights: Weights  # beside `chosen`

    @classmethod
    def empty(cls, accounts: int, walks: int) -> Self:
        """Only the entries that get used take memory."""
        entries = (walks + 1) * accounts + 2
        return cls(
            latest=np.zeros(accounts, np.int32),
            likeness=np.zeros(accounts, np.float32),
            accounts=np.zeros(entries, np.int32),
            previous=np.zeros(entries, np.int32),
            first=np.zeros(entries, np.int32),
            sums=np.zeros((entries, len(SUMS)), np.float32),
            priority=np.zeros(entries, np.float32),
            bounds=np.zeros(walks + 1, np.int64),
            peaks=np.zeros((walks, len(SUMS)), np.float32),
            chosen=np.zeros(accounts + 1, np.int32),
            weights=np.zeros(accounts + len(SUMS), np.float32),
        )


@intrinsic
def _add_to_row(_: Any, table: Any, row: Any, amounts: Any) -> Any:
    """`table[row] += amounts` as one vector instruction, which Numba would not choose."""

    assert amounts.dtype == types.float32

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vector = ir.VectorType(ir.FloatType(), amounts.count)
        rows = builder.bitcast(
            context.make_array(table)(context, builder, values[0]).data, vector.as_pointer()
        )
        address, added = builder.gep(rows, [values[1]]), vector(None)
        for lane in range(amounts.count):
            added = builder.insert_element(
                added, builder.extract_value(values[2], lane), cgutils.int32_t(lane)
            )
        builder.store(builder.fadd(builder.load(address, align=4), added), address, align=4)

    return types.void(table, types.int64, amounts), emit


@inlined
def add_path(paths: PathSums, start: int, end: int, account: Any, amounts: Any) -> int:
    """Adds to the account's entry among `start:end`, or to a new one, and returns the new end.

    It has no branch, because whether an account is new is hard to predict.
    """
    latest = np.int64(paths.latest[at(account)])
    new = np.int64(latest < start)
    entry = latest + ((end - latest) & -new)
    paths.accounts[at(end)], paths.previous[at(end)], paths.latest[at(account)] = account, latest, entry
    _add_to_row(paths.sums, entry, amounts)
    return int(end + new)


@inlined
def _allowance(lists: Adjacency, sources: Accounts, budget: int) -> int:
    """The most steps that any one source may take, if together they are to stay within the budget."""
    allowance = budget
    while allowance > 1:
        total = 0
        for source in sources:
            total += min(lists.sizes[at(source)], allowance)
        if total <= budget:
            break
        allowance = allowance * 2 // 3
    return allowance


@inlined
def spread(paths: PathSums, start: int, lists: Adjacency, sources: int, budget: int) -> int:
    """Steps from the chosen sources, and returns where the new entries end.

    Over budget, the longest lists are sampled: a link through a hub says the least.
    """
    for source in paths.chosen[:sources]:
        prefetch(lists.targets, lists.starts[at(source)])
    allowance, end = _allowance(lists, paths.chosen[:sources], budget), start
    for number in range(sources):
        weight, (low, high) = paths.weights[number], links_of(lists, paths.chosen[number])
        if weight == 0:
            continue
        shared, damped = np.float32(weight / (high - low)), np.float32(weight / np.sqrt(high - low))
        skipped, length, spacing = sample(high - low, allowance, number)
        run = low + skipped
        while run < high:
            prefetch(lists.targets, min(run + 3 * spacing, high))
            for link in range(run, min(run + length, high, run + _AHEAD)):
                prefetch(paths.latest, lists.targets[at(link)])
            for link in range(run, min(run + length, high)):
                prefetch(paths.latest, lists.targets[at(min(link + _AHEAD, high - 1))])
                amounts = weight, shared, damped * weight * weight, damped * freshness_of(lists, link)
                end = add_path(paths, start, end, lists.targets[at(link)], amounts)
            run += spacing
    return end


@inlined
def finish_walk(paths: PathSums, walk: int, end: int) -> None:
    """Links the walk's entries to each account's first, and notes the peaks."""
    paths.bounds[walk + 1], followed = end, paths.bounds[0]
    plain = shared = sharp = fresh = np.float32(0)
    for entry in range(paths.bounds[walk], end):
        paths.first[0] = entry  # for an account with no previous entry
        first = paths.first[at(entry)] = paths.first[at(paths.previous[at(entry)])]
        sums = paths.sums[at(entry * (first >= followed))]
        plain, shared = max(plain, sums[PLAIN]), max(shared, sums[SHARED])
        sharp, fresh = max(sharp, sums[SHARP]), max(fresh, sums[FRESH])
    for kind, peak in enumerate((plain, shared, sharp, fresh)):
        paths.peaks[walk, kind] = peak


@inlined
def entry_in(paths: PathSums, walk: int, account: Any) -> int:
    entry = int(paths.latest[at(account)])
    while entry >= paths.bounds[walk + 1]:
        entry = int(paths.previous[at(entry)])
    return entry if entry >= paths.bounds[walk] else 0


@inlined
def keep_strongest(paths: PathSums, count: int, most: int) -> tuple[int, np.float32]:
    """Of the first `count` chosen, keeps the `most` with the greatest weights; of equals, the first.

    Returns how many are kept, and a weight that none of them is below.
    Positive floats order as their bits do. Bisecting on those runs as vectors, and beats a heap.
    """
    if count <= most:
        return count, np.float32(0)
    bits = paths.weights[:count].view(np.int32)
    low, high, above_high = np.int64(0), np.int64(0x7F800000), np.int64(0)  # the bits of 0 and of infinity
    while high - low > 1 and above_high < most:
        middle, above = np.int32((low + high) // 2), np.int32(0)
        for place in range(count):
            above = np.int32(above + (bits[at(place)] > middle))
        if above > most:
            low = np.int64(middle)
        else:
            high, above_high = np.int64(middle), np.int64(above)
    kept, ties = 0, most - above_high
    for place in range(count):
        weight = bits[at(place)]
        paths.chosen[at(kept)], bits[at(kept)] = paths.chosen[at(place)], weight
        tied = (weight == high) & (ties > 0)
        kept, ties = kept + ((weight > high) | tied), ties - tied
    return kept, np.int32(high).view(np.float32)


@inlined
def offer(
    paths: PathSums, count: int, floor: np.float32, most: int, account: Any, weight: np.float32
) -> tuple[int, np.float32]:
    """Chooses an account whose weight is above the floor. Now and then it drops the weakest, which raises that."""
    paths.chosen[at(count)], paths.weights[at(count)] = account, weight
    return keep_strongest(paths, count + 1, most) if count > 3 * most else (count + 1, floor)


@inlined
def clear(paths: PathSums, overlap: int, end: int) -> None:
    """`overlap` is the walk that gave the likeness."""
    for account in paths.accounts[paths.bounds[overlap] : paths.bounds[overlap + 1]]:
        paths.likeness[at(account)] = 0
    for account in paths.accounts[1:end]:
        paths.latest[at(account)] = 0
    for entry in range(end):
        paths.priority[at(entry)] = 0
    for entry in range(end):
        for kind in range(len(SUMS)):
            paths.sums[at(entry), kind] = 0
