"""Ids and profiles that take edits. Each reads its base in place, and holds only what changed."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fofgraph.graph.ids import Ids, caseless, id_order
from fofgraph.graph.links import Numbers
from fofgraph.graph.live.links import NOBODY, LiveLinks, with_room
from fofgraph.graph.profiles import NO_CELL, TEXT, Profiles, ProfileTable, as_cell
from fofgraph.graph.values import Value


class Order(NamedTuple):
    """Where the newcomers stand in id order."""

    by_rank: NDArray[np.int32]  # the newcomers, counted from 0, in id order
    places: NDArray[np.int32]  # beside `by_rank`: how many of the base's ids come before each
    ranks: NDArray[np.int32]  # of each newcomer among the newcomers


class LiveIds:
    """A newcomer gets the next number. The number of a user who has gone is not used again."""

    def __init__(self, base: Ids) -> None:
        self.base, self.first = base, len(base)  # `first` is the number of the first newcomer
        self.gone: set[int] = set()
        self._added: list[str] = []
        self._places: list[int] = []
        self._numbers: dict[str, int] = {}
        self._spellings: dict[str, list[int]] = defaultdict(list)
        self._order = Order(NOBODY, NOBODY, NOBODY)

    def __len__(self) -> int:
        return self.first + len(self._added)

    def __getitem__(self, number: int) -> str:
        return self.base[number] if number < self.first else self._added[number - self.first]

    def find(self, user: str) -> int | None:
        if (number := self._numbers.get(user)) is None:
            number = self.base.find(user)
        return None if number in self.gone else number

    def find_all(self, users: Sequence[str]) -> NDArray[np.int32]:
        """The number of each, or -1."""
        numbers = self.base.find_all(Ids.as_given(users))
        if self.gone:
            numbers[np.isin(numbers, list(self.gone))] = -1
        for place in np.flatnonzero(numbers < 0).tolist() if self._numbers else ():
            if (number := self._numbers.get(users[place], -1)) not in self.gone:
                numbers[place] = number
        return numbers

    def spellings(self, user: str) -> list[int]:
        numbers = self.base.spellings(user) + self._spellings.get(caseless(user), [])
        return [number for number in numbers if number not in self.gone]

    def add(self, user: str, place: int = 0) -> int:
        number = self._numbers[user] = len(self)
        self._spellings[caseless(user)].append(number)
        self._added.append(user)
        self._places.append(place)
        return number

    def order(self) -> Order:
        by_rank, places, ranks = order = self._order
        if len(ranks) == len(self._added):
            return order

        def key(newcomer: int) -> tuple[int, str]:
            return id_order(self._added[newcomer])

        new = sorted(range(len(ranks), len(self._added)), key=key)
        at = [bisect_left(by_rank.data, key(each), key=key) for each in new] if len(ranks) else [0] * len(new)
        by_rank, places = (
            np.insert(by_rank, at, new),
            np.insert(places, at, [self._places[each] for each in new]),
        )
        ranks = np.empty_like(by_rank)
        ranks[by_rank] = np.arange(len(ranks))
        for array in (order := Order(by_rank, places, ranks)):
            array.flags.writeable = False
        self._order = order
        return order

    def positions(self, numbers: Numbers) -> Numbers:
        """The place of each of these users in id order."""
        if not self._added:
            return numbers
        (_, places, ranks), new = self.order(), numbers >= self.first
        positions = numbers + places.searchsorted(numbers, "right")
        ranked = ranks[numbers[new] - self.first]
        positions[new] = places[ranked] + ranked
        return positions

    def in_order(self, ascending: NDArray[np.int32]) -> NDArray[np.int32]:
        if not self._added or not len(ascending) or ascending[-1] < self.first:
            return ascending
        return ascending[self.positions(ascending).argsort()]


class LiveProfiles(ProfileTable):
    def __init__(self, base: Profiles) -> None:
        self.columns: tuple[str, ...] = base.columns
        self.types, self.cells, self._shared = base.types, base.cells, True
        self.texts: LiveIds = LiveIds(base.texts)
        self.avoids = LiveLinks(base.avoids)

    def widen(self, users: int) -> None:
        self.types, self.cells = with_room(self.types, users), with_room(self.cells, users, NO_CELL)

    def _number(self, text: str) -> int:
        return self.texts.add(text) if (number := self.texts.find(text)) is None else number

    def set(self, values: Iterable[tuple[int, str, Value | None]]) -> None:
        if self._shared:
            self.types, self.cells, self._shared = self.types.copy(), self.cells.copy(), False
        for user, column, value in values:
            if column not in self.columns:
                self.columns = (*self.columns, column)
                self.types = np.pad(self.types, ((0, 1), (0, 0)))
                self.cells = np.pad(self.cells, ((0, 1), (0, 0)), constant_values=NO_CELL)
            at = self.columns.index(column), user
            self.types[at], self.cells[at] = (
                (TEXT, self._number(value)) if isinstance(value, str) else as_cell(value)
            )

    def toggle_avoids(self, avoids: Iterable[tuple[int, str, bool]], users: int) -> None:
        pairs = np.array([(user, self._number(group)) for user, group, _ in avoids], np.int32)
        self.avoids.toggle(pairs[:, 0], pairs[:, 1], users)
