"""What the learned score derives from a graph: public follows in both directions, and each account's totals."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fofgraph.base.compiling import entry_point
from fofgraph.engines.learned.adjacency import Accounts, Adjacency, Order, Weights
from fofgraph.engines.learned.totals import TREND, Totals, count
from fofgraph.graph.eligibility import Eligibility
from fofgraph.graph.graph import NO_TIME, Graph

POPULAR = 30  # accounts that are considered for everyone, however far away
FRESH_SHARE = 0.05  # a follow's freshness falls by a factor of e once this share of all follows is newer
CLOCK_TICKS = 4096


class Index(NamedTuple):
    """It has room for more accounts than the graph has. The last of them never has a link."""

    forward: Adjacency
    backward: Adjacency
    secret: Adjacency  # the follows that are not public, which serve only their follower's own suggestions
    totals: Totals
    popular: Accounts
    undirected: bool


def is_public(eligibility: Eligibility, sources: Accounts, targets: Accounts) -> NDArray[np.bool_]:
    """A friendship is secret if either friend's follows are."""
    secret = eligibility.silent[sources]
    return ~(secret | eligibility.silent[targets] if eligibility.graph.undirected else secret)


def public_follows(graph: Graph, eligibility: Eligibility) -> NDArray[np.bool_] | None:
    """Beside the graph's follows, or None if all of them are public."""
    if not eligibility.silent.any():
        return None
    return is_public(eligibility, graph.follows.sources(), graph.follows.targets)


class Clock:
    """Measures a follow's age in follows made since, which has no unit and keeps its meaning as a graph grows."""

    def __init__(self, times: NDArray[np.int64]) -> None:
        self._ticks = np.sort(times[:: 1 + len(times) // CLOCK_TICKS])
        share_newer = np.linspace(1, 0, len(self._ticks) + 1)
        self._by_tick = np.exp(-share_newer / FRESH_SHARE).astype(np.float32)

    @classmethod
    def of(cls, graph: Graph) -> Clock | None:
        if graph.times is None:
            return None
        public = public_follows(graph, Eligibility(graph))
        return cls(graph.times if public is None else graph.times[public])

    def freshness(self, times: NDArray[np.int64]) -> Weights:
        """1 for the newest follow, and 0 for one without a time."""
        freshness: Weights = self._by_tick[self._ticks.searchsorted(times, "right")] * (times != NO_TIME)
        return freshness


def build_index(graph: Graph) -> Index:
    return index_with_room(graph, Eligibility(graph), Clock.of(graph), spare=1)


def index_with_room(graph: Graph, eligibility: Eligibility, clock: Clock | None, spare: int) -> Index:
    """With room for `spare` more accounts, and for the follows that come with them."""
    accounts, space = graph.users + spare, 2 * len(graph.follows) + 16 * spare
    freshness = clock.freshness(graph.follow_times()) if clock else None

    def adjacency(keep: NDArray[np.bool_]) -> Adjacency:
        kept = None if freshness is None else freshness[keep]
        return Adjacency.of(graph.follows.select(keep), kept, accounts, space)

    if (public := public_follows(graph, eligibility)) is None:
        forward, followers = Adjacency.of(graph.follows, freshness, accounts, space), graph.followers
        secret = Adjacency.sized(followers[:0], accounts, space, timed=clock is not None)
    else:
        forward, secret = adjacency(public), adjacency(~public)
        followers = graph.followers - np.bincount(graph.follows.targets[~public], minlength=graph.users)
    backward = forward if graph.undirected else forward.reversed(followers)
    everyone, totals = np.arange(graph.users, dtype=np.int32), Totals.empty(accounts)
    count(totals, forward, backward, everyone, 1)
    index = Index(forward, backward, secret, totals, everyone[:0], bool(graph.undirected))
    return with_popular(index, eligibility, everyone, np.arange(accounts))[0]


def with_popular(
    index: Index, eligibility: Eligibility, accounts: Accounts, order: Order
) -> tuple[Index, float]:
    """The index with the most popular of these accounts, and the last one's appeal, or 0 if there is room for more.

    Those who gain followers fastest come first, and then those who have the most.
    """
    popular, appeals = np.zeros(POPULAR + 1, np.int32), np.zeros(POPULAR + 1)
    size = _rank_popular(
        index.totals.own, index.backward.sizes, eligibility.unsuggestable, accounts, order, popular, appeals
    )
    return index._replace(popular=popular[:size]), appeals.item(POPULAR - 1)


@entry_point
def _rank_popular(
    own: Weights,
    followers: NDArray[np.int32],
    unsuggestable: NDArray[np.bool_],
    accounts: Accounts,
    order: Order,
    popular: Accounts,
    appeals: NDArray[np.float64],
) -> int:
    size = 0
    for account in accounts:
        appeal, place = own[account, TREND] + followers[account] * 2.0**-100, size
        while place and (appeal, order[popular[place - 1]]) > (appeals[place - 1], order[account]):
            place -= 1
        if appeal and not unsuggestable[account] and not (place and popular[place - 1] == account):
            for later in range(size, place, -1):
                popular[later], appeals[later] = popular[later - 1], appeals[later - 1]
            popular[place], appeals[place], size = account, appeal, min(size + 1, POPULAR)
    return size
