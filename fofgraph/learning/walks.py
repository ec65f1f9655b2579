"""The short walks from a user `u` that find candidates `c`. None passes through a blocked account."""

import numpy as np

from fofgraph.learning.tally import (
    BARRED,
    FOLLOWED,
    FRESH,
    PLAIN,
    SHARED,
    SHARP,
    TAKEN,
    Accounts,
    Tally,
    Weights,
    compiled,
    degree,
    reach,
    spread,
    strongest,
)
from fofgraph.learning.terrain import Steps, Terrain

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
MUTUALS, CLOSE, LONE, RECENT, PEERS, THIRD_HOP = range(6)
SAME_FOLLOWS, SAME_FOLLOWERS, UPSTREAM, LOOKALIKES, FOLLOWS_USER = range(6, len(WALKS))

BUDGET = 8_000  # steps for each walk, except that mutuals are counted in full
UNLIMITED = 2**62
GUIDES = 100  # the accounts from which a walk takes its third step


@compiled
def _neighbours(steps: Steps, user: int, tally: Tally) -> tuple[Accounts, Weights]:
    """The user's links, less those with a block, and their freshness."""
    accounts, freshness = np.empty(degree(steps, user), np.int32), np.empty(degree(steps, user), np.float32)
    kept = 0
    for link in range(steps.offsets[user], steps.offsets[user + 1]):
        if reach(tally.places, tally.accounts, tally.marks, steps.targets[link]) > tally.marks[BARRED]:
            accounts[kept], freshness[kept] = steps.targets[link], steps.freshness[link]
            kept += 1
    return accounts[:kept], freshness[:kept]


@compiled
def _most_alike(tally: Tally, walk: int, steps: Steps) -> tuple[Accounts, Weights]:
    """Those who share the most links with the user, for how many they have."""
    likeness = np.zeros(tally.marks[TAKEN] + 1, np.float32)
    for place in range(tally.marks[BARRED] + 1, len(likeness)):
        if tally.sums[walk, place, SHARP]:
            likeness[place] = tally.sums[walk, place, SHARP] / np.sqrt(
                degree(steps, tally.accounts[place]) + 2
            )
    return strongest(tally, likeness, GUIDES)


@compiled
def _most_visited(tally: Tally) -> tuple[Accounts, Weights]:
    """Where a random walk of two steps most often ends."""
    visits = tally.sums[MUTUALS, : tally.marks[TAKEN] + 1, SHARED].copy()
    visits[: tally.marks[BARRED] + 1].fill(0)
    return strongest(tally, visits, GUIDES)


@compiled
def _walk_from_followers(terrain: Terrain, user: int, tally: Tally) -> None:
    followers, freshness = _neighbours(terrain.backward, user, tally)
    for index, follower in enumerate(followers):
        tally.sums[FOLLOWS_USER, tally.places[follower], PLAIN] = 1
        tally.sums[FOLLOWS_USER, tally.places[follower], FRESH] = freshness[index]
    tally.peaks[FOLLOWS_USER].fill(1)
    ones = np.ones(len(followers), np.float32)
    spread(tally, SAME_FOLLOWERS, terrain.forward, followers, ones, BUDGET)
    spread(tally, UPSTREAM, terrain.backward, followers, ones, BUDGET)
    lookalikes, likeness = _most_alike(tally, SAME_FOLLOWERS, terrain.backward)
    spread(tally, LOOKALIKES, terrain.backward, lookalikes, likeness, BUDGET)


@compiled
def _walk_by_closeness(forward: Steps, follows: Accounts, overlap: int, tally: Tally) -> None:
    close, lone = np.empty(len(follows), np.float32), np.empty(len(follows), np.float32)
    for index, followed in enumerate(follows):
        shared = tally.sums[overlap, tally.places[followed], PLAIN]
        close[index] = (shared + 0.5) / np.sqrt((degree(forward, followed) + 1) * (len(follows) + 1))
        lone[index] = 1 / (1 + shared)
    spread(tally, CLOSE, forward, follows, close, BUDGET)
    spread(tally, LONE, forward, follows, lone, BUDGET)


@compiled
def take_walks(terrain: Terrain, user: int, tally: Tally) -> None:
    """Fills an empty tally."""
    reach(tally.places, tally.accounts, tally.marks, user)
    _neighbours(terrain.barred, user, tally)
    tally.marks[BARRED] = tally.marks[TAKEN]
    follows, freshness = _neighbours(terrain.own, user, tally)
    tally.marks[FOLLOWED] = tally.marks[TAKEN]

    forward, ones = terrain.forward, np.ones(len(follows), np.float32)
    spread(tally, MUTUALS, forward, follows, ones, UNLIMITED)
    spread(tally, RECENT, forward, follows, freshness, BUDGET)
    if not terrain.undirected:  # on friendships these would repeat the walks above and below
        spread(tally, SAME_FOLLOWS, terrain.backward, follows, ones, BUDGET)
        _walk_from_followers(terrain, user, tally)
    overlap = MUTUALS if terrain.undirected else SAME_FOLLOWS
    _walk_by_closeness(forward, follows, overlap, tally)
    peers, likeness = _most_alike(tally, overlap, forward)
    spread(tally, PEERS, forward, peers, likeness, BUDGET)
    visited, visits = _most_visited(tally)
    spread(tally, THIRD_HOP, forward, visited, visits, BUDGET)
