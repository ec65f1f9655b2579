"""What each account's features need from its links, kept so that an edit changes only what it touches."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fofgraph.base.compiling import at, entry_point, inlined
from fofgraph.engines.learned.adjacency import Accounts, Adjacency, Weights, links_of

ATTENTION = 2.0**32  # what one account shares out among those that it follows

RETURNED, TREND, TREND_THIS_MOMENT, LAST_FOLLOWED, FIRST_FOLLOWED, ACTIVITY, LAST_ACTIVE = _OWN = range(7)


class Totals(NamedTuple):
    """By account. The first two add up without rounding, so a term can be taken out again exactly."""

    fame_followed: NDArray[np.float64]
    attention: NDArray[np.float64]
    own: Weights  # the columns above, which depend on no other account's links
    marks: NDArray[np.bool_]  # working memory

    @classmethod
    def empty(cls, accounts: int) -> Self:
        own = np.zeros((accounts, len(_OWN)), np.float32)
        return cls(np.zeros(accounts), np.zeros(accounts), own, np.zeros(accounts, np.bool_))


@inlined
def fame(followers: int) -> float:
    return np.float64(np.float32(np.log1p(followers)))


@inlined
def _sum_own(totals: Totals, forward: Adjacency, backward: Adjacency, account: int) -> None:
    own, (start, end), (low, high) = (
        totals.own[account],
        links_of(forward, account),
        links_of(backward, account),
    )
    returned = 0
    for followed in forward.targets[start:end]:
        totals.marks[at(followed)] = True
    for follower in backward.targets[low:high]:
        returned += totals.marks[at(follower)]
    for followed in forward.targets[start:end]:
        totals.marks[at(followed)] = False
    trend = this_moment = last = activity = last_active = 0.0
    first = 1.0 if high > low else 0.0
    for freshness in backward.freshness[low:high]:
        trend, this_moment = trend + freshness, this_moment + np.float64(freshness) ** 5
        last, first = max(last, freshness), min(first, freshness)
    for freshness in forward.freshness[start:end]:
        activity, last_active = activity + freshness, max(last_active, freshness)
    own[RETURNED], own[TREND], own[TREND_THIS_MOMENT] = returned, trend, this_moment
    own[LAST_FOLLOWED], own[FIRST_FOLLOWED] = last, min(first, last)
    own[ACTIVITY], own[LAST_ACTIVE] = activity, last_active


@entry_point
def count(totals: Totals, forward: Adjacency, backward: Adjacency, accounts: Accounts, sign: Any) -> None:
    """Adds what these accounts give to their neighbours' totals, or with a sign of -1 takes it out.

    Before links change, both ends are taken out. Afterwards they are added again.
    """
    for account in accounts:
        (start, end), (low, high) = links_of(forward, account), links_of(backward, account)
        share, own_fame = sign * np.floor(ATTENTION / max(end - start, 1)), sign * fame(high - low)
        for followed in forward.targets[start:end]:
            totals.attention[at(followed)] += share
        for follower in backward.targets[low:high]:
            totals.fame_followed[at(follower)] += own_fame
        if sign > 0:
            _sum_own(totals, forward, backward, account)
