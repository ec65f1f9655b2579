"""Works out what batches of events would change in a live graph."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fofgraph.graph.erasure import erasure_of, erasures_naming
from fofgraph.graph.events import Event
from fofgraph.graph.graph import PAIR_KINDS, Kind
from fofgraph.graph.ids import normal_id
from fofgraph.graph.live import LiveGraph
from fofgraph.graph.live.delta import CHANGE, KIND_CODES, Delta, sync_mark
from fofgraph.graph.live.erasing import Key, remove_users
from fofgraph.graph.live.lone import lone_links
from fofgraph.graph.pairs import Pairs
from fofgraph.graph.profiles import check_width
from fofgraph.graph.values import Value

type _Row = tuple[int, bool, int, Any, int]  # as in CHANGE

_PLANNED_TOGETHER = 64  # events; fewer are quicker one by one than in arrays


class Outcome(NamedTuple):
    """What one batch did. A friendship counts once, and what the batch itself undid not at all."""

    changed: int
    unknown: tuple[str, ...] = ()  # ids that the graph lacked; an `add` has made them users
    dropped: int = 0  # events that named an erased user


def plan(
    live: LiveGraph, batches: Iterable[Sequence[Event]], *, by_sync: bool = False, now: int | None = None
) -> tuple[Delta, list[Outcome]]:
    """Changes nothing. Nothing else may be applied to `live` before the delta is.

    A sync marks the exclusions that it brings, and lifts only those. Any other `add` takes the mark away.
    """
    now, batches = live.now() if now is None else now, list(batches)
    planner = _Planner(live, by_sync, now)
    if sum(map(len, batches)) < _PLANNED_TOGETHER:
        outcomes = [planner.run(batch) for batch in batches]
        return planner.finish(), outcomes
    # The planner keeps the sync marks, which follows do not have.
    kinds = PAIR_KINDS[:1] if by_sync or live.any_synced else PAIR_KINDS
    number: Callable[[str], int | None]
    match batches:
        case [Pairs(action="add")] if not live.erased:  # no event is dropped, so each id becomes a user
            number = planner.admitted
        case _:
            number = partial(stored_number, live)
    lone = lone_links(live, batches, kinds, now, number)
    planner.numbers |= lone.numbers
    outcomes = [planner.run(*each) for each in zip(lone.others, lone.changed, strict=True)]
    return planner.finish(lone.changes), outcomes


def stored_number(live: LiveGraph, user: str) -> int | None:
    """The number of the user whom this id means."""
    if (number := live.ids.find(user)) is not None:
        return number
    meant = as_stored(user, live.fold_case)
    # Release 0.1.1 and edits by hand in Neo4j have stored ids that are not in their normal form.
    fitting = [n for n in live.ids.spellings(meant) if as_stored(live.ids[n], live.fold_case) == meant]
    return min(fitting, key=lambda n: live.ids[n] != meant, default=None)


def as_stored(user: str, fold_case: bool) -> str:
    return normal_id(user).lower() if fold_case else normal_id(user)


class _Planner:
    def __init__(self, live: LiveGraph, by_sync: bool, now: int) -> None:
        self.live, self.by_sync, self.now, self.delta = live, by_sync, now, Delta()
        # The state after the events so far, wherever it may differ from the graph's.
        self.present: dict[Key, bool] = {}
        self.numbers: dict[str, int] = {}  # of newcomers, and of users who were looked up
        self.profiles: dict[int, dict[str, Value | None]] = {}
        self.erased: dict[str, bool] = {}
        self.synced: dict[int, bool] = {}
        self.gone: set[int] = set()
        self.rows: list[_Row] = []
        self.unknown: dict[str, None] = {}  # of the batch at hand

    def run(self, batch: Sequence[Event], changed_besides: int = 0) -> Outcome:
        self.flips: dict[Key, list[_Row]] = {}
        self.earlier_profiles: dict[int, dict[str, Value | None]] = {}
        self.changed, self.dropped = changed_besides, 0
        for event in batch:
            self._event(event)
        self.rows += chain.from_iterable(self.flips.values())
        changed: Collection[Any] = [key for key, flips in self.flips.items() if len(flips) % 2]
        if self.live.undirected:
            changed = {(kind, *(sorted(ends) if kind == "follow" else ends)) for kind, *ends in changed}
        self.changed += len(changed)
        for user, earlier in self.earlier_profiles.items():
            values = [
                (user, name, v) for name, v in self.profiles[user].items() if _differ(v, earlier.get(name))
            ]
            self.delta.values += values
            self.changed += bool(values)
        unknown, self.unknown = tuple(self.unknown), {}
        return Outcome(self.changed, unknown, self.dropped)

    def admitted(self, user: str) -> int | None:
        """The number of the user, who is added if need be. None if they are erased."""
        numbers = self._users([user], adding=True)
        return numbers[0] if numbers else None

    def _event(self, event: Event) -> None:
        action, kind, source, target, time, profile = event
        adding, paired = action == "add", kind in PAIR_KINDS
        if kind == "user":
            self._admit(source, profile) if adding else self._erase(source)
            return
        one = self.numbers.get(source)
        other: Any = self.numbers.get(target or "") if paired else target or one
        if one is None or other is None or self.gone:
            if not (users := self._users([source, target] if paired and target else [source], adding)):
                return
            one, other = users[0], users[-1] if paired else target or users[0]
        if kind == "profile":
            self._describe(one, profile or {} if adding else dict.fromkeys(self._profile(one)))
        elif paired and one == other:
            return
        elif kind != "follow":
            self._exclude((kind, one, other), adding)
        else:
            self._set((kind, one, other), adding, time)
            if self.live.undirected:
                self._set((kind, other, one), adding, time)

    def _find(self, user: str) -> int | None:
        if (number := self.numbers.get(user)) is not None and number not in self.gone:
            return number
        number = stored_number(self.live, user)
        if number is None or number in self.gone:
            number = self.numbers.get(as_stored(user, self.live.fold_case))
        if number is None or number in self.gone:
            return None
        self.numbers[user] = number
        return number

    def _id(self, number: int) -> str:
        return (
            self.live.ids[number]
            if number < self.live.users
            else self.delta.newcomers[number - self.live.users][0]
        )

    def __contains__(self, erasure: object) -> bool:
        return self.erased.get(str(erasure), erasure in self.live.erased)

    def _users(self, names: list[str], adding: bool) -> list[int] | None:
        """Their numbers, or None if the event ends here. An `add` makes users of new ids, unless one is erased."""
        found: list[Any] = list(map(self._find, names))
        if None not in found:
            return found
        missing = {p: as_stored(names[p], self.live.fold_case) for p, n in enumerate(found) if n is None}
        if (self.erased or self.live.erased) and any(
            erasures_naming(each, self) for each in missing.values()
        ):
            self.dropped += 1
            return None
        for user in dict.fromkeys(missing.values()):
            self.unknown[user] = None
            if adding:
                self.numbers[user] = self.live.users + len(self.delta.newcomers)
                self.delta.newcomers.append((user, self.live.base.ids.place(user)))
        return (
            [self.numbers[missing[p]] if p in missing else n for p, n in enumerate(found)] if adding else None
        )

    def _admit(self, user: str, profile: Any) -> None:
        if not self.by_sync and (self.erased or self.live.erased):
            self.erased |= dict.fromkeys(erasures_naming(as_stored(user, self.live.fold_case), self), False)
        new = self._find(user) is None and bool(self._users([user], adding=True))
        if profile and (number := self._find(user)) is not None:
            self._describe(number, profile)
        self.changed += new and not any(value is not None for value in (profile or {}).values())

    def _erase(self, user: str) -> None:
        if (number := self._find(user)) is None:
            self.unknown[as_stored(user, self.live.fold_case)] = None
        else:
            self.gone.add(number)
            self.changed += 1
        self.erased[erasure_of(user, self.live.fold_case)] = True

    def _has(self, key: Key) -> bool:
        if (present := self.present.get(key)) is not None:
            return present
        (kind, source, target), live = key, self.live
        if source >= live.users:
            return False
        if kind in live.links:
            return live.links[kind].has(source, target)
        if kind == "avoid":
            return (text := live.profiles.texts.find(target)) is not None and live.profiles.avoids.has(
                source, text
            )
        return bool(live.flags[kind][source])

    def _set(self, key: Key, present: bool, time: int | None = None) -> None:
        if self._has(key) == present:
            return
        self.present[key], (kind, source, target) = present, key
        row = KIND_CODES[kind], present, source, target, self.now if time is None else time
        if not (flips := self.flips.get(key)):
            self.flips[key] = [row]
        elif time is None or not present:
            flips.pop()  # so that a follow which is removed and added again keeps its time
        else:
            flips.append(row)

    def _mark(self, kind: Kind, source: int, target: Any) -> int:
        other = self._id(target) if kind in PAIR_KINDS else target if kind == "avoid" else None
        return sync_mark(kind, self._id(source), other)

    def _exclude(self, key: Key, present: bool) -> None:
        mark = self._mark(*key)
        marked = self.synced[mark] if mark in self.synced else self.live.is_synced(mark)
        if self.by_sync and self._has(key) and (present or not marked):
            return
        if marked != (self.by_sync and present):
            self.synced[mark] = not marked
        self._set(key, present)

    def _profile(self, user: int) -> dict[str, Value | None]:
        if user not in self.profiles:
            self.profiles[user] = dict(self.live.profiles.of(user)) if user < self.live.users else {}
        return self.profiles[user]

    def _describe(self, user: int, values: Any) -> None:
        self.earlier_profiles.setdefault(user, dict(self._profile(user)))
        self.profiles[user] |= values

    def finish(self, besides: NDArray[np.void] | None = None) -> Delta:
        delta, avoid = self.delta, KIND_CODES["avoid"]
        delta.avoids = [
            (source, group, added) for kind, added, source, group, _ in self.rows if kind == avoid
        ]
        delta.changes = np.array([row for row in self.rows if row[0] != avoid], CHANGE)
        if besides is not None:
            delta.changes = np.concatenate((besides, delta.changes))
        if delta.values:
            check_width(len({*self.live.profiles.columns, *(column for _, column, _ in delta.values)}))
        delta.erased = [
            (each, added) for each, added in self.erased.items() if added != (each in self.live.erased)
        ]
        if self.gone:
            planned = [key for key in self.present if key[0] != "follow"]
            for mark in (self._mark(*key) for key in remove_users(self.live, delta, self.gone, planned)):
                self.synced[mark] = False
        delta.synced = [
            (mark, added) for mark, added in self.synced.items() if added != self.live.is_synced(mark)
        ]
        return delta


def _differ(one: Value | None, other: Value | None) -> bool:
    return type(one) is not type(other) or one != other  # True is not 1
