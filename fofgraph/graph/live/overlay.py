"""Ids, links and profiles that take edits. Each reads its base in place, and holds only what changed."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fofgraph.graph.ids import Ids, caseless, id_order
from fofgraph.graph.links import Links, Numbers, pack, run_starts, runs
from fofgraph.graph.profiles import NO_CELL, TEXT, Profiles, ProfileTable, as_cell
from fofgraph.graph.values import Value

NOBODY = np.empty(0, np.int32)
NOBODY.flags.writeable = False


def with_room(values: NDArray[Any], size: int, fill: int = 0) -> NDArray[Any]:
    """The array if its last axis has that size, or else a copy that has it and some to spare."""
    if values.shape[-1] >= size:
        return values
    wider = np.full((*values.shape[:-1], size + size // 4 + 1024), fill, values.dtype)
    wider[..., : values.shape[-1]] = values
    return wider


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

    def find_known(self, users: Sequence[str]) -> dict[str, int]:
        """The numbers of those who are users."""
        found = dict(zip(users, self.base.find_all(Ids.as_given(users)).tolist(), strict=True))
        found.update((user, self._numbers[user]) for user in found.keys() & self._numbers.keys())
        return {user: number for user, number in found.items() if number >= 0 and number not in self.gone}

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


class LiveLinks:
    """User `u` has the places `bounds[u * stride]` to `bounds[u * stride + 1]`, in `targets` and then `moved`.

    A row that changes is written anew at the end of `moved`, so a row that somebody holds never changes.
    """

    def __init__(self, base: Links) -> None:
        self.base, self.users, self._size = base, base.users, len(base)
        self.targets = base.targets.view()
        self.targets.flags.writeable = False
        self.bounds, self.stride = base.offsets, 1
        self._use(np.empty(0, np.int32), 0)

    def _use(self, room: NDArray[np.int32], used: int) -> None:
        self._room, self._used, self.moved = room, used, room.view()
        self.moved.flags.writeable = False

    def __len__(self) -> int:
        return self._size

    def of(self, user: int) -> NDArray[np.int32]:
        if user >= self.users or not self._size:
            return NOBODY
        start, end = self.bounds.item(user * self.stride), self.bounds.item(user * self.stride + 1)
        fixed = len(self.targets)
        return self.targets[start:end] if start < fixed else self.moved[start - fixed : end - fixed]

    def has(self, source: int, target: int) -> bool:
        row = self.of(source).data
        place = bisect_left(row, target)
        return place < len(row) and row[place] == target

    def has_all(self, sources: Numbers, targets: Numbers) -> NDArray[np.bool_]:
        users = np.unique(sources)
        lengths, held = self.rows(users)
        keys, wanted = np.append(pack(users.repeat(lengths), held), -1), pack(sources, targets)
        return np.asarray(keys[keys[:-1].searchsorted(wanted)] == wanted)

    def rows(self, users: Numbers) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        """How many links each of these users has, and all their targets."""
        places = users.astype(np.int64) * self.stride
        starts = self.bounds[places]
        lengths = self.bounds[places + 1] - starts
        places = runs(starts, lengths)
        targets, moved = np.empty(len(places), np.int32), places >= len(self.targets)
        targets[moved] = self.moved[places[moved] - len(self.targets)]
        targets[~moved] = self.targets[places[~moved]]
        return lengths, targets

    def touching(self, marked: NDArray[np.bool_]) -> tuple[Numbers, Numbers]:
        """The sources and targets of the links from or to the marked users. It scans the base."""
        before = self.base.offsets.searchsorted(np.flatnonzero(marked[self.targets]), "right") - 1
        users = np.unique(np.r_[before, self._moved_rows(), np.flatnonzero(marked[: self.users])])
        lengths, targets = self.rows(users)
        sources = users.repeat(lengths)
        theirs = marked[sources] | marked[targets]
        return sources[theirs], targets[theirs]

    def _moved_rows(self) -> NDArray[np.int64]:
        return np.flatnonzero(self.bounds[1 :: self.stride] > len(self.targets))

    def widen(self, users: int) -> None:
        """Makes the bounds its own, with room for so many users."""
        if self.stride == 1:
            self.bounds, self.stride = self.bounds.repeat(2)[1:-1], 2
        self.bounds, self.users = with_room(self.bounds, 2 * users), users

    def toggle(self, sources: Numbers, targets: Numbers, users: int) -> None:
        """Adds each pair that is absent and removes each that is present, as often as it is given."""
        self.widen(users)
        changed = np.sort(sources)
        changed = changed[run_starts(changed)].astype(np.int64)
        lengths, old = self.rows(changed)
        keys = np.concatenate((pack(changed.repeat(lengths), old), pack(sources, targets)))
        keys.sort()
        if not (first := run_starts(keys)).all():
            starts = first.nonzero()[0]
            keys = keys[starts[np.diff(starts, append=len(keys)) % 2 == 1]]
        self._size += len(keys) - len(old)
        self._append(changed, keys.searchsorted(changed << 32), keys)

    def _append(self, users: NDArray[np.int64], starts: Numbers, targets: Numbers) -> None:
        if self._used + len(targets) > len(self._room):
            self._compact(len(targets))
        first = len(self.targets) + self._used
        self._room[self._used : self._used + len(targets)] = targets
        self._used += len(targets)
        edges = np.concatenate((starts, (len(targets),))) + first
        self.bounds[2 * users], self.bounds[2 * users + 1] = edges[:-1], edges[1:]

    def _compact(self, wanted: int) -> None:
        """Leaves the outdated rows behind. The spare room makes that rare enough to pay for the scan."""
        lengths, targets = self.rows(moved := self._moved_rows())
        self._use(np.empty(2 * (len(targets) + wanted) + self.users // 4 + 1024, np.int32), 0)
        self._append(moved, lengths.cumsum() - lengths, targets)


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
