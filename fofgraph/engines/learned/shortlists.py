"""Picks, from the thousands of accounts that the walks reach, the few that the model will judge."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fofgraph.base.compiling import compiled, entry_point
from fofgraph.engines.learned.index import WalkGraph
from fofgraph.engines.learned.paths import (
    FOLLOWED,
    FRESH,
    PLAIN,
    SHARED,
    SHARP,
    SUMS,
    TAKEN,
    Accounts,
    PathSums,
    Weights,
    clear,
    reach,
    strongest,
)
from fofgraph.engines.learned.walks import (
    FOLLOWS_USER,
    MUTUALS,
    PEERS,
    SAME_FOLLOWERS,
    SAME_FOLLOWS,
    UPSTREAM,
    WALKS,
    audience,
    take_walks,
)

SHORTLIST = 120
BLOCK_ROWS = 20_000

# An account's priority is the total of these sums, each as a share of its peak.
LEADS = (
    (MUTUALS, SHARED),
    (MUTUALS, SHARP),
    (MUTUALS, FRESH),
    (PEERS, PLAIN),
    (PEERS, SHARED),
    (PEERS, FRESH),
    (SAME_FOLLOWS, SHARED),
    (SAME_FOLLOWERS, SHARED),
    (UPSTREAM, SHARED),
    (FOLLOWS_USER, FRESH),
)


class Shortlists(NamedTuple):
    """A row for each user and candidate. `users[i]` has the rows `offsets[i]:offsets[i + 1]`."""

    users: Accounts
    offsets: NDArray[np.int64]
    candidates: Accounts
    sums: Weights  # by walk, kind of sum and row
    peaks: Weights  # by walk, kind of sum and user
    audiences: Weights  # by row: what `audience` returns

    def by_row(self, by_user: NDArray[Any]) -> NDArray[Any]:
        return np.repeat(by_user, np.diff(self.offsets))


@compiled
def _priority(network: WalkGraph, paths: PathSums) -> Weights:
    for account in network.popular:
        reach(paths.places, paths.accounts, paths.marks, account)
    priority = np.zeros(paths.marks[TAKEN] + 1, np.float32)
    for walk, kind in LEADS:
        if paths.peaks[walk, kind]:
            scale = np.float32(1 / paths.peaks[walk, kind])
            for place in range(len(priority)):
                priority[place] += scale * paths.sums[walk, place, kind]
    for rank, account in enumerate(network.popular):
        priority[paths.places[account]] += 2 / (2 + rank)
    return priority


@compiled
def _shortlist(network: WalkGraph, user: int, paths: PathSums, min_mutuals: int, most: int) -> Accounts:
    priority = _priority(network, paths)
    priority[: paths.marks[FOLLOWED] + 1].fill(0)
    for link in range(network.dismissed.offsets[user], network.dismissed.offsets[user + 1]):
        priority[paths.places[network.dismissed.targets[link]]] = 0
    for place in range(len(priority)):
        if network.unsuggestable[paths.accounts[place]] or paths.sums[MUTUALS, place, PLAIN] < min_mutuals:
            priority[place] = 0
    return strongest(paths, priority, most)[0]


@partial(entry_point, allocates=True)
def _fill(lists: Shortlists, network: WalkGraph, paths: PathSums, min_mutuals: int, most: int) -> None:
    for index, user in enumerate(lists.users):
        likeness = take_walks(network, user, paths)
        chosen, first = _shortlist(network, user, paths, min_mutuals, most), lists.offsets[index]
        lists.offsets[index + 1] = first + len(chosen)
        for row, candidate in enumerate(chosen):
            lists.candidates[first + row] = candidate
            for kind, value in enumerate(audience(network.backward, candidate, paths.places, likeness)):
                lists.audiences[first + row, kind] = value
        for walk in range(len(WALKS)):
            for kind in range(len(SUMS)):
                lists.peaks[walk, kind, index] = paths.peaks[walk, kind]
                for row, candidate in enumerate(chosen):
                    lists.sums[walk, kind, first + row] = paths.sums[walk, paths.places[candidate], kind]
        clear(paths)


def shortlists(
    network: WalkGraph, users: Accounts, most: int = SHORTLIST, min_mutuals: int = 0
) -> Shortlists:
    """Up to `most` candidates for each user, all of whom may be suggested."""
    room, sums = len(users) * most, (len(WALKS), len(SUMS))
    lists = Shortlists(
        users=users.astype(np.int32),
        offsets=np.zeros(len(users) + 1, np.int64),
        candidates=np.empty(room, np.int32),
        sums=np.empty((*sums, room), np.float32),
        peaks=np.empty((*sums, len(users)), np.float32),
        audiences=np.empty((room, 3), np.float32),
    )
    _fill(lists, network, PathSums.empty(len(network.unsuggestable), len(WALKS)), int(min_mutuals), int(most))
    rows = lists.offsets[-1]
    return lists._replace(
        candidates=lists.candidates[:rows], sums=lists.sums[:, :, :rows], audiences=lists.audiences[:rows]
    )


def in_blocks(users: Accounts, most: int = SHORTLIST) -> Iterator[Accounts]:
    """The users, as many at a time as keeps their shortlists small."""
    size = max(1, BLOCK_ROWS // most)
    return (users[first : first + size] for first in range(0, len(users), size))
