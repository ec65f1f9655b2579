"""The short walks from a user `u` that find candidates `c`. None passes through a blocked account."""

import numpy as np
from numpy.typing import NDArray

from fofgraph.base.compiling import at, inlined
from fofgraph.engines.learned.adjacency import Adjacency, freshness_of, links_of
from fofgraph.engines.learned.index import Index
from fofgraph.engines.learned.paths import (
    FRESH,
    PLAIN,
    SHARED,
    SHARP,
    PathSums,
    entry_in,
    finish_walk,
    place,
    slot,
)
from fofgraph.engines.learned.steps import spread
from fofgraph.engines.learned.strongest import find_strong, keep_strongest

# Each with its budget of steps, in the order that they are taken: later ones start from what earlier ones found.
# The two that lead to the user's peers lose recall when they are cut short, and the others hardly do.
BUDGETS = frozendict(
    mutuals=2**62,  # u → f → c, which are counted in full
    recent_mutuals=3000,  # the same, weighted by how lately u followed f
    same_follows=8000,  # u → x ← c
    follows_user=2**62,  # u ← c
    same_followers=2000,  # u ← x → c
    upstream=1000,  # u ← x ← c
    lookalikes=1000,  # u ← x → v ← c, through the v most like u
    close_mutuals=3000,  # u → f → c, weighted by how much of u's circle f shares
    lone_mutuals=1000,  # by how little of it
    peers=8000,  # u → x ← v → c, through the v most like u
    third_hop=2000,  # u → f → v → c, through the v where two random steps most often end
)
WALKS = tuple(BUDGETS)
MUTUALS, RECENT, SAME_FOLLOWS, FOLLOWS_USER, SAME_FOLLOWERS, UPSTREAM, LOOKALIKES = range(7)
CLOSE, LONE, PEERS, THIRD_HOP = range(7, len(WALKS))
ENDING_BACKWARD = (SAME_FOLLOWS, FOLLOWS_USER, UPSTREAM, LOOKALIKES)

GUIDES = 100  # the accounts from which a walk takes its third step
_STEPS = np.array([*BUDGETS.values()])


@inlined
def overlap_walk(index: Index) -> int:
    """The walk that counts the follows which an account shares with the user."""
    return MUTUALS if index.undirected else SAME_FOLLOWS


@inlined
def _from_follows(index: Index, paths: PathSums, walk: int, barred: int) -> int:
    follows = paths.bounds[0] - barred
    for number in range(follows):
        followed, weight = paths.accounts[barred + number], 1.0
        if walk == RECENT:
            weight = paths.sums[slot(barred + number, FRESH)]
        elif walk in (CLOSE, LONE):
            shared = paths.sums[slot(entry_in(paths, overlap_walk(index), followed), PLAIN)]
            closeness = (shared + 0.5) / np.sqrt((index.forward.sizes[followed] + 1) * (follows + 1))
            weight = closeness if walk == CLOSE else 1 / (1 + shared)
        paths.chosen[number], paths.weights[number] = followed, weight
    return int(follows)


@inlined
def _weigh(paths: PathSums, start: int, end: int, kind: int, sizes: NDArray[np.int32]) -> None:
    """Gives these entries their priority as sources."""
    if kind == SHARP:  # likeness: the links shared with the user, for how many the account has
        for entry in range(start, end):  # apart, so that the second loop runs as vectors
            paths.priority[at(entry)] = sizes[at(paths.accounts[at(entry)])] + 2
        for entry in range(start, end):
            paths.priority[at(entry)] = paths.sums[slot(entry, SHARP)] / np.sqrt(paths.priority[at(entry)])
    else:
        for entry in range(start, end):
            paths.priority[at(entry)] = paths.sums[slot(entry, kind)]


@inlined
def _from_walk(index: Index, paths: PathSums, walk: int, barred: int) -> int:
    """Chooses sources among the accounts that an earlier walk reached."""
    earlier, kind, sizes = FOLLOWS_USER, PLAIN, index.forward.sizes
    if walk == LOOKALIKES:
        earlier, kind, sizes = SAME_FOLLOWERS, SHARP, index.backward.sizes
    elif walk == PEERS:
        earlier, kind = overlap_walk(index), SHARP
    elif walk == THIRD_HOP:
        earlier, kind = MUTUALS, SHARED
    start, end = paths.bounds[earlier], paths.bounds[earlier + 1]
    most = end - start if earlier == FOLLOWS_USER else GUIDES
    _weigh(paths, start, end, kind, sizes)
    for account in paths.accounts[1:barred]:
        paths.priority[entry_in(paths, earlier, account)] = 0
    if walk == PEERS:
        for entry in range(start, end):
            paths.likeness[at(paths.accounts[at(entry)])] = paths.priority[at(entry)]
    count = find_strong(paths.priority, start, end, most, paths.chosen, paths.weights)
    count = keep_strongest(paths.chosen, paths.weights, count, most)
    for number in range(count):
        paths.chosen[number] = paths.accounts[at(paths.chosen[number])]
    return count


@inlined
def add_links(paths: PathSums, start: int, end: int, lists: Adjacency, account: int) -> int:
    """Gives each of the account's links an entry, with a plain sum of 1 and its freshness."""
    for link in range(*links_of(lists, account)):
        entry, end = place(paths, paths.stamp[0], start, end, lists.targets[at(link)])
        paths.sums[slot(entry, PLAIN)], paths.sums[slot(entry, FRESH)] = 1, freshness_of(lists, link)
    return end


@inlined
def take_walks(index: Index, paths: PathSums, user: int, barred: int) -> None:
    """The entries before `barred` are the user and the blocked. Those from there to the first walk's are followed."""
    for walk in range(len(WALKS)):
        end = paths.bounds[walk]
        if index.undirected and SAME_FOLLOWS <= walk <= LOOKALIKES:
            pass  # on friendships these would repeat the others
        elif walk == FOLLOWS_USER:
            end = add_links(paths, end, end, index.backward, user)
        else:
            if walk in (MUTUALS, RECENT, SAME_FOLLOWS, CLOSE, LONE):
                sources = _from_follows(index, paths, walk, barred)
            else:
                sources = _from_walk(index, paths, walk, barred)
            lists = index.backward if walk in ENDING_BACKWARD else index.forward
            end = spread(paths, end, lists, sources, _STEPS[walk])
        finish_walk(paths, walk, end)
    for kind in range(paths.peaks.shape[1]):
        paths.peaks[FOLLOWS_USER, kind] = 1  # freshness is a share already
