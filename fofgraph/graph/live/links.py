"""Links that take edits. They read their base in place, and hold only the rows that changed."""

from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from fofgraph.graph.links import Links, Numbers, pack, run_starts, runs

_ONE_BY_ONE = 16  # so few pairs take less time than setting up the arrays for them
_LOOKS_WHILE_PENDING = 1000  # a command that asks once reads a few rows, and should not rewrite them all

NOBODY = np.empty(0, np.int32)
NOBODY.flags.writeable = False


def with_room(values: NDArray[Any], size: int, fill: int = 0) -> NDArray[Any]:
    """The array if its last axis has that size, or else a copy that has it and some to spare."""
    if values.shape[-1] >= size:
        return values
    wider = np.zeros((*values.shape[:-1], size + size // 4 + 1024), values.dtype)
    if fill:
        wider[..., values.shape[-1] :] = fill
    wider[..., : values.shape[-1]] = values
    return wider


def _odd_ones(values: NDArray[Any]) -> NDArray[Any]:
    """Those that occur an odd number of times, ascending. It sorts `values`."""
    values.sort()
    if (first := run_starts(values)).all():
        return values
    starts = first.nonzero()[0]
    return np.asarray(values[starts[np.diff(starts, append=len(values)) % 2 == 1]])


class Layout(NamedTuple):
    """User `u` has the places `bounds[u * stride]` to `bounds[u * stride + 1]`, in `targets` and then `moved`."""

    bounds: NDArray[np.int64]
    stride: int
    targets: NDArray[np.int32]
    moved: NDArray[np.int32]


class LiveLinks:
    """A row that changes is written anew at the end of `moved`, so a row that somebody holds never changes.

    Changes are pending until a reader needs them in place. Threads may read at once, but not during `toggle`.
    """

    def __init__(self, base: Links) -> None:
        self.base, self.users, self._size = base, base.users, len(base)
        self._targets, self._fixed = base.targets.view(), len(base)
        self._targets.flags.writeable = False
        self._bounds, self._stride, self._width = base.offsets, 1, base.users
        self._bounds_view = self._bounds.data  # indexing a memoryview is several times quicker
        self._use(np.empty(0, np.int32))
        self._pending: list[NDArray[np.int64]] = []
        self._flipped, self._noted = set[int](), 0  # the pairs that the first so many of those change
        self._settled, self._settling, self._looks = True, Lock(), 0
        self.interrupted = False  # as by Ctrl-C, which may have left some pairs toggled twice

    def _use(self, room: NDArray[np.int32]) -> None:
        self._room, self._used, self._moved = room, 0, room.view()
        self._moved.flags.writeable = False
        self._views = self._targets.data, self._moved.data

    def __len__(self) -> int:
        self._settle()
        return self._size

    def widen(self, users: int) -> None:
        self.users, self._settled = users, False

    def toggle(self, sources: Numbers, targets: Numbers, users: int) -> None:
        """Adds each pair that is absent and removes each that is present, as often as it is given."""
        self._pending.append(np.sort(pack(sources, targets)))
        self.widen(users)

    def of(self, user: int) -> NDArray[np.int32]:
        if not self._settled:
            with self._settling:
                self._looks += 1
                if len(self._pending) == 1 and self._looks < min(
                    _LOOKS_WHILE_PENDING, len(self._pending[0]) // 64
                ):
                    start, end = self._pending[0].searchsorted((user << 32, user + 1 << 32))
                    return _odd_ones(
                        np.concatenate((self._row(user), self._pending[0][start:end].astype(np.int32)))
                    )
            self._settle()
        return self._row(user)

    def _span(self, user: int) -> tuple[memoryview, int, int]:
        if user >= self._width:
            return self._views[0], 0, 0
        place, fixed, bounds = user * self._stride, self._fixed, self._bounds_view
        start, end = bounds[place], bounds[place + 1]
        return (self._views[0], start, end) if start < fixed else (self._views[1], start - fixed, end - fixed)

    def _row(self, user: int) -> NDArray[np.int32]:
        view, start, end = self._span(user)
        return NOBODY if start == end else cast("NDArray[np.int32]", view.obj)[start:end]

    def has(self, source: int, target: int) -> bool:
        """It rewrites no row, so a process that only edits never pays for that."""
        with self._settling:
            return self._in_row(source, target) != (source << 32 | target in self._pending_flips())

    def has_all(self, sources: Numbers, targets: Numbers) -> NDArray[np.bool_]:
        with self._settling:
            in_base, held = sources < self.base.users, np.zeros(len(sources), np.bool_)
            if self._stride > 1:
                in_base[in_base] = self._bounds[2 * sources[in_base].astype(np.int64)] < self._fixed
            held[in_base] = self.base.has(sources[in_base], targets[in_base])
            held[~in_base] = list(
                map(self._in_row, sources[~in_base].tolist(), targets[~in_base].tolist(), strict=True)
            )
            if not self._pending:
                return held
            flipped = map(self._pending_flips().__contains__, pack(sources, targets).tolist())
            return np.asarray(held != np.fromiter(flipped, np.bool_, len(held)))

    def _in_row(self, source: int, target: int) -> bool:
        targets, start, end = self._span(source)
        place = bisect_left(targets, target, start, end)
        return place < end and targets[place] == target

    def _pending_flips(self) -> set[int]:
        if self._noted < len(self._pending):
            with self._changing():
                news = _odd_ones(np.concatenate(self._pending[self._noted :]))
                self._flipped.symmetric_difference_update(news.tolist())
                self._noted = len(self._pending)
        return self._flipped

    @contextmanager
    def _changing(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.interrupted = True
            raise

    def rows(self, users: Numbers) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        """How many links each of these users has, and all their targets."""
        self._settle()
        return self._rows(users)

    def _rows(self, users: Numbers) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        places = users.astype(np.int64) * self._stride
        starts = self._bounds[places]
        lengths = self._bounds[places + 1] - starts
        moved = starts >= self._fixed
        if not moved.any():
            return lengths, self._targets[runs(starts, lengths)]
        targets, by_link = np.empty(lengths.sum(), np.int32), moved.repeat(lengths)
        targets[by_link] = self._moved[runs(starts[moved] - self._fixed, lengths[moved])]
        targets[~by_link] = self._targets[runs(starts[~moved], lengths[~moved])]
        return lengths, targets

    def layout(self) -> Layout:
        self._settle()
        return Layout(self._bounds, self._stride, self._targets, self._moved)

    def touching(self, marked: NDArray[np.bool_]) -> tuple[Numbers, Numbers]:
        """The sources and targets of the links from or to the marked users. It scans the base."""
        self._settle()
        before = self.base.offsets.searchsorted(np.flatnonzero(marked[self._targets]), "right") - 1
        users = np.unique(np.r_[before, self._moved_rows(), np.flatnonzero(marked[: self.users])])
        lengths, targets = self._rows(users)
        sources = users.repeat(lengths)
        theirs = marked[sources] | marked[targets]
        return sources[theirs], targets[theirs]

    def _moved_rows(self) -> NDArray[np.int64]:
        return np.flatnonzero(self._bounds[1 :: self._stride] > self._fixed)

    def _settle(self) -> None:
        if self._settled:
            return
        with self._settling, self._changing():
            if self._stride == 1:  # the base's offsets become a start and an end for each user
                self._bounds, self._stride = self._bounds.repeat(2)[1:-1], 2
            self._bounds, self._width = with_room(self._bounds, 2 * self.users), self.users
            self._bounds_view = self._bounds.data
            if self._pending:
                self._rewrite(np.concatenate(self._pending))
            self._pending, self._flipped, self._noted, self._settled = [], set(), 0, True

    def _rewrite(self, keys: NDArray[np.int64]) -> None:
        if len(keys) <= _ONE_BY_ONE:
            for key in keys.tolist():
                self._rewrite_one(key >> 32, key & 0xFFFFFFFF)
            return
        users = np.sort(keys >> 32)
        lengths, old = self._rows(users := users[run_starts(users)])
        keys = _odd_ones(np.concatenate((pack(users.repeat(lengths), old), keys)))
        self._size += len(keys) - len(old)
        self._place(users, keys.searchsorted(users << 32), keys)

    def _rewrite_one(self, user: int, target: int) -> None:
        row = self._row(user)
        place = bisect_left(row.data, target)
        present = place < len(row) and row.item(place) == target
        new = np.concatenate(
            (row[:place], row[place + 1 :]) if present else (row[:place], (target,), row[place:])
        )
        self._size += len(new) - len(row)
        self._bounds[2 * user] = start = self._append(new)
        self._bounds[2 * user + 1] = start + len(new)

    def _place(self, users: Numbers, starts: Numbers, targets: Numbers) -> None:
        edges = np.append(starts, len(targets)) + self._append(targets)
        self._bounds[2 * users], self._bounds[2 * users + 1] = edges[:-1], edges[1:]

    def _append(self, targets: Numbers) -> int:
        """Returns the place of the first."""
        if self._used + len(targets) > len(self._room):
            # The outdated rows are left behind. The spare room makes this rare enough to pay for the scan.
            lengths, kept = self._rows(users := self._moved_rows())
            self._use(np.empty(2 * (len(kept) + len(targets)) + self.users // 4 + 1024, np.int32))
            self._place(users, lengths.cumsum() - lengths, kept)
        self._room[self._used : self._used + len(targets)] = targets
        self._used += len(targets)
        return self._fixed + self._used - len(targets)
