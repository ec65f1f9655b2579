"""Picks, from the thousands of accounts that the walks reach, the few that the model will judge."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fofgraph.base.compiling import at, entry_point, frozen, inlined, same_types
from fofgraph.engines.learned import walks
from fofgraph.engines.learned.adjacency import Accounts, Weights, freshness_of, links_of
from fofgraph.engines.learned.features import FEATURES, describe
from fofgraph.engines.learned.forest import ROWS_AT_ONCE, empty_table
from fofgraph.engines.learned.index import Index
from fofgraph.engines.learned.paths import (
    FRESH,
    PLAIN,
    SHARED,
    SHARP,
    SUMS,
    PathSums,
    clear,
    enter,
    entry_in,
    newest_entry,
    slot,
)
from fofgraph.engines.learned.strongest import find_strong, keep_strongest
from fofgraph.engines.learned.walks import MUTUALS, WALKS, overlap_walk, take_walks
from fofgraph.engines.sparse.layout import Screen, passes
from fofgraph.graph.eligibility import Eligibility, Viewer
from fofgraph.graph.graph import Graph

SHORTLIST = 2 * ROWS_AT_ONCE
_BLOCK_ROWS = 2048  # whose features stay in the processor's cache until they are scored

# An account's priority is the total of these sums, each as a share of its peak.
_LEADS = np.zeros((len(WALKS), len(SUMS)), np.float32)
_LEADS[MUTUALS, [SHARED, SHARP, FRESH]] = _LEADS[walks.PEERS, [PLAIN, SHARED, FRESH]] = 1
_LEADS[[walks.SAME_FOLLOWS, walks.SAME_FOLLOWERS, walks.UPSTREAM], SHARED] = 1
_LEADS[walks.FOLLOWS_USER, FRESH] = 1


_WHOLE = frozen([[(0, 2**31)] * len(Viewer._fields[1:])], np.int64)  # the spans of a viewer who is alone


class Rules(NamedTuple):
    """What the kernel reads of an `Eligibility`, as it stands."""

    screen: Screen
    silent: NDArray[np.bool_]

    @classmethod
    def of(cls, eligibility: Eligibility) -> Self:
        return cls(Screen.of(eligibility), frozen(eligibility.silent, np.bool_))


class Viewers(NamedTuple):
    """Several of `Viewer`. `spans` says, by viewer and list, where their part of it starts and ends."""

    numbers: Accounts
    spans: NDArray[np.int64]
    lists: tuple[Accounts, ...]

    @classmethod
    def one(cls, viewer: Viewer) -> Self:
        return cls(
            np.array([viewer.number], np.int32), _WHOLE, tuple(frozen(each, np.int32) for each in viewer[1:])
        )

    @classmethod
    def of(cls, graph: Graph, eligibility: Eligibility, users: Accounts) -> Self:
        links = graph.follows, *eligibility.lists()
        spans = np.stack([each.offsets[np.add.outer(users, (0, 1))] for each in links], axis=1)
        return cls(
            users.astype(np.int32),
            frozen(spans, np.int64),
            tuple(frozen(each.targets, np.int32) for each in links),
        )

    def in_blocks(self, most: int, rows: int = _BLOCK_ROWS) -> Iterator[Self]:
        """As many at a time as have about so many rows, with shortlists of this length."""
        size = max(1, rows // most)
        for first in range(0, len(self.numbers), size):
            yield self._replace(
                numbers=self.numbers[first : first + size], spans=self.spans[first : first + size]
            )


class Shortlists(NamedTuple):
    """Viewer `i` has the first `sizes[i]` candidates of their row."""

    sizes: NDArray[np.int64]
    candidates: Accounts
    features: Weights  # by viewer, feature and candidate

    def listed(self) -> NDArray[np.bool_]:
        return np.arange(self.candidates.shape[1]) < self.sizes[:, None]


class Shortlister:
    """Holds working memory for each thread that calls it at the same time."""

    def __init__(self) -> None:
        self._idle: list[PathSums] = []

    def __call__(
        self,
        index: Index,
        rules: Rules,
        viewers: Viewers,
        most: int = SHORTLIST,
        min_mutuals: int = 0,
    ) -> Shortlists:
        """Up to `most` candidates for each viewer, all of whom may be suggested."""
        try:
            paths = self._idle.pop()
        except IndexError:
            paths = None
        if paths is None or len(paths.latest) < len(index.forward.sizes):
            paths = PathSums.empty(len(index.forward.sizes), len(WALKS))
        count, longest, width = len(viewers.numbers), min(most, _BLOCK_ROWS), 0
        while longest > width:  # twice only for a very long list
            features = empty_table(count, len(FEATURES), longest)
            width = features.shape[2]
            lists = Shortlists(np.empty(count, np.int64), np.zeros((count, width), np.int32), features)
            longest = _fill(lists, index, *rules, viewers, paths, int(min_mutuals), int(most))
        self._idle.append(paths)  # not after an interruption, which may have left entries
        return lists


@inlined
def _start(index: Index, silent: NDArray[np.bool_], viewer: Viewer, user: int, paths: PathSums) -> int:
    """Enters the user, those who do not count for them, and then those whom they follow.

    Returns where the last of these start.
    """
    end = enter(paths, 1, user)
    for account in viewer.uncounted:
        end = enter(paths, end, account)
    barred = end
    for account in viewer.followed:
        if not (index.undirected and silent[at(account)]):  # a friendship that is the other's secret
            end = enter(paths, end, account)
            # A stranger follows them just now. For a user, the index has the true freshness.
            paths.sums[slot(end - 1, FRESH)] = len(index.forward.freshness) > 0
    for lists in (index.forward, index.secret):
        for link in range(*links_of(lists, user)):
            entry = newest_entry(paths, lists.targets[at(link)])
            if entry:
                paths.sums[slot(entry, FRESH)] = freshness_of(lists, link)
    paths.bounds[0] = end
    return barred


@inlined
def _prioritize(index: Index, paths: PathSums) -> int:
    """Returns where the entries end, now that the popular accounts have them too."""
    for walk in range(len(WALKS)):
        for kind in range(len(SUMS)):
            peak = paths.peaks[walk, kind]
            paths.weights[kind] = _LEADS[walk, kind] / peak if peak else 0
        plain, shared, sharp, fresh = paths.weights[: len(SUMS)]
        start, end = paths.bounds[walk], paths.bounds[walk + 1]
        for entry in range(start, end):
            lead = plain * paths.sums[slot(entry, PLAIN)] + shared * paths.sums[slot(entry, SHARED)]
            paths.priority[at(entry)] = (
                lead + sharp * paths.sums[slot(entry, SHARP)] + fresh * paths.sums[slot(entry, FRESH)]
            )
        if walk == MUTUALS:  # only the user, the blocked and the followed have an earlier entry
            for entry in range(start, end):
                paths.first[at(entry)] = entry
            for first in range(1, start):
                entry = entry_in(paths, MUTUALS, paths.accounts[first])
                paths.first[entry], paths.priority[entry] = first, 0
            paths.first[0] = 0
        else:
            _move_to_first(paths, start, end)
    end = paths.bounds[-1]
    for rank, account in enumerate(index.popular):
        end = enter(paths, end, account)
        paths.priority[paths.first[newest_entry(paths, account)]] += 2 / (2 + rank)
    return int(end)


@inlined
def _move_to_first(paths: PathSums, start: int, end: int) -> None:
    """Adds each of these entries' priority to the account's first entry, which may be itself."""
    for entry in range(start, end):
        previous, lead = paths.previous[at(entry)], paths.priority[at(entry)]
        first = paths.first[at(previous)]
        total, first = paths.priority[at(first)] + lead, first + (entry & -np.int64(previous == 0))
        paths.first[at(entry)], paths.priority[at(entry)] = first, 0
        paths.priority[at(first)] = total


@inlined
def _choose(screen: Screen, viewer: Viewer, paths: PathSums, end: int, min_mutuals: int, most: int) -> int:
    """Leaves the shortlist in `paths.chosen`, and returns its length."""
    for account in viewer.barred:
        entry = newest_entry(paths, account)
        if entry:
            paths.priority[paths.first[entry]] = 0
    start, end = paths.bounds[0], paths.bounds[MUTUALS + 1] if min_mutuals else end
    for wanted in (most + most // 4, end):  # all of them only if too few of the strongest pass
        count, found = 0, find_strong(paths.priority, start, end, wanted, paths.chosen, paths.weights)
        for offered in range(found):
            entry = paths.chosen[offered]
            account = paths.accounts[at(entry)]
            paths.chosen[at(count)], paths.weights[at(count)] = account, paths.weights[offered]
            count += paths.sums[slot(entry, PLAIN)] >= min_mutuals and passes(
                screen, viewer.number, viewer.avoided, account
            )
        if count >= most or found < wanted:
            break
    return keep_strongest(paths.chosen, paths.weights, count, most)


@same_types
@entry_point
def _fill(
    lists: Shortlists,
    index: Index,
    screen: Screen,
    silent: NDArray[np.bool_],
    viewers: Viewers,
    paths: PathSums,
    min_mutuals: int,
    most: int,
) -> int:
    """Returns the length of the longest shortlist. One that does not fit is left out."""
    longest = 0
    for n, number in enumerate(viewers.numbers):
        spans, parts = viewers.spans[n], viewers.lists
        viewer = Viewer(
            number,
            parts[0][spans[0, 0] : spans[0, 1]],
            parts[1][spans[1, 0] : spans[1, 1]],
            parts[2][spans[2, 0] : spans[2, 1]],
            parts[3][spans[3, 0] : spans[3, 1]],
        )
        user = number if number >= 0 else len(index.forward.sizes) - 1
        barred = _start(index, silent, viewer, user, paths)
        take_walks(index, paths, user, barred)
        end = _prioritize(index, paths)
        size = lists.sizes[n] = _choose(screen, viewer, paths, end, min_mutuals, most)
        longest = max(longest, size)
        if size <= lists.candidates.shape[1]:
            for row in range(size):
                lists.candidates[n, row] = paths.chosen[row]
            describe(index, paths, barred, lists.candidates[n, :size], lists.features[n])
        clear(paths, overlap_walk(index), end)
    return longest
