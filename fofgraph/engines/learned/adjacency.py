"""Lists of links that the kernel can read, and that an edit can change in place."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fofgraph.base.compiling import at, entry_point, inlined
from fofgraph.graph.links import Links, runs

type Accounts = NDArray[np.int32]
type Order = NDArray[np.int64]  # by account: a key that sorts by id
type Weights = NDArray[np.float32]

RUN = 16  # the links in one cache line, which are read at once; the arrays end with room for that


class Adjacency(NamedTuple):
    """Account `a` has `sizes[a]` links from `starts[a]` on, in id order, and has room for `room[a]`.

    A list that outgrows its room moves to the free space, which begins at `starts[-1]`.
    """

    starts: NDArray[np.int64]
    sizes: NDArray[np.int32]
    room: NDArray[np.int32]
    targets: Accounts
    freshness: Weights  # beside `targets`; empty if no follow has a time

    @classmethod
    def sized(cls, sizes: NDArray[Any], accounts: int, space: int, timed: bool) -> Self:
        """With lists yet to be filled. The free space takes no memory until it is used."""
        sizes = np.pad(sizes.astype(np.int32), (0, accounts - len(sizes)))
        starts = np.cumulative_sum(sizes, dtype=np.int64, include_initial=True)
        targets, freshness = np.empty(space + RUN, np.int32), np.empty((space + RUN) * timed, np.float32)
        return cls(starts, sizes, sizes.copy(), targets, freshness)

    @classmethod
    def of(cls, links: Links, freshness: Weights | None, accounts: int, space: int) -> Self:
        lists = cls.sized(links.out_degrees(), accounts, space, freshness is not None)
        lists.targets[: len(links)] = links.targets
        if freshness is not None:
            lists.freshness[: len(links)] = freshness
        return lists

    def reversed(self, sizes: NDArray[Any]) -> Self:
        """`sizes` is the number of links that lead to each account."""
        lists = self.sized(sizes, len(self.sizes), len(self.targets) - RUN, len(self.freshness) > 0)
        _reverse(self, lists, lists.starts.copy())
        return lists

    def rows(self, accounts: Accounts) -> tuple[Accounts, Accounts, Weights]:
        """The source, target and freshness of each link of these accounts."""
        links = runs(self.starts[accounts], self.sizes[accounts])
        freshness = self.freshness[links] if len(self.freshness) else np.zeros(len(links), np.float32)
        return accounts.repeat(self.sizes[accounts]), self.targets[links], freshness


@inlined
def links_of(lists: Adjacency, account: Any) -> tuple[int, int]:
    return lists.starts[at(account)], lists.starts[at(account)] + lists.sizes[at(account)]


@inlined
def freshness_of(lists: Adjacency, link: int) -> np.float32:
    return np.float32(lists.freshness[at(link)] if len(lists.freshness) else 0)


@inlined
def sample(size: int, most: int, phase: int) -> tuple[int, int, int]:
    """Picks about `most` of a list's links, as evenly spaced runs: the first's place, their length and spacing.

    A run costs one read from memory, as a single link would.
    """
    if size <= most:
        return 0, RUN, RUN
    stride, run = 1 + (size - 1) // most, min(most, RUN)
    return phase % stride * run, run, stride * run


@entry_point
def _reverse(lists: Adjacency, reverse: Adjacency, filled: NDArray[np.int64]) -> None:
    for source in range(len(lists.sizes)):
        for link in range(*links_of(lists, source)):
            target = at(lists.targets[at(link)])
            reverse.targets[at(filled[target])] = source
            if len(lists.freshness):
                reverse.freshness[at(filled[target])] = lists.freshness[at(link)]
            filled[target] += 1


@inlined
def _move(values: NDArray[Any], start: int, end: int, distance: int) -> None:
    if len(values) and distance < 0:
        for place in range(start, end):
            values[at(place + distance)] = values[at(place)]
    elif len(values):
        for place in range(end - 1, start - 1, -1):
            values[at(place + distance)] = values[at(place)]


@inlined
def find_link(lists: Adjacency, order: Order, source: int, target: int) -> tuple[int, bool]:
    """Where the link is or would go, and whether it is there."""
    link, end = links_of(lists, source)
    beyond = end
    while link < beyond:
        middle = (link + beyond) // 2
        link, beyond = (
            (middle + 1, beyond) if order[lists.targets[middle]] < order[target] else (link, middle)
        )
    return link, link < end and lists.targets[link] == target


@inlined
def set_link(
    lists: Adjacency, order: Order, source: int, target: int, present: bool, freshness: float
) -> bool:
    """Adds, renews or removes a link. False if the free space has run out."""
    start, end = links_of(lists, source)
    if present and end - start == lists.room[source]:
        free, room = lists.starts[-1], (end - start) * 5 // 4 + 4
        if free + room + RUN > len(lists.targets):
            return False
        _move(lists.targets, start, end, free - start)
        _move(lists.freshness, start, end, free - start)
        lists.starts[source], lists.room[source], lists.starts[-1] = free, room, free + room
        end += free - start
    link, found = find_link(lists, order, source, target)
    growth = int(present) - int(found)
    if growth:
        _move(lists.targets, link + found, end, growth)
        _move(lists.freshness, link + found, end, growth)
        lists.sizes[source] += growth
    if present:
        lists.targets[link] = target
        if len(lists.freshness):
            lists.freshness[link] = freshness
    return True
