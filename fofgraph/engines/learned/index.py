"""What the learned score may see: the public follows in both directions, and each account's features."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from fofgraph.base.compiling import frozen
from fofgraph.engines.learned.public import keep_follows, public_part
from fofgraph.graph.graph import NO_TIME, Graph
from fofgraph.graph.links import Links

POPULAR = 30  # accounts that are considered for everyone, however far away
FRESH_SHARE = 0.05  # a follow's freshness falls by a factor of e once this share of all follows is newer
CLOCK_TICKS = 4096

AccountFeatures = dict[str, NDArray[np.float32]]


class Adjacency(NamedTuple):
    """Links as the kernel takes them, each with its freshness: 1 for the newest, 0 without a time."""

    offsets: NDArray[np.int64]
    targets: NDArray[np.int32]
    freshness: NDArray[np.float32]


class WalkGraph(NamedTuple):
    own: Adjacency  # a private account's follows serve its own suggestions
    forward: Adjacency
    backward: Adjacency
    barred: Adjacency  # blocks in either direction
    dismissed: Adjacency
    unsuggestable: NDArray[np.bool_]
    popular: NDArray[np.int32]
    undirected: bool


class FeatureIndex(NamedTuple):
    network: WalkGraph
    account_features: AccountFeatures  # as others see them
    own_features: AccountFeatures


def build_index(graph: Graph) -> FeatureIndex:
    public = public_part(graph)
    # On friendships, a follow of a private account mirrors one of that account's own.
    own = keep_follows(graph, ~graph.private[graph.follows.targets]) if graph.undirected else graph
    forward = _steps(public.follows, _freshness(public, public))
    backward = forward if graph.undirected else _reversed(forward)
    account_features = _account_features(forward, backward)
    network = WalkGraph(
        own=forward if own is public else _steps(own.follows, _freshness(own, public)),
        forward=forward,
        backward=backward,
        barred=_steps(graph.blocked),
        dismissed=_steps(graph.dismissals),
        unsuggestable=frozen(graph.unsuggestable, np.bool_),
        popular=frozen(_popular(account_features, graph), np.int32),
        undirected=bool(graph.undirected),
    )
    if own is public:
        return FeatureIndex(network, account_features, account_features)
    return FeatureIndex(
        network,
        account_features,
        _account_features(network.own, network.own if graph.undirected else backward),
    )


def _steps(links: Links, freshness: NDArray[Any] | None = None) -> Adjacency:
    freshness = np.zeros(len(links), np.float32) if freshness is None else freshness
    return Adjacency(
        frozen(links.offsets, np.int64), frozen(links.targets, np.int32), frozen(freshness, np.float32)
    )


def _freshness(graph: Graph, public: Graph) -> NDArray[Any] | None:
    """Age is measured in follows made since, so it has no unit and means the same as the graph grows."""
    if graph.times is None or public.times is None:
        return None
    clock = np.sort(public.times[:: 1 + len(public.times) // CLOCK_TICKS])
    share_newer = np.linspace(1, 0, len(clock) + 1)
    by_tick = np.exp(-share_newer / FRESH_SHARE).astype(np.float32)
    return np.where(graph.times == NO_TIME, 0, by_tick[np.searchsorted(clock, graph.times, side="right")])


def _matrix(steps: Adjacency, values: NDArray[Any]) -> csr_array:
    users = len(steps.offsets) - 1
    return csr_array((values, steps.targets, steps.offsets), shape=(users, users))


def _reversed(steps: Adjacency) -> Adjacency:
    columns = _matrix(steps, steps.freshness).tocsc()
    return _steps(Links(columns.indptr, columns.indices), columns.data)


def _per_user(combine: np.ufunc, steps: Adjacency, values: NDArray[Any]) -> NDArray[np.float32]:
    """The values of each user's links combined, or 0 for a user without any."""
    combined = np.zeros(len(steps.offsets) - 1, np.float32)
    linked = np.flatnonzero(np.diff(steps.offsets))
    combined[linked] = combine.reduceat(values, steps.offsets[linked])
    return combined


def _account_features(forward: Adjacency, backward: Adjacency) -> AccountFeatures:
    following, followers = (np.diff(steps.offsets).astype(np.float32) for steps in (forward, backward))
    out, in_ = (_matrix(steps, np.ones(len(steps.targets), np.bool_)) for steps in (forward, backward))
    returned = out.multiply(in_).sum(axis=1).astype(np.float32)
    fame, trend = np.log1p(followers), _per_user(np.add, backward, backward.freshness)
    return {
        "following": following,
        "followers": followers,
        "follower_ratio": (followers + 1) / (following + 1),
        "follows_returned": returned / (following + 1),
        "followers_returned": returned / (followers + 1),
        "fame": fame,
        "fame_followed": _per_user(np.add, forward, fame[forward.targets]) / following.clip(1),
        "attention": _per_user(np.add, backward, (1 / following.clip(1))[backward.targets]),
        "trend": trend,
        "trend_this_moment": _per_user(np.add, backward, backward.freshness**5),
        "trend_share": trend / (followers + 1),
        "last_followed": _per_user(np.maximum, backward, backward.freshness),
        "first_followed": _per_user(np.minimum, backward, backward.freshness),
        "activity": _per_user(np.add, forward, forward.freshness),
        "last_active": _per_user(np.maximum, forward, forward.freshness),
    }


def _popular(account_features: AccountFeatures, graph: Graph) -> NDArray[np.intp]:
    """Those who gain followers fastest or, without times, have the most."""
    appeal = account_features["trend"] if account_features["trend"].any() else account_features["followers"]
    known = np.flatnonzero((appeal > 0) & ~graph.unsuggestable)
    return known[np.argsort(-appeal[known], kind="stable")[:POPULAR]]
