"""The arrays that the kernel reads and writes, and how a candidate is packed into them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fofgraph.base.compiling import at, frozen, inlined
from fofgraph.engines.sparse.instructions import LANES
from fofgraph.errors import UsageError
from fofgraph.graph.eligibility import Eligibility
from fofgraph.graph.live.links import Layout
from fofgraph.graph.scores import FORMULA_SCORES, ONE, WEIGHTED_SCORES, Score
from fofgraph.graph.values import GROUP

# What is known of a candidate is in one 64-bit cell, so it costs one cache miss. From the lowest bit:
# its mutuals so far, a bit for each hub that follows it, and the sign if it is suggested to nobody.
COUNT_BITS = 31
COUNT = 2**COUNT_BITS - 1
HUBS = 32
UNSUGGESTABLE = -(2**63)


class Hubs(NamedTuple):
    accounts: NDArray[np.int64]  # the shortest list first
    numbers: NDArray[np.uint8]  # by account: its place in `accounts`, from 1, or 0; empty without hubs

    @classmethod
    def of(cls, accounts: Any, users: int) -> Hubs:
        numbers = np.zeros(users if len(accounts) else 0, np.uint8)
        numbers[list(accounts)] = np.arange(1, len(accounts) + 1)
        return cls(frozen(accounts, np.int64), frozen(numbers, np.uint8))


class Tables(NamedTuple):
    """What every thread reads. The first four are the follows' `Layout`."""

    bounds: NDArray[np.int64]
    stride: int  # 1 until the graph is edited
    followed: NDArray[np.uint32]
    moved: NDArray[np.uint32]
    users: int
    silent: NDArray[np.bool_]
    followers: NDArray[np.int32]  # empty unless the score is jaccard
    weights: NDArray[np.int64]  # empty unless the score is weighted
    hubs: NDArray[np.int64]  # these two are the fields of `Hubs`
    hub_numbers: NDArray[np.uint8]

    @classmethod
    def of(cls, follows: Layout, eligibility: Eligibility, score: Score, weights: Any, hubs: Hubs) -> Tables:
        if score not in FORMULA_SCORES:
            raise UsageError(
                f"The sparse engine has no score {score!r}; use {', '.join(FORMULA_SCORES)}.",
                code="unknown_score",
            )
        graph = eligibility.graph
        return cls(
            frozen(follows.bounds, np.int64),
            follows.stride,
            accounts(follows.targets),
            accounts(follows.moved),
            graph.users,
            frozen(eligibility.silent, np.bool_),
            frozen(graph.followers if score == "jaccard" else (), np.int32),
            frozen(weights, np.int64),
            *hubs,
        )


class Screen(NamedTuple):
    """What rules out a candidate by what it is, rather than by its links to the user."""

    unsuggestable: NDArray[np.bool_]  # empty if nobody is, or if the cells' signs say who
    types: NDArray[np.uint8]  # these two are those of the profiles
    cells: NDArray[np.int64]
    same: NDArray[np.int64]  # the rows of the columns that have to be equal; -1 for one that is not there
    group: int  # likewise

    @classmethod
    def of(cls, eligibility: Eligibility, *, signed_cells: bool = False) -> Screen:
        unsuggestable = (
            eligibility.unsuggestable if eligibility.any_unsuggestable and not signed_cells else ()
        )
        profiles = eligibility.graph.profiles
        wanted = (GROUP, *eligibility.filters.same)
        group, *same = (profiles.columns.index(name) if name in profiles.columns else -1 for name in wanted)
        types, cells = frozen(profiles.types, np.uint8), frozen(profiles.cells, np.int64)
        return cls(frozen(unsuggestable, np.bool_), types, cells, frozen(same, np.int64), group)


class Scratch(NamedTuple):
    """What one thread writes. The system hands out only the pages that get used."""

    cells: NDArray[np.int64]  # between users, every count is 0
    sums: NDArray[np.int64]  # of weights, beside the cells
    marked: NDArray[np.uint32]  # the accounts whose count is not 0
    mutuals: NDArray[np.uint32]  # the accounts whose lists are walked
    counted: NDArray[np.uint32]  # the same with the hubs
    keys: NDArray[np.int64]  # of candidates: positive, and the higher the better
    tags: NDArray[np.int64]  # beside the keys
    spare: NDArray[np.int64]  # for sorting

    @classmethod
    def room_for(cls, users: int, score: Score) -> Scratch:
        room = users + 2 * LANES  # vectors reach past the last value
        lists = np.empty((3, room), np.uint32)
        sums = np.zeros(users if score in WEIGHTED_SCORES else 0, np.int64)
        return cls(np.zeros(users, np.int64), sums, *lists, *np.empty((3, room), np.int64))


class Rows(NamedTuple):
    """The kernel's answer for consecutive users."""

    offsets: NDArray[np.int64]
    candidates: NDArray[np.int32]
    mutuals: NDArray[np.int32]
    keys: NDArray[np.int64]  # empty for the common score

    @classmethod
    def room_for(cls, users: int, rows: int, score: Score) -> Rows:
        keys = np.empty(0 if score == "common" else rows, np.int64)
        return cls(np.zeros(users + 1, np.int64), np.empty(rows, np.int32), np.empty(rows, np.int32), keys)

    def scores(self, rows: int, score: Score) -> NDArray[Any]:
        if score == "common":
            return self.mutuals[:rows]
        return self.keys[:rows].view(np.float64) if score == "jaccard" else self.keys[:rows] / ONE


def accounts(numbers: Any) -> NDArray[np.uint32]:
    return frozen(numbers, np.int32).view(np.uint32)


@inlined
def follows_of(tables: Tables, account: Any) -> tuple[NDArray[np.uint32], int, int]:
    """The array that has the account's list, and where that starts and ends."""
    place = at(np.int64(account) * tables.stride)
    start, end, fixed = tables.bounds[place], tables.bounds[place + at(1)], len(tables.followed)
    if start < fixed:
        return tables.followed, start, end
    return tables.moved, start - fixed, end - fixed


@inlined
def is_common(tables: Tables) -> bool:
    return len(tables.weights) + len(tables.followers) == 0


@inlined
def passes(screen: Screen, user: int, avoided: NDArray[np.int32], candidate: Any) -> bool:
    """No branch depends on the candidate, since a filter's outcome is hard to predict."""
    passing = not screen.unsuggestable[at(candidate)] if len(screen.unsuggestable) else True
    for row in screen.same:
        if row < 0 or user < 0 or not screen.types[at(row), at(user)]:
            return False
        passing &= screen.cells[at(row), at(candidate)] == screen.cells[at(row), at(user)]
        passing &= screen.types[at(row), at(candidate)] == screen.types[at(row), at(user)]
    if len(avoided) and screen.group >= 0:
        group = screen.cells[at(screen.group), at(candidate)]
        passing &= avoided[at(max(count_up_to(avoided, group) - 1, 0))] != group
    return passing


@inlined
def count_up_to(ascending: NDArray[np.int32], value: Any) -> int:
    low, high = 0, len(ascending)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if ascending[at(middle)] <= value else (low, middle)
    return low


@inlined
def mark(scratch: Scratch, marked: int, account: Any) -> Any:
    """Counts the account once more, and lists it if it is new. Returns the length of the list.

    It is always written and only sometimes kept: a branch here would be mispredicted half the time.
    """
    cell = scratch.cells[at(account)]
    scratch.cells[at(account)] = cell + 1
    scratch.marked[at(marked)] = account
    return marked + (cell & COUNT == 0)


@inlined
def count_key(tables: Tables, count: Any, candidate: Any) -> Any:
    """The key for the common score. It breaks ties too, so no two candidates share one."""
    return count * tables.users - np.int64(candidate)


@inlined
def tag(candidate: Any, count: Any) -> Any:
    """Of two equal keys, the one with the lower tag wins."""
    return np.int64(candidate) << COUNT_BITS | count
