"""Sums over the paths that reach each account, for one user at a time."""

from heapq import heappush, heapreplace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fofgraph.base.compiling import at, compiled, inlined
from fofgraph.engines.learned.index import Adjacency

Accounts = NDArray[np.int32]
Weights = NDArray[np.float32]
Whole = int | np.integer[Any]

# What a step of weight w adds, from an account with d links:
# w, w / d, w^3 / sqrt(d), and w / sqrt(d) times the link's freshness.
SUMS = ("plain", "shared", "sharp", "fresh")
PLAIN, SHARED, SHARP, FRESH = range(len(SUMS))

# The last place taken; of the user and those with a block; and of those whom the user follows.
TAKEN, BARRED, FOLLOWED = range(3)


class PathSums(NamedTuple):
    """Accounts take places from 1 as they are reached, so that the sums in use lie close together."""

    places: Accounts  # by account; 0 until it is reached
    accounts: Accounts  # by place
    marks: NDArray[np.int64]
    sums: Weights  # by walk, place and kind of sum
    peaks: Weights  # by walk and kind: the greatest sum of an account not yet followed

    @classmethod
    def empty(cls, users: int, walks: int) -> PathSums:
        return cls(
            places=np.zeros(users, np.int32),
            accounts=np.zeros(users + 1, np.int32),
            marks=np.zeros(3, np.int64),
            sums=np.zeros((walks, users + 1, len(SUMS)), np.float32),
            peaks=np.zeros((walks, len(SUMS)), np.float32),
        )


@inlined
def reach(places: Accounts, accounts: Accounts, marks: NDArray[np.int64], account: int) -> int:
    """The account's place, which it takes if it has none."""
    if places[account] == 0:
        marks[TAKEN] += 1
        places[account] = marks[TAKEN]
        accounts[marks[TAKEN]] = account
    return int(places[account])


@compiled
def clear(paths: PathSums) -> None:
    end = paths.marks[TAKEN] + 1
    for place in range(1, end):
        paths.places[paths.accounts[place]] = 0
    for walk in range(len(paths.sums)):
        paths.sums[walk].reshape(-1)[: end * len(SUMS)].fill(0)
    paths.peaks.fill(0)
    paths.marks.fill(0)


@inlined
def degree(steps: Adjacency, account: int) -> int:
    return int(steps.offsets[account + 1] - steps.offsets[account])


@compiled
def _allowance(steps: Adjacency, sources: Accounts, budget: Whole) -> int:
    """The most steps that any one source may take, if together they are to stay within the budget."""
    allowance = int(budget)
    while allowance > 1:
        total = 0
        for source in sources:
            total += min(degree(steps, source), allowance)
        if total <= budget:
            break
        allowance = allowance * 2 // 3
    return allowance


@inlined
def _step(
    paths: PathSums, walk: Whole, steps: Adjacency, source: int, weight: Any, first: int, stride: int
) -> None:
    """Along every so many of the source's links. This is `reach` without its branch, which is hard to predict."""
    links, taken, sums = degree(steps, source), paths.marks[TAKEN], paths.sums[walk]
    shared, damped = np.float32(weight / links), np.float32(weight / np.sqrt(links))
    for link in range(steps.offsets[source] + first, steps.offsets[source + 1], stride):
        account = np.uint32(steps.targets[at(link)])
        new = int(paths.places[account] == 0)
        taken += new
        place = at(paths.places[account] | (taken & -new))
        paths.places[account], paths.accounts[place] = place, account
        sums[place, PLAIN] += weight
        sums[place, SHARED] += shared
        sums[place, SHARP] += damped * weight * weight
        sums[place, FRESH] += damped * steps.freshness[at(link)]
    paths.marks[TAKEN] = taken


@inlined
def _note_peaks(paths: PathSums, walk: Whole) -> None:
    sums = paths.sums[walk]
    plain = shared = sharp = fresh = np.float32(0)
    for place in range(paths.marks[FOLLOWED] + 1, paths.marks[TAKEN] + 1):
        plain, shared = max(plain, sums[at(place), PLAIN]), max(shared, sums[at(place), SHARED])
        sharp, fresh = max(sharp, sums[at(place), SHARP]), max(fresh, sums[at(place), FRESH])
    for kind, peak in enumerate((plain, shared, sharp, fresh)):
        paths.peaks[walk, kind] = peak


@compiled
def spread(
    paths: PathSums, walk: Whole, steps: Adjacency, sources: Accounts, weights: Weights, budget: Whole
) -> None:
    """Steps from each source. Over budget, the longest lists are thinned evenly: hubs say the least."""
    allowance = _allowance(steps, sources, budget)
    for index, source in enumerate(sources):
        links, weight = degree(steps, source), weights[index]
        if links and weight:
            stride = 1 + (links - 1) // allowance
            _step(paths, walk, steps, source, weight, index % stride, stride)
    _note_peaks(paths, walk)


@compiled
def strongest(paths: PathSums, strengths: Weights, most: Whole) -> tuple[Accounts, Weights]:
    """The accounts at the places with the greatest positive strengths, and those strengths."""
    heap = [(np.float32(0), 0) for _ in range(0)]  # empty, but with a type that Numba can see
    floor = np.float32(0)
    for place in range(1, len(strengths)):
        if strengths[place] > floor:
            if len(heap) < most:
                heappush(heap, (strengths[place], place))
            else:
                heapreplace(heap, (strengths[place], place))
            if len(heap) == most:
                floor = heap[0][0]
    accounts, weights = np.empty(len(heap), np.int32), np.empty(len(heap), np.float32)
    for index, (strength, place) in enumerate(heap):
        accounts[index], weights[index] = paths.accounts[place], strength
    return accounts, weights
