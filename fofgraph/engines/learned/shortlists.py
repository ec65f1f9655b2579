"""Picks, from the thousands of accounts that the walks reach, the few that the model will judge."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fofgraph.base.compiling import at, entry_point, frozen, inlined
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
    keep_strongest,
    offer,
)
from fofgraph.engines.learned.walks import MUTUALS, WALKS, overlap_walk, take_walks
from fofgraph.engines.sparse.layout import Screen, passes
from fofgraph.graph.eligibility import Eligibility, Viewer
from fofgraph.graph.graph import Graph

SHORTLIST = ROWS_AT_ONCE  # as many as the trees score in one pass
_BLOCK_ROWS = 2048  # whose features stay in the processor's cache until they are scored

# An account's priority is the total of these sums, each as a share of its peak.
_LEADS = np.zeros((len(WALKS), len(SUMS)), np.float32)
_LEADS[MUTUALS, [SHARED, SHARP, FRESH]] = _LEADS[walks.PEERS, [PLAIN, SHARED, FRESH]] = 1
_LEADS[[walks.SAME_FOLLOWS, walks.SAME_FOLLOWERS, walks.UPSTREAM], SHARED] = 1
_LEADS[walks.FOLLOWS_USER, FRESH] = 1


class Viewers(NamedTuple):
    """Several of `Viewer`. `spans` says, by viewer and list, where their part of it starts and ends."""

    numbers: Accounts
    spans: NDArray[np.int64]
    lists: tuple[Accounts, ...]

    @classmethod
    def one(cls, viewer: Viewer) -> Self:
        spans = np.array([[(0, len(each)) for each in viewer[1:]]], np.int64)
        return cls(
            np.array([viewer.number], np.int32), spans, tuple(frozen(each, np.int32) for each in viewer[1:])
        )

    @classmethod
    def of(cls, graph: Graph, eligibility: Eligibility, users: Accounts) -> Self:
        links = graph.follows, *eligibility.lists()
        spans = np.stack([each.offsets[np.add.outer(users, (0, 1))] for each in links], axis=1)
        return cls(users.astype(np.int32), spans, tuple(frozen(each.targets, np.int32) for each in links))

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
        eligibility: Eligibility,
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
        screen = Screen.of(eligibility, eligibility.unsuggestable if eligibility.any_unsuggestable else ())
        count, longest, width = len(viewers.numbers), min(most, _BLOCK_ROWS), 0
        while longest > width:  # twice only for a very long list
            features = empty_table(count, len(FEATURES), longest)
            width = features.shape[2]
            lists = Shortlists(np.empty(count, np.int64), np.zeros((count, width), np.int32), features)
            longest = _fill(
                lists, index, screen, eligibility.silent, viewers, paths, int(min_mutuals), int(most)
            )
        self._idle.append(paths)  # not after an interruption, which may have left entries
        return lists


@inlined
def _enter(paths: PathSums, end: int, account: int) -> int:
    """Gives the account an entry if it has none, and returns where the entries end."""
    if paths.latest[at(account)]:
        return end
    paths.latest[at(account)] = paths.first[end] = end
    paths.accounts[end], paths.previous[end] = account, 0
    return end + 1


@inlined
def _start(index: Index, silent: NDArray[np.bool_], viewer: Viewer, user: int, paths: PathSums) -> int:
    """Enters the user, those who do not count for them, and then those whom they follow.

    Returns where the last of these start.
    """
    end = _enter(paths, 1, user)
    for account in viewer.uncounted:
        end = _enter(paths, end, account)
    barred = end
    for account in viewer.followed:
        if not (index.undirected and silent[at(account)]):  # a friendship that is the other's secret
            end = _enter(paths, end, account)
            # A stranger follows them just now. For a user, the index has the true freshness.
            paths.sums[end - 1, FRESH] = len(index.forward.freshness) > 0
    for lists in (index.forward, index.secret):
        for link in range(*links_of(lists, user)):
            entry = paths.latest[at(lists.targets[at(link)])]
            if entry:
                paths.sums[entry, FRESH] = freshness_of(lists, link)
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
        if plain + shared + sharp + fresh:
            for entry in range(paths.bounds[walk], paths.bounds[walk + 1]):
                sums = paths.sums[at(entry)]
                lead = plain * sums[PLAIN] + shared * sums[SHARED] + sharp * sums[SHARP] + fresh * sums[FRESH]
                paths.priority[at(paths.first[at(entry)])] += lead
    end = paths.bounds[-1]
    for rank, account in enumerate(index.popular):
        end = _enter(paths, end, account)
        paths.priority[paths.first[paths.latest[account]]] += 2 / (2 + rank)
    return int(end)


@inlined
def _choose(screen: Screen, viewer: Viewer, paths: PathSums, end: int, min_mutuals: int, most: int) -> int:
    """Leaves the shortlist in `paths.chosen`, and returns its length."""
    for account in viewer.barred:
        entry = paths.latest[at(account)]
        if entry:
            paths.priority[paths.first[entry]] = 0
    count, floor = 0, np.float32(0)
    for entry in range(paths.bounds[0], paths.bounds[MUTUALS + 1] if min_mutuals else end):
        account, priority = paths.accounts[at(entry)], paths.priority[at(entry)]
        if (
            priority > floor
            and paths.sums[at(entry), PLAIN] >= min_mutuals
            and passes(screen, viewer.number, viewer.avoided, account)
        ):
            count, floor = offer(paths, count, floor, most, account, priority)
    return keep_strongest(paths, count, most)[0]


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
