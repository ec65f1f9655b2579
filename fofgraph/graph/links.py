"""One relation between numbered users, as CSR arrays."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.integer[Any]]


def pack(sources: Numbers, targets: Numbers) -> NDArray[np.int64]:
    """Each pair as one integer, which sorts by source and then target."""
    keys = sources.astype(np.int64)
    keys <<= 32
    keys |= targets
    return keys


def pack_unordered(sources: Numbers, targets: Numbers) -> NDArray[np.int64]:
    """Each pair as an integer that it shares with its reverse."""
    return pack(np.minimum(sources, targets), np.maximum(sources, targets))


def run_starts(ordered: NDArray[Any]) -> NDArray[np.bool_]:
    """True at the first of each run of equal values."""
    first = np.ones(len(ordered), np.bool_)
    np.not_equal(ordered[1:], ordered[:-1], out=first[1:])
    return first


def runs(starts: Numbers, lengths: Numbers) -> NDArray[np.int64]:
    """The places `start`, `start + 1` and so on of each run, one run after another."""
    ends = lengths.cumsum()
    places: NDArray[np.int64] = np.arange(ends[-1] if len(ends) else 0) + (starts - ends + lengths).repeat(
        lengths
    )
    return places


@dataclass(frozen=True, eq=False)
class Links:
    """User `u` links to `targets[offsets[u]:offsets[u + 1]]`, which ascend and never repeat."""

    offsets: NDArray[np.int64]
    targets: NDArray[np.int32]

    @classmethod
    def none(cls, users: int) -> Links:
        return cls(np.zeros(users + 1, np.int64), np.empty(0, np.int32))

    @classmethod
    def from_keys(cls, keys: NDArray[np.int64], users: int) -> Links:
        """From packed pairs that ascend and never repeat."""
        if not len(keys):
            return cls.none(users)
        offsets = np.searchsorted(keys, np.arange(users + 1, dtype=np.int64) << 32)
        return cls(offsets.astype(np.int64), keys.astype(np.int32))

    @classmethod
    def from_pairs(cls, sources: Numbers, targets: Numbers, users: int) -> Links:
        """From pairs in any order; repeats count once."""
        keys = pack(sources, targets)
        keys.sort()
        first = run_starts(keys)
        return cls.from_keys(keys if first.all() else keys[first], users)

    def __len__(self) -> int:
        return len(self.targets)

    @property
    def users(self) -> int:
        return len(self.offsets) - 1

    def of(self, user: int) -> NDArray[np.int32]:
        return self.targets[self.offsets[user] : self.offsets[user + 1]]

    def rows(self, users: Numbers) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        """How many links each of these users has, and all their targets."""
        lengths = self.offsets[users + 1] - self.offsets[users]
        return lengths, self.targets[runs(self.offsets[users], lengths)]

    def out_degrees(self) -> NDArray[np.int32]:
        return np.diff(self.offsets).astype(np.int32)

    def in_degrees(self) -> NDArray[np.int32]:
        degrees = np.zeros(self.users, np.int32)
        np.add.at(degrees, self.targets, np.int32(1))  # bincount would first copy the targets to 64 bits
        return degrees

    def sources(self) -> NDArray[np.int32]:
        return np.repeat(np.arange(self.users, dtype=np.int32), np.diff(self.offsets))

    def reversed(self) -> Links:
        return Links.from_pairs(self.targets, self.sources(), self.users)

    def both_ways(self) -> Links:
        sources = self.sources()
        return Links.from_pairs(np.r_[sources, self.targets], np.r_[self.targets, sources], self.users)

    def select(self, keep: NDArray[np.bool_]) -> Links:
        """Only the links whose place in `targets` is kept."""
        dropped_before = np.searchsorted(np.flatnonzero(~keep), self.offsets)
        return Links(self.offsets - dropped_before, self.targets[keep])

    def renumbered(self, number: Numbers, users: int, target_number: Numbers | None = None) -> Links:
        """With each user at its `number`, which keeps their order. Any user without one has no links."""
        degrees, linked = np.zeros(users + 1, np.int64), np.flatnonzero(np.diff(self.offsets))
        degrees[number[linked] + 1] = self.offsets[linked + 1] - self.offsets[linked]
        target_number = number if target_number is None else target_number
        if np.array_equal(target_number, np.arange(len(target_number))):  # as when ids rise with each sign-up
            return Links(degrees.cumsum(), self.targets)
        return Links(degrees.cumsum(), target_number.astype(np.int32, copy=False)[self.targets])

    def with_pairs(
        self, sources: Numbers, targets: Numbers
    ) -> tuple[Links, NDArray[np.int64], NDArray[np.bool_]]:
        """With these pairs, which ascend. Also gives the old places of those that were new, and which they are."""
        places, known = self.search(sources, targets)
        if known.all():
            return self, places[:0], ~known
        growth = np.bincount(sources[~known] + 1, minlength=self.users + 1).cumsum()
        joined = Links(self.offsets + growth, np.insert(self.targets, places[~known], targets[~known]))
        return joined, places[~known], ~known

    def union(self, other: Links) -> Links:
        return self.with_pairs(other.sources(), other.targets)[0] if len(self) else other

    def search(self, sources: Numbers, targets: Numbers) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
        """For each pair, its place in `targets` (or where it would go), and whether it is there."""
        low, end = self.offsets[sources], self.offsets[sources + 1]
        high = end.copy()
        while len(open_ := np.flatnonzero(low < high)):
            middle = (low[open_] + high[open_]) >> 1
            before = self.targets[middle] < targets[open_]
            low[open_[before]] = middle[before] + 1
            high[open_[~before]] = middle[~before]
        found = low < end
        found[found] = self.targets[low[found]] == targets[found]
        return low, found

    def has(self, sources: Numbers, targets: Numbers) -> NDArray[np.bool_]:
        return self.search(sources, targets)[1]

    def same_as(self, other: Links) -> bool:
        return np.array_equal(self.offsets, other.offsets) and np.array_equal(self.targets, other.targets)
