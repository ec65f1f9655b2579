"""A graph that takes edits: an immutable base, and an overlay of what has changed since."""

import time
from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fofgraph.base.threads import ReadWriteLock
from fofgraph.graph.graph import KINDS, NO_TIME, Graph, Kind
from fofgraph.graph.live.delta import NOTHING, Delta
from fofgraph.graph.live.folding import fold
from fofgraph.graph.live.links import LiveLinks, with_room
from fofgraph.graph.live.overlay import LiveIds, LiveProfiles

_PER_USER = ("following", "followers", "hidden", "private")


def present_time(latest: int) -> int:
    """Now, in the unit of `latest` if that is a Unix time, as dates become. Otherwise NO_TIME."""
    for ticks in (1, 10**3, 10**6, 10**9):
        if 10**8 <= latest // ticks < 10**10:
            return int(time.time()) * ticks
    return int(NO_TIME)


class LiveGraph:
    """It has the attributes of a `Graph`, but a newcomer's number says nothing of their place in id order.

    Hold `lock` to read it. Arrays by user may be longer than `users`, and `apply` may replace them.
    """

    def __init__(self, base: Graph) -> None:
        self.base = base
        self.undirected, self.fold_case = self.settings = base.settings
        self.lock = ReadWriteLock()
        self.history = Delta()  # all that was applied, so that what is derived from the graph can follow
        self.version = 0  # rises with each `apply`
        self.ids = LiveIds(base.ids)
        self.users = base.users  # with the erased, whose numbers stay
        self.follows, self.blocks, self.dismissals = map(LiveLinks, base.links.values())
        self.blockers = LiveLinks(base.blockers)
        self.links: dict[Kind, LiveLinks] = {
            "follow": self.follows,
            "block": self.blocks,
            "dismiss": self.dismissals,
        }
        self.following, self.followers = base.following, base.followers
        self.hidden, self.private = base.hidden, base.private
        self.profiles = LiveProfiles(base.profiles)
        self._synced: dict[int, bool] = {}
        self._changes = self.history.changes  # with room to grow
        self._latest = int(NO_TIME)
        self._folded: tuple[int, Graph] | None = None

    @property
    def flags(self) -> dict[Kind, NDArray[np.bool_]]:
        return {"hidden": self.hidden, "private": self.private}

    @property
    def interrupted(self) -> bool:
        """If so, it has to be opened again."""
        relations = self.follows, self.blocks, self.blockers, self.dismissals, self.profiles.avoids
        return any(links.interrupted for links in relations)

    @cached_property
    def erased(self) -> set[str]:
        return set(self.base.erased)

    @property
    def any_synced(self) -> bool:
        """False only if no exclusion has a sync mark."""
        return bool(len(self.base.synced) or self._synced)

    def is_synced(self, mark: int) -> bool:
        if mark in self._synced:
            return self._synced[mark]
        place = self.base.synced.searchsorted(mark)
        return bool(place < len(self.base.synced) and self.base.synced[place] == mark)

    @cached_property
    def _latest_in_base(self) -> int:
        times = self.base.times
        if times is None:
            return int(NO_TIME)
        sampled = int(times[:: len(times) // 4096 + 1].max())
        return int(times.max()) if sampled == NO_TIME else sampled

    def now(self) -> int:
        """The time for a follow that comes without one."""
        return present_time(max(self._latest, self._latest_in_base))

    def folded(self) -> Graph:
        """The graph as it is now, numbered in id order. Do not hold `lock`."""
        return self.folding()()

    def folding(self) -> Callable[[], Graph]:
        """The same in two steps: this quick one fixes the moment, and the function does the work."""
        with self.lock:
            known = self._folded if self.version else (0, self.base)
            if known and known[0] == self.version:
                return lambda: known[1]
            version, history = self.version, self.history.since(NOTHING)

        def work() -> Graph:
            graph = fold(self.base, history)[0]
            self._folded = version, graph
            return graph

        return work

    def apply(self, delta: Delta) -> None:
        """`delta` was planned on the graph as it is now."""
        if not len(delta):
            return
        with self.lock.writing():
            if delta.newcomers or not self.version:
                self._admit(delta.newcomers)
            kinds = set(delta.changes["kind"].tolist())
            for kind in map(KINDS.__getitem__, kinds):
                self._change(kind, delta.of(kind) if len(kinds) > 1 else delta.changes)
            if delta.values:
                self.profiles.set(delta.values)
            if delta.avoids:
                self.profiles.toggle_avoids(delta.avoids, self.users)
            for erasure, added in delta.erased:
                (self.erased.add if added else self.erased.discard)(erasure)
            self._synced.update(delta.synced)
            self._remember(delta)

    def _admit(self, newcomers: list[tuple[str, int]]) -> None:
        for user, place in newcomers:
            self.ids.add(user, place)
        self.users = len(self.ids)
        for name in _PER_USER:  # one more than the base has, so that the first call copies them
            setattr(self, name, with_room(getattr(self, name), self.users + 1))
        if newcomers:
            self.follows.widen(self.users)
            self.profiles.widen(self.users)

    def _change(self, kind: Kind, changes: NDArray[np.void]) -> None:
        sources, targets = changes["source"], changes["target"]
        if kind == "user":
            self.ids.gone.update(sources.tolist())
        elif kind in self.links:
            self.links[kind].toggle(sources, targets, self.users)
        else:
            np.logical_xor.at(self.flags[kind], sources, True)
        if kind == "block":
            self.blockers.toggle(targets, sources, self.users)
        if kind == "follow":
            signs = changes["added"].astype(np.int32) * 2 - 1
            np.add.at(self.following, sources, signs)
            np.add.at(self.followers, targets, signs)
            self._latest = max(self._latest, int(changes["time"].max()))

    def _remember(self, delta: Delta) -> None:
        history = self.history
        start, end = len(history.changes), len(history.changes) + len(delta.changes)
        self._changes = with_room(self._changes, end)
        self._changes[start:end] = delta.changes
        history.changes = self._changes[:end]
        for name, part in vars(delta).items():
            if name != "changes":
                getattr(history, name).extend(part)
        self.version, self._folded = self.version + 1, None
