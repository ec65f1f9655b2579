"""Who may be suggested to whom, and who counts as a mutual. Only Cypher and the reference restate it.

A new exclusion between users, or on one account, is one more row in a table below.
"""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fofgraph.graph.explanation import Verdict
from fofgraph.graph.graph import Graph, Network
from fofgraph.graph.links import Links, Numbers
from fofgraph.graph.live import LiveGraph
from fofgraph.graph.live.delta import KIND_CODES
from fofgraph.graph.live.links import NOBODY, with_room
from fofgraph.graph.ranking import NO_FILTERS, Filters
from fofgraph.graph.values import GROUP

NEWCOMER = -1  # the number of somebody who is not in the graph


class Exclusion(NamedTuple):
    attribute: str  # of the graph
    verdict: Verdict
    cause: str
    counts: bool = True  # whether such an account may still be a mutual
    only_friendships: bool = False  # where alone such an account is not suggested


# Whom a user links to in one of these ways is not suggested to them.
BETWEEN_USERS = (
    Exclusion("blocks", "blocked", "one has blocked the other", counts=False),
    Exclusion("blockers", "blocked", "one has blocked the other", counts=False),
    Exclusion("dismissals", "dismissed", "{user} has dismissed them"),
)
# An account with one of these flags is suggested to nobody.
ON_ACCOUNTS = (
    Exclusion("hidden", "hidden", "the account is hidden"),
    # Suggesting a private account on friendships would show who its friends are.
    Exclusion("private", "hidden", "the account is private", counts=False, only_friendships=True),
)


class Viewer(NamedTuple):
    """The person who is to get suggestions. Neither they nor `followed` nor `barred` are candidates.

    The kernel reads its arrays as they are, so they have to be contiguous and of 32 bits.
    """

    number: int
    followed: NDArray[np.int32]  # in id order
    uncounted: NDArray[np.int32]  # no mutuals of theirs, and no candidates either
    barred: NDArray[np.int32]  # further accounts that are no candidates
    avoided: NDArray[np.int32]  # groups, as the ascending numbers of their texts


class Lists(NamedTuple):
    """The last three fields of `Viewer`, for every user."""

    uncounted: Links
    barred: Links
    avoided: Links


class Eligibility:
    """The rules, for one graph and one set of filters. After edits to a live graph, call `catch_up`."""

    def __init__(self, graph: Network | LiveGraph, filters: Filters = NO_FILTERS) -> None:
        self.graph, self.filters = graph, filters
        self._flags = [each for each in ON_ACCOUNTS if graph.undirected or not each.only_friendships]
        self._users = graph.users
        self.unsuggestable = self._unsuggestable(slice(graph.users))  # who is suggested to nobody
        self.silent = self._silent(slice(graph.users))  # who is nobody's mutual
        if isinstance(graph, LiveGraph):
            self.unsuggestable[list(graph.ids.gone)] = True
            self._seen = graph.history.size()
        if isinstance(graph, Graph | LiveGraph):
            self.unsuggestable[[n for n in map(graph.ids.find, filters.exclude) if n is not None]] = True
        self.any_unsuggestable = bool(self.unsuggestable.any())

    def _unsuggestable(self, users: Numbers | slice) -> NDArray[np.bool_]:
        failing = [~self.graph.profiles.satisfying(rule, users) for rule in self.filters.where]
        flagged = [getattr(self.graph, each.attribute)[users] for each in self._flags]
        return np.asarray(np.logical_or.reduce(flagged + failing))

    def _silent(self, users: Numbers | slice) -> NDArray[np.bool_]:
        flagged = [getattr(self.graph, each.attribute)[users] for each in ON_ACCOUNTS if not each.counts]
        return np.asarray(np.logical_or.reduce(flagged))

    def catch_up(self) -> None:
        graph = self.graph
        assert isinstance(graph, LiveGraph)
        news, self._seen = graph.history.since(self._seen), graph.history.size()
        changed = news.changes["source"][news.changes["kind"] >= KIND_CODES["hidden"]].tolist()
        changed += range(self._users, graph.users)
        changed += [user for user, _, _ in news.values] if self.filters.where else []
        if not changed:
            return
        users, self._users = np.array(changed), graph.users
        self.unsuggestable, self.silent = (
            with_room(each, graph.users) for each in (self.unsuggestable, self.silent)
        )
        ruled_out = [user in graph.ids.gone or graph.ids[user] in self.filters.exclude for user in changed]
        self.unsuggestable[users], self.silent[users] = (
            self._unsuggestable(users) | ruled_out,
            self._silent(users),
        )
        self.any_unsuggestable |= bool(self.unsuggestable[users].any())

    def viewer(self, user: int, excluded: Sequence[int] = ()) -> Viewer:
        graph, uncounted, barred = self.graph, NOBODY, np.array(excluded, np.int32) if excluded else NOBODY
        for exclusion in BETWEEN_USERS:
            if len(linked := getattr(graph, exclusion.attribute).of(user)):
                if exclusion.counts:
                    barred = np.concatenate((barred, linked)) if len(barred) else linked
                else:
                    uncounted = np.concatenate((uncounted, linked)) if len(uncounted) else linked
        followed = self._in_order(graph.follows.of(user))
        return Viewer(user, followed, uncounted, barred, graph.profiles.avoids.of(user))

    def newcomer(self, followed: Iterable[int], excluded: Sequence[int] = ()) -> Viewer:
        """Somebody who is not in the graph, as if they followed these accounts."""
        accounts = self._in_order(np.array(sorted(set(followed)), np.int32))
        return Viewer(NEWCOMER, accounts, NOBODY, np.array(excluded, np.int32), NOBODY)

    def _in_order(self, accounts: NDArray[np.int32]) -> NDArray[np.int32]:
        return self.graph.ids.in_order(accounts) if isinstance(self.graph, LiveGraph) else accounts

    def lists(self) -> Lists:
        graph = self.graph
        assert isinstance(graph, Network)

        def joined(counts: bool) -> Links:
            links: list[Links] = [getattr(graph, e.attribute) for e in BETWEEN_USERS if e.counts == counts]
            return reduce(Links.union, links)

        return Lists(joined(False), joined(True), graph.profiles.avoids)

    def counted(self, viewer: Viewer) -> NDArray[np.int32]:
        """The accounts that can be the viewer's mutuals, in id order."""
        followed = viewer.followed[~self.silent[viewer.followed]]
        return followed[~np.isin(followed, viewer.uncounted)] if len(viewer.uncounted) else followed

    def mutuals_of(self, viewer: Viewer, candidates: list[int]) -> list[list[int]]:
        """Each candidate's mutuals, in id order."""
        found: dict[int, list[int]] = {candidate: [] for candidate in candidates}
        if len(counted := self.counted(viewer)) and candidates:
            (lengths, targets), wanted = (
                self.graph.follows.rows(counted),
                np.zeros(self.graph.users, np.bool_),
            )
            wanted[candidates] = True
            places = np.flatnonzero(wanted.take(targets))
            mutuals = counted[lengths.cumsum().searchsorted(places, "right")]
            for candidate, mutual in zip(targets[places].tolist(), mutuals.tolist(), strict=True):
                found[candidate].append(mutual)
        return [found[candidate] for candidate in candidates]

    def degrees(self, viewer: Viewer, followed: Numbers) -> tuple[Numbers, Numbers]:
        """The following and followers of accounts that the viewer follows, with a newcomer's follow counted."""
        following, followers = self.graph.following[followed], self.graph.followers[followed]
        return (
            (following + self.graph.undirected, followers + 1)
            if viewer.number == NEWCOMER
            else (following, followers)
        )

    def allows(self, viewer: Viewer, accounts: Numbers) -> NDArray[np.bool_]:
        """Which of these accounts may be suggested to the viewer."""
        barred = np.sort(np.concatenate((viewer.followed, viewer.uncounted, viewer.barred, (viewer.number,))))
        allowed: Any = barred.take(barred.searchsorted(accounts), mode="clip") != accounts
        allowed &= ~self.unsuggestable[accounts]
        if len(viewer.avoided):
            allowed &= ~self._avoids(viewer, accounts)
        for column in self.filters.same:
            allowed &= self._shares(viewer, accounts, column)
        return np.asarray(allowed)

    def _avoids(self, viewer: Viewer, accounts: Numbers) -> NDArray[np.bool_]:
        return np.isin(self.graph.profiles.column(GROUP, accounts)[1], viewer.avoided)

    def _shares(self, viewer: Viewer, accounts: Numbers, column: str) -> Any:
        (types, cells), own = self.graph.profiles.column(column, np.r_[accounts, viewer.number]), -1
        return ((types == types[own]) & (cells == cells[own]) & (types != 0) & (viewer.number != NEWCOMER))[
            :own
        ]

    def objection(self, viewer: Viewer, account: int, user: str) -> tuple[Verdict, str] | None:
        """Why `allows` says no, or None. `user` is what to call the viewer."""
        graph, one, known = self.graph, np.array([account]), viewer.number != NEWCOMER
        checks: list[tuple[Any, Verdict, str]] = [
            (account == viewer.number, "self", "they are the same account"),
            (account in viewer.followed, "followed", f"{user} already follows them"),
            *(
                (
                    known and account in getattr(graph, e.attribute).of(viewer.number),
                    e.verdict,
                    e.cause.format(user=user),
                )
                for e in BETWEEN_USERS
            ),
            (self._avoids(viewer, one)[0], "avoided", f"{user} avoids their group"),
            *((getattr(graph, each.attribute)[account], each.verdict, each.cause) for each in self._flags),
            *(
                (not graph.profiles.satisfying(rule, one)[0], "filtered", f"they fail the rule `{rule}`")
                for rule in self.filters.where
            ),
            *(
                (not self._shares(viewer, one, column)[0], "filtered", f"they lack the same {column}")
                for column in self.filters.same
            ),
            (not self.allows(viewer, one)[0], "filtered", "they were excluded by their id"),
        ]
        return next(((verdict, cause) for holds, verdict, cause in checks if holds), None)
