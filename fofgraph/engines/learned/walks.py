"""The short walks from a user `u` that find candidates `c`. None passes through a blocked account."""

import numpy as np

from fofgraph.base.compiling import compiled
from fofgraph.engines.learned.tally import (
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
    Whole,
    degree,
    reach,
    spread,
    strongest,
)
from fofgraph.engines.learned.terrain import Steps, Terrain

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
def _likeness(tally: Tally, walk: Whole, steps: Steps) -> Weights:
    """By place: how many links the account shares with the user, for how many it has."""
    likeness = np.zeros(tally.marks[TAKEN] + 1, np.float32)
    for place in range(tally.marks[BARRED] + 1, len(likeness)):
        shared = tally.sums[walk, place, SHARP]
        if shared:
            likeness[place] = shared / np.sqrt(degree(steps, tally.accounts[place]) + 2)
    return likeness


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
    lookalikes, likeness = strongest(tally, _likeness(tally, SAME_FOLLOWERS, terrain.backward), GUIDES)
    spread(tally, LOOKALIKES, terrain.backward, lookalikes, likeness, BUDGET)


@compiled
def _walk_by_closeness(forward: Steps, follows: Accounts, overlap: Whole, tally: Tally) -> None:
    close, lone = np.empty(len(follows), np.float32), np.empty(len(follows), np.float32)
    for index, followed in enumerate(follows):
        shared = tally.sums[overlap, tally.places[followed], PLAIN]
        close[index] = (shared + 0.5) / np.sqrt((degree(forward, followed) + 1) * (len(follows) + 1))
        lone[index] = 1 / (1 + shared)
    spread(tally, CLOSE, forward, follows, close, BUDGET)
    spread(tally, LONE, forward, follows, lone, BUDGET)


@compiled
def take_walks(terrain: Terrain, user: int, tally: Tally) -> Weights:
    """Fills an empty tally, and returns each place's likeness to the user."""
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
    likeness = _likeness(tally, overlap, forward)
    peers, weights = strongest(tally, likeness, GUIDES)
    spread(tally, PEERS, forward, peers, weights, BUDGET)
    visited, visits = _most_visited(tally)
    spread(tally, THIRD_HOP, forward, visited, visits, BUDGET)
    return likeness


@compiled
def audience(
    backward: Steps, candidate: int, places: Accounts, likeness: Weights
) -> tuple[float, float, float]:
    """How like the user a candidate's followers are: on average, at most, and the share who are at all."""
    stride = 1 + degree(backward, candidate) // AUDIENCE
    total, closest, alike, asked = 0.0, 0.0, 0, 1
    for link in range(backward.offsets[candidate], backward.offsets[candidate + 1], stride):
        place = places[backward.targets[link]]
        like = likeness[place] if place < len(likeness) else 0.0
        total, closest, alike, asked = total + like, max(closest, like), alike + (like > 0), asked + 1
    return total / asked, closest, alike / asked
