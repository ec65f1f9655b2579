"""The short walks from a user `u` that find candidates `c`. None passes through a blocked account."""

import numpy as np

from fofgraph.base.compiling import compiled
from fofgraph.engines.learned.index import Adjacency, WalkGraph
from fofgraph.engines.learned.paths import (
    BARRED,
    FOLLOWED,
    FRESH,
    PLAIN,
    SHARED,
    SHARP,
    TAKEN,
    Accounts,
    PathSums,
    Weights,
    Whole,
    degree,
    reach,
    spread,
    strongest,
)

WALKS = (
    "mutuals",  # u → f → c
    "close_mutuals",  # the same, weighted by how much of u's circle f shares
    "lone_mutuals",  # by how little of it
    "recent_mutuals",  # by how lately u followed f
    "peers",  # u → x ← v → c, through the v most like u
    "third_hop",  # u → f → v → c
    "same_follows",  # u → x ← c
    "same_followers",  # u ← x → c
    "upstream",  # u ← x ← c
    "lookalikes",  # u ← x → v ← c, through the v most like u
    "follows_user",  # u ← c
)
# NumPy's integers, because Numba would compile a function anew for each plain constant passed to it.
MUTUALS, CLOSE, LONE, RECENT, PEERS, THIRD_HOP = np.arange(6)
SAME_FOLLOWS, SAME_FOLLOWERS, UPSTREAM, LOOKALIKES, FOLLOWS_USER = np.arange(6, len(WALKS))

BUDGET = np.int64(8_000)  # steps for each walk, except that mutuals are counted in full
UNLIMITED = np.int64(2**62)
GUIDES = np.int64(100)  # the accounts from which a walk takes its third step
AUDIENCE = 400  # the most followers of one candidate that are looked at


@compiled
def _neighbours(steps: Adjacency, user: int, paths: PathSums) -> tuple[Accounts, Weights]:
    """The user's links, less those with a block, and their freshness."""
    accounts, freshness = np.empty(degree(steps, user), np.int32), np.empty(degree(steps, user), np.float32)
    kept = 0
    for link in range(steps.offsets[user], steps.offsets[user + 1]):
        if reach(paths.places, paths.accounts, paths.marks, steps.targets[link]) > paths.marks[BARRED]:
            accounts[kept], freshness[kept] = steps.targets[link], steps.freshness[link]
            kept += 1
    return accounts[:kept], freshness[:kept]


@compiled
def _likeness(paths: PathSums, walk: Whole, steps: Adjacency) -> Weights:
    """By place: how many links the account shares with the user, for how many it has."""
    likeness = np.zeros(paths.marks[TAKEN] + 1, np.float32)
    for place in range(paths.marks[BARRED] + 1, len(likeness)):
        shared = paths.sums[walk, place, SHARP]
        if shared:
            likeness[place] = shared / np.sqrt(degree(steps, paths.accounts[place]) + 2)
    return likeness


@compiled
def _most_visited(paths: PathSums) -> tuple[Accounts, Weights]:
    """Where a random walk of two steps most often ends."""
    visits = paths.sums[MUTUALS, : paths.marks[TAKEN] + 1, SHARED].copy()
    visits[: paths.marks[BARRED] + 1].fill(0)
    return strongest(paths, visits, GUIDES)


@compiled
def _walk_from_followers(network: WalkGraph, user: int, paths: PathSums) -> None:
    followers, freshness = _neighbours(network.backward, user, paths)
    for index, follower in enumerate(followers):
        paths.sums[FOLLOWS_USER, paths.places[follower], PLAIN] = 1
        paths.sums[FOLLOWS_USER, paths.places[follower], FRESH] = freshness[index]
    paths.peaks[FOLLOWS_USER].fill(1)
    ones = np.ones(len(followers), np.float32)
    spread(paths, SAME_FOLLOWERS, network.forward, followers, ones, BUDGET)
    spread(paths, UPSTREAM, network.backward, followers, ones, BUDGET)
    lookalikes, likeness = strongest(paths, _likeness(paths, SAME_FOLLOWERS, network.backward), GUIDES)
    spread(paths, LOOKALIKES, network.backward, lookalikes, likeness, BUDGET)


@compiled
def _walk_by_closeness(forward: Adjacency, follows: Accounts, overlap: Whole, paths: PathSums) -> None:
    close, lone = np.empty(len(follows), np.float32), np.empty(len(follows), np.float32)
    for index, followed in enumerate(follows):
        shared = paths.sums[overlap, paths.places[followed], PLAIN]
        close[index] = (shared + 0.5) / np.sqrt((degree(forward, followed) + 1) * (len(follows) + 1))
        lone[index] = 1 / (1 + shared)
    spread(paths, CLOSE, forward, follows, close, BUDGET)
    spread(paths, LONE, forward, follows, lone, BUDGET)


@compiled
def take_walks(network: WalkGraph, user: int, paths: PathSums) -> Weights:
    """Fills an empty paths, and returns each place's likeness to the user."""
    reach(paths.places, paths.accounts, paths.marks, user)
    _neighbours(network.barred, user, paths)
    paths.marks[BARRED] = paths.marks[TAKEN]
    follows, freshness = _neighbours(network.own, user, paths)
    paths.marks[FOLLOWED] = paths.marks[TAKEN]

    forward, ones = network.forward, np.ones(len(follows), np.float32)
    spread(paths, MUTUALS, forward, follows, ones, UNLIMITED)
    spread(paths, RECENT, forward, follows, freshness, BUDGET)
    if not network.undirected:  # on friendships these would repeat the walks above and below
        spread(paths, SAME_FOLLOWS, network.backward, follows, ones, BUDGET)
        _walk_from_followers(network, user, paths)
    overlap = MUTUALS if network.undirected else SAME_FOLLOWS
    _walk_by_closeness(forward, follows, overlap, paths)
    likeness = _likeness(paths, overlap, forward)
    peers, weights = strongest(paths, likeness, GUIDES)
    spread(paths, PEERS, forward, peers, weights, BUDGET)
    visited, visits = _most_visited(paths)
    spread(paths, THIRD_HOP, forward, visited, visits, BUDGET)
    return likeness


@compiled
def audience(
    backward: Adjacency, candidate: int, places: Accounts, likeness: Weights
) -> tuple[float, float, float]:
    """How like the user a candidate's followers are: on average, at most, and the share who are at all."""
    stride = 1 + degree(backward, candidate) // AUDIENCE
    total, closest, alike, asked = 0.0, 0.0, 0, 1
    for link in range(backward.offsets[candidate], backward.offsets[candidate + 1], stride):
        place = places[backward.targets[link]]
        like = likeness[place] if place < len(likeness) else 0.0
        total, closest, alike, asked = total + like, max(closest, like), alike + (like > 0), asked + 1
    return total / asked, closest, alike / asked
