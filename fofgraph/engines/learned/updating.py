"""Keeps an index in step with a live graph, at a cost that depends on the edits and not on the graph."""

from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fofgraph.base.compiling import entry_point, same_types
from fofgraph.base.forking import ForkSafe
from fofgraph.engines.learned.adjacency import Accounts, Order, Weights, set_link
from fofgraph.engines.learned.index import Clock, Index, index_with_room, is_public, with_popular
from fofgraph.engines.learned.totals import count
from fofgraph.graph.eligibility import Eligibility
from fofgraph.graph.graph import NO_TIME
from fofgraph.graph.live import LiveGraph
from fofgraph.graph.live.delta import KIND_CODES
from fofgraph.graph.live.folding import fold

# Each new follow ages all the others. The clock is set again once this share of the follows has changed.
MOST_DRIFT = 0.01
SPARE_ACCOUNTS = 1024


class LiveIndex(ForkSafe):
    """Any thread may call it while it holds the graph's lock."""

    order: Order
    _seen: int  # how many of the history's changes

    def __init__(self, live: LiveGraph) -> None:
        self._live, self._lock = live, Lock()
        self._index: Index | None = None
        self.watch_forks()

    def after_fork(self, in_child: bool) -> None:
        if in_child:
            self._lock = Lock()

    def current(self) -> Index:
        """It changes the index in place. No thread reads an outdated one, since an edit waits for all readers."""
        with self._lock:
            index, self._index = self._index, None  # so that an interruption leaves none half changed
            if index is not None and self._version != self._live.version:
                index = self._catch_up(index)
            self._index = index or self._build()
            self._version: int = self._live.version
            return self._index

    def _build(self) -> Index:
        live, base, changes, index = self._live, self._live.base, self._live.history.changes, None
        timed = base.times is not None or (_of_follows(changes)["time"] != NO_TIME).any()
        self._clock = Clock.of(fold(base, live.history)[0] if timed and live.version else base)
        self._eligibility = Eligibility(live)
        spare = live.users - base.users + live.users // 8 + SPARE_ACCOUNTS
        while index is None:
            self._users, self._drift = base.users, 0
            self._least = np.inf  # the appeal of the last popular account; not known yet
            self.order = np.arange(1, base.users + spare + 1, dtype=np.int64) * 2**32 - 1
            index = self._replay(index_with_room(base, self._eligibility, self._clock, spare), changes)
            spare *= 4
        self._drift = 0
        return index

    def _catch_up(self, index: Index) -> Index | None:
        """None if it has to be built again."""
        news = self._live.history.changes[self._seen :]
        if not self._clock and (_of_follows(news)["time"] != NO_TIME).any():
            return None
        replayed = self._replay(index, news)
        return None if self._clock and self._drift > MOST_DRIFT * len(self._live.follows) else replayed

    def _replay(self, index: Index, news: NDArray[np.void]) -> Index | None:
        """Applies the changes that it has not seen. None if there is no room for them."""
        live, follows, flagged = (
            self._live,
            _of_follows(news),
            news["source"][news["kind"] >= KIND_CODES["hidden"]],
        )
        if live.users >= len(self.order):
            return None
        if len(flagged) or live.users > self._users:
            self._eligibility.catch_up()
        if live.users > self._users:
            by_rank, places, _ = live.ids.order()
            self.order[live.ids.first + by_rank] = places.astype(np.int64) << 32 | np.arange(len(places))
        self._seen, self._users = len(live.history.changes), live.users
        freshness = (
            self._clock.freshness(follows["time"]) if self._clock else np.zeros(len(follows), np.float32)
        )
        links = [follows["source"].copy(), follows["target"].copy(), freshness, follows["added"].copy()]
        if len(flagged):
            links = list(map(np.concatenate, zip(self._misplaced(index, flagged), links, strict=True)))
        self._drift += len(links[0])
        touched = np.fromiter({*links[0].tolist(), *links[1].tolist()}, np.int32)
        if not _edit(index, self.order, touched, is_public(self._eligibility, *links[:2]), *links):
            return None
        return self._with_popular(index, np.concatenate((index.popular, touched, flagged)))

    def _misplaced(self, index: Index, accounts: Accounts) -> list[NDArray[Any]]:
        """These accounts' follows that have become public or secret, as links to add again."""
        found = []
        for lists, public in ((index.forward, True), (index.secret, False)):
            sources, targets, freshness = lists.rows(np.unique(accounts))
            wrong = is_public(self._eligibility, sources, targets) != public
            found.append((sources[wrong], targets[wrong], freshness[wrong], wrong[wrong]))
        if index.undirected:
            found += [(targets, sources, *rest) for sources, targets, *rest in found]
        return list(map(np.concatenate, zip(*found, strict=True)))

    def _with_popular(self, old: Index, contenders: Accounts) -> Index:
        """Any other account is behind the one that was last, so it matters only if the list now ends lower."""
        index, least = with_popular(old, self._eligibility, contenders, self.order)
        if least < self._least or (
            least == self._least > 0 and self.order[index.popular[-1]] > self.order[old.popular[-1]]
        ):
            everyone = np.arange(self._users, dtype=np.int32)
            index, least = with_popular(old, self._eligibility, everyone, self.order)
        self._least = least
        return index


def _of_follows(changes: NDArray[np.void]) -> NDArray[np.void]:
    return np.asarray(changes[changes["kind"] == KIND_CODES["follow"]])


@same_types
@entry_point
def _edit(
    index: Index,
    order: Order,
    touched: Accounts,
    public: NDArray[np.bool_],
    sources: Accounts,
    targets: Accounts,
    freshness: Weights,
    added: NDArray[np.bool_],
) -> bool:
    count(index.totals, index.forward, index.backward, touched, np.int64(-1))
    for link in range(len(sources)):
        for side, lists in enumerate((index.secret, index.forward, index.backward)):
            one, other = (targets[link], sources[link]) if side == 2 else (sources[link], targets[link])
            present = added[link] and public[link] == (side > 0)
            if side < 3 - index.undirected and not set_link(
                lists, order, one, other, present, freshness[link]
            ):
                return False
    count(index.totals, index.forward, index.backward, touched, np.int64(1))
    return True
