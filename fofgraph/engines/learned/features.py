"""The numbers that describe a user and a candidate to the model. None is an id.

Saved models name them, so a feature keeps its name and its meaning.
"""

from typing import Any, NamedTuple

import numpy as np

from fofgraph.base.compiling import at, inlined
from fofgraph.engines.learned import totals
from fofgraph.engines.learned.adjacency import RUN, Accounts, Weights, links_of, sample
from fofgraph.engines.learned.index import Index
from fofgraph.engines.learned.paths import FRESH, PLAIN, SUMS, PathSums, newest_entry, slot
from fofgraph.engines.learned.totals import fame
from fofgraph.engines.learned.walks import ENDING_BACKWARD, FOLLOWS_USER, PEERS, WALKS
from fofgraph.engines.sparse.instructions import prefetch

AUDIENCE = 96  # the most followers of one candidate that are looked at
_AHEAD = 4  # candidates, whose followers are fetched while others are described


class Candidate(NamedTuple):
    following: float
    followers: float
    follower_ratio: float
    follows_returned: float
    followers_returned: float
    fame: float
    fame_followed: float  # the mean fame of those whom it follows
    attention: float  # its followers, each divided by how many they follow
    trend: float  # its followers, each by the follow's freshness
    trend_this_moment: float
    trend_share: float
    last_followed: float
    first_followed: float
    activity: float
    last_active: float


class User(NamedTuple):
    following: float
    followers: float
    follows_returned: float
    followers_returned: float
    fame_followed: float
    activity: float
    last_active: float


class Pair(NamedTuple):
    audience_average: float  # how like the user the candidate's followers are
    audience_closest: float
    audience_share: float
    audience_total: float
    audience_total_of_peak: float
    fame_gap: float
    size_gap: float
    mutual_share: float
    overlap: float


# Trees cannot divide, so a walk's sums also come by the candidate's links and as shares of the user's best.
_OF_WALK = (*SUMS, "per_link", *(f"{kind}_of_peak" for kind in SUMS[1:]))
FEATURES = (
    *(f"{walk}_{name}" for walk in WALKS for name in _OF_WALK),
    *(f"candidate_{name}" for name in Candidate._fields),
    *(f"user_{name}" for name in User._fields),
    *Pair._fields,
)
MUTUAL_COUNT = FEATURES.index("mutuals_plain")
_CANDIDATE, _FOLLOWERS, _USER, _PAIR = map(
    FEATURES.index, ("candidate_following", "candidate_followers", "user_following", "audience_average")
)


@inlined
def _candidate(index: Index, account: Any) -> Candidate:
    following, followers = np.float64(index.forward.sizes[account]), np.float64(index.backward.sizes[account])
    own = index.totals.own[account]
    return Candidate(
        following=following,
        followers=followers,
        follower_ratio=(followers + 1) / (following + 1),
        follows_returned=own[totals.RETURNED] / (following + 1),
        followers_returned=own[totals.RETURNED] / (followers + 1),
        fame=fame(index.backward.sizes[account]),
        fame_followed=index.totals.fame_followed[account] / max(following, 1.0),
        attention=index.totals.attention[account] / totals.ATTENTION,
        trend=np.float64(own[totals.TREND]),
        trend_this_moment=np.float64(own[totals.TREND_THIS_MOMENT]),
        trend_share=own[totals.TREND] / (followers + 1),
        last_followed=np.float64(own[totals.LAST_FOLLOWED]),
        first_followed=np.float64(own[totals.FIRST_FOLLOWED]),
        activity=np.float64(own[totals.ACTIVITY]),
        last_active=np.float64(own[totals.LAST_ACTIVE]),
    )


@inlined
def _user(index: Index, paths: PathSums, barred: int) -> User:
    """From the entries and not the index, which knows neither a private account's follows nor a stranger's."""
    following = np.float64(paths.bounds[0] - barred)
    followers = np.float64(paths.bounds[FOLLOWS_USER + 1] - paths.bounds[FOLLOWS_USER])
    returned = fame_followed = activity = last_active = 0.0
    for entry in range(barred, paths.bounds[0]):
        fame_followed += fame(index.backward.sizes[paths.accounts[entry]])
        activity, last_active = (
            activity + paths.sums[slot(entry, FRESH)],
            max(last_active, paths.sums[slot(entry, FRESH)]),
        )
    for first in paths.first[paths.bounds[FOLLOWS_USER] : paths.bounds[FOLLOWS_USER + 1]]:
        returned += barred <= first < paths.bounds[0]
    if index.undirected:
        followers = returned = following
    return User(
        following=following,
        followers=followers,
        follows_returned=returned / (following + 1),
        followers_returned=returned / (followers + 1),
        fame_followed=fame_followed / max(following, 1.0),
        activity=activity,
        last_active=last_active,
    )


@inlined
def _fetch_audience(index: Index, candidate: Any) -> None:
    start, end = links_of(index.backward, candidate)
    skipped, _, spacing = sample(end - start, AUDIENCE, 0)
    for run in range(AUDIENCE // RUN):
        link = min(start + skipped + run * spacing, end)
        prefetch(index.backward.targets, link)
        prefetch(index.backward.targets, link + RUN - 1)


@inlined
def _audience(index: Index, paths: PathSums, candidate: Any) -> tuple[float, float, float]:
    """How like the user a candidate's followers are: on average, at most, and the share who are at all."""
    start, end = links_of(index.backward, candidate)
    skipped, length, spacing = sample(end - start, AUDIENCE, 0)
    total, closest, alike, asked, run = 0.0, np.float32(0), 0, 1, start + skipped
    while run < end:
        for link in range(run, min(run + length, end)):
            like = paths.likeness[at(index.backward.targets[at(link)])]
            total, closest, alike, asked = total + like, max(closest, like), alike + (like > 0), asked + 1
        run += spacing
    return total / asked, np.float64(closest), alike / asked


@inlined
def _peak(paths: PathSums, walk: int, kind: int) -> np.float32:
    return np.float32(paths.peaks[walk, kind] or np.float32(1))


@inlined
def _put(table: Weights, first: int, row: int, features: Any) -> None:
    for number in range(len(features)):
        table[at(first + number), at(row)] = features[number]


@inlined
def _put_walks(index: Index, paths: PathSums, candidates: Accounts, table: Weights) -> None:
    entries = paths.chosen  # the next link in each candidate's chain
    for row, candidate in enumerate(candidates):
        prefetch(index.backward.starts, candidate)
        prefetch(index.totals.own, candidate * index.totals.own.shape[1])
        prefetch(index.totals.attention, candidate)
        prefetch(index.totals.fame_followed, candidate)
        table[_CANDIDATE, row], table[_FOLLOWERS, row] = (
            index.forward.sizes[candidate],
            index.backward.sizes[candidate],
        )
        entries[row] = newest_entry(paths, candidate)
    for walk in range(len(WALKS) - 1, -1, -1):
        block, start = table[walk * len(_OF_WALK) :], paths.bounds[walk]
        for row in range(len(candidates)):
            reached = entries[row] >= start
            entry = entries[row] * reached
            entries[row] += (paths.previous[at(entry)] - entries[row]) * reached
            for kind in range(len(SUMS)):
                block[kind, row] = paths.sums[slot(entry, kind)]
        links = table[_CANDIDATE if walk in ENDING_BACKWARD else _FOLLOWERS]
        for row in range(len(candidates)):
            block[len(SUMS), row] = block[PLAIN, row] / (links[row] + np.float32(1))
        for kind in range(1, len(SUMS)):
            peak = _peak(paths, walk, kind)
            for row in range(len(candidates)):
                block[len(SUMS) + kind, row] = block[kind, row] / peak


@inlined
def describe(index: Index, paths: PathSums, barred: int, candidates: Accounts, table: Weights) -> None:
    """Fills the table, by feature and candidate."""
    _put_walks(index, paths, candidates, table)
    user = _user(index, paths, barred)
    for candidate in candidates[:_AHEAD]:
        _fetch_audience(index, candidate)
    for row, candidate in enumerate(candidates):
        if row + _AHEAD < len(candidates):
            _fetch_audience(index, candidates[row + _AHEAD])
        account, mutuals = _candidate(index, at(candidate)), table[MUTUAL_COUNT, row]
        average, closest, share = _audience(index, paths, candidate)
        pair = Pair(
            audience_average=average,
            audience_closest=closest,
            audience_share=share,
            audience_total=average * (account.followers + 1),
            audience_total_of_peak=average * (account.followers + 1) / np.float64(_peak(paths, PEERS, PLAIN)),
            fame_gap=account.fame - user.fame_followed,
            size_gap=(account.followers + 1) / (user.followers + 1),
            mutual_share=mutuals / (user.following + 1),
            overlap=mutuals / (user.following + account.followers - mutuals + 1),
        )
        _put(table, _CANDIDATE, row, account)
        _put(table, _USER, row, user)
        _put(table, _PAIR, row, pair)
