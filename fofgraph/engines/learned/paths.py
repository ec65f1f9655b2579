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
from fofgraph.engines.learned.adjacency import RUN, Accounts, Weights
from fofgraph.engines.learned.strongest import GROUPS, group_peaks
from fofgraph.engines.sparse.instructions import LANES, intrinsic, on_stack

# What a step of weight w adds, from an account with d links:
# w, w / d, w^3 / sqrt(d), and w / sqrt(d) times the link's freshness.
SUMS = ("plain", "shared", "sharp", "fresh")
PLAIN, SHARED, SHARP, FRESH = range(len(SUMS))

_KINDS = len(SUMS)
_LAST_STAMP = 2**31 - 1


class PathSums(NamedTuple):
    """One thread's working memory. Entry 0 stands for no entry, and its sums are 0."""

    latest: Accounts  # by account: its newest entry, plus `stamp`
    stamp: NDArray[np.int64]  # rises past each user's entries, so that `latest` need not be cleared
    likeness: Weights  # by account: how much of what it follows the user follows too
    accounts: Accounts  # by entry, as are the next four
    previous: Accounts
    first: Accounts
    sums: Weights
    priority: Weights  # as a source of the next walk, and at last for the shortlist
    bounds: NDArray[np.int64]  # walk `w` has the entries `bounds[w]:bounds[w + 1]`
    peaks: Weights  # by walk and kind of sum: the greatest of an account not yet followed
    chosen: Accounts  # the sources of the next walk, and at last the shortlist
    weights: Weights  # beside `chosen`

    @classmethod
    def empty(cls, accounts: int, walks: int) -> Self:
        """Only the entries that get used take memory."""
        entries = (walks + 1) * accounts + 2 + LANES
        return cls(
            latest=np.zeros(accounts, np.int32),
            stamp=np.zeros(1, np.int64),
            likeness=np.zeros(accounts, np.float32),
            accounts=np.zeros(entries, np.int32),
            previous=np.zeros(entries, np.int32),
            first=np.zeros(entries, np.int32),
            sums=np.zeros(entries * len(SUMS), np.float32),
            priority=np.zeros(entries, np.float32),
            bounds=np.zeros(walks + 1, np.int64),
            peaks=np.zeros((walks, len(SUMS)), np.float32),
            chosen=np.zeros(accounts + RUN, np.int32),
            weights=np.zeros(accounts + RUN, np.float32),
        )


@intrinsic
def add_to_row(_: Any, table: Any, row: Any, amounts: Any) -> Any:
    """Adds to a row of a flat table as one vector instruction, which Numba would not choose."""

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
def newest_entry(paths: PathSums, account: Any) -> int:
    return int(max(paths.latest[at(account)] - paths.stamp[0], 0))


@inlined
def enter(paths: PathSums, end: int, account: int) -> int:
    """Gives the account an entry if it has none, and returns where the entries end."""
    if newest_entry(paths, account):
        return end
    paths.latest[at(account)], paths.first[end], paths.priority[end] = paths.stamp[0] + end, end, 0
    paths.accounts[end], paths.previous[end] = account, 0
    return end + 1


@inlined
def place(paths: PathSums, stamp: int, start: int, end: int, account: Any) -> tuple[int, int]:
    """The account's entry among `start:end`, or a new one, and the new end.

    It has no branch, because whether an account is new is hard to predict.
    """
    latest = paths.latest[at(account)] - stamp
    new = np.int64(latest < start)
    entry = latest + ((end - latest) & -new)
    paths.accounts[at(end)], paths.previous[at(end)] = account, latest & ~(latest >> 63)
    paths.latest[at(account)] = stamp + entry
    return int(entry), int(end + new)


@inlined
def slot(entry: Any, kind: int) -> np.uint64:
    """Where `sums` has it. The array is flat, since only a constant stride lets loops run as vectors."""
    return at(entry * _KINDS + kind)


@inlined
def _negate_followed(paths: PathSums, start: int) -> None:
    """Changes the sign of the sums from `start` on that belong to the user, the blocked and the followed."""
    for account in paths.accounts[1 : paths.bounds[0]]:
        entry = newest_entry(paths, account)
        for kind in range(len(SUMS)):
            paths.sums[slot(entry * (entry >= start), kind)] *= -1
    paths.sums[:_KINDS] = 0


@inlined
def finish_walk(paths: PathSums, walk: int, end: int) -> None:
    """Notes where the walk's entries end, and their peaks."""
    start, paths.bounds[walk + 1] = paths.bounds[walk], end
    paths.peaks[walk] = 0
    if end > start:
        peaks = on_stack(GROUPS, np.int32)
        _negate_followed(paths, start)
        group_peaks(paths.sums[start * _KINDS : end * _KINDS].view(np.int32), peaks)
        _negate_followed(paths, start)
        for kind in range(len(SUMS)):
            peak = np.int32(0)
            for group in range(kind, GROUPS, len(SUMS)):
                peak = max(peak, peaks[group])
            paths.peaks[walk, kind] = np.int32(peak).view(np.float32)


@inlined
def entry_in(paths: PathSums, walk: int, account: Any) -> int:
    entry = newest_entry(paths, account)
    while entry >= paths.bounds[walk + 1]:
        entry = int(paths.previous[at(entry)])
    return entry if entry >= paths.bounds[walk] else 0


@inlined
def clear(paths: PathSums, overlap: int, end: int) -> None:
    """`overlap` is the walk that gave the likeness."""
    for account in paths.accounts[paths.bounds[overlap] : paths.bounds[overlap + 1]]:
        paths.likeness[at(account)] = 0
    paths.sums[: end * _KINDS] = 0
    paths.stamp[0] += end
    if paths.stamp[0] + len(paths.accounts) > _LAST_STAMP:
        paths.stamp[0] = paths.latest[:] = 0
