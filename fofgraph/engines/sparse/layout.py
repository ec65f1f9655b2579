"""The arrays that the kernel reads and writes, and how a candidate is packed into them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fofgraph.base.compiling import at, frozen, inlined
from fofgraph.engines.sparse.instructions import LANES
from fofgraph.errors import UsageError
from fofgraph.graph.graph import Network
from fofgraph.graph.links import Links
from fofgraph.graph.scores import FORMULA_SCORES, ONE, WEIGHTED_SCORES, Score, mutual_weights

# What is known of a candidate is in one 64-bit cell, so it costs one cache miss. From the lowest bit:
# its mutuals so far, a bit for each hub that follows it, and the sign if it is suggested to nobody.
COUNT_BITS = 31
COUNT = 2**COUNT_BITS - 1
HUBS = 32
UNSUGGESTABLE = -(2**63)


class Tables(NamedTuple):
    """What every thread reads."""

    offsets: NDArray[np.int64]
    followed: NDArray[np.uint32]
    block_offsets: NDArray[np.int64]
    blocked: NDArray[np.uint32]
    dismissal_offsets: NDArray[np.int64]
    dismissed: NDArray[np.uint32]
    private: NDArray[np.bool_]
    following: NDArray[np.int32]
    followers: NDArray[np.int32]  # empty unless the score is jaccard
    weights: NDArray[np.int64]  # empty unless the score is weighted
    hubs: NDArray[np.int64]  # the shortest list first
    hub_numbers: NDArray[np.uint8]  # each account's place in `hubs`, from 1, or 0

    @classmethod
    def of(cls, network: Network, score: Score, hubs: NDArray[np.int64]) -> Tables:
        if score not in FORMULA_SCORES:
            raise UsageError(f"The sparse engine has no score {score!r}; use {', '.join(FORMULA_SCORES)}.")
        weighted = score in WEIGHTED_SCORES
        hub_numbers = np.zeros(network.users, np.uint8)
        hub_numbers[hubs] = np.arange(1, len(hubs) + 1)
        return cls(
            *_lists(network.follows),
            *_lists(network.blocked),
            *_lists(network.dismissals),
            frozen(network.private, np.bool_),
            frozen(network.following, np.int32),
            frozen(network.followers if score == "jaccard" else (), np.int32),
            frozen(mutual_weights(score, network.following, network.followers) if weighted else (), np.int64),
            frozen(hubs, np.int64),
            frozen(hub_numbers, np.uint8),
        )


class Scratch(NamedTuple):
    """What one thread writes. The system hands out only the pages that get used."""

    cells: NDArray[np.int64]  # between users, every count is 0
    sums: NDArray[np.int64]  # of weights, beside the cells
    marked: NDArray[np.uint32]  # the accounts whose count is not 0
    mutuals: NDArray[np.uint32]  # the accounts whose lists are walked
    keys: NDArray[np.int64]  # of candidates: positive, and the higher the better
    tags: NDArray[np.int64]  # beside the keys
    spare: NDArray[np.int64]  # for sorting

    @classmethod
    def of(cls, tables: Tables, unsuggestable: NDArray[np.bool_]) -> Scratch:
        cells = np.zeros(len(unsuggestable), np.int64)
        cells[unsuggestable] = UNSUGGESTABLE
        for bit, hub in enumerate(tables.hubs.tolist(), COUNT_BITS):
            cells[tables.followed[tables.offsets[hub] : tables.offsets[hub + 1]]] |= 1 << bit
        room = len(cells) + 2 * LANES  # vectors reach past the last value
        marked, mutuals = np.empty((2, room), np.uint32)
        return cls(
            cells, np.zeros(len(tables.weights), np.int64), marked, mutuals, *np.empty((3, room), np.int64)
        )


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


def _lists(links: Links) -> tuple[NDArray[np.int64], NDArray[np.uint32]]:
    return frozen(links.offsets, np.int64), frozen(links.targets, np.int32).view(np.uint32)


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
    return count * len(tables.private) - np.int64(candidate)


@inlined
def tag(candidate: Any, count: Any) -> Any:
    """Of two equal keys, the one with the lower tag wins."""
    return np.int64(candidate) << COUNT_BITS | count
