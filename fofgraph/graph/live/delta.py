"""What some events changed, in the numbers of one live graph. It is what the log holds."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from fofgraph.graph.graph import KINDS, Kind
from fofgraph.graph.links import pack, run_starts
from fofgraph.graph.values import Value, plain, profile_value

# Each row adds what was absent or removes what was present. A row of the kind `user` is an erasure.
# A kind is its place in KINDS, and a kind without a target has its source there too.
CHANGE = np.dtype([("kind", "u1"), ("added", "?"), ("source", "<i4"), ("target", "<i4"), ("time", "<i8")])
KIND_CODES = frozendict({kind: code for code, kind in enumerate(KINDS)})


def sync_mark(kind: Kind, source: str, target: str | None) -> int:
    """Stands for an exclusion whatever the users' numbers are. It fits a signed 64-bit integer."""
    return xxh3_64_intdigest(f"{kind} {len(source)} {source}{target or ''}".encode()) >> 1


class Net(NamedTuple):
    """Packed pairs, ascending. A follow that only got another time is both removed and added."""

    removed: NDArray[np.int64]
    added: NDArray[np.int64]
    times: NDArray[np.int64]  # beside `added`


@dataclass
class Delta:
    """Every list is in the order of the events."""

    changes: NDArray[np.void] = field(default_factory=lambda: np.empty(0, CHANGE))
    newcomers: list[tuple[str, int]] = field(default_factory=list)  # an id, and its place among the base's
    values: list[tuple[int, str, Value | None]] = field(default_factory=list)  # user, column, value
    avoids: list[tuple[int, str, bool]] = field(default_factory=list)  # user, group, added
    erased: list[tuple[str, bool]] = field(default_factory=list)  # erasure, added
    synced: list[tuple[int, bool]] = field(default_factory=list)  # sync mark, added

    def size(self) -> tuple[int, ...]:
        return tuple(map(len, vars(self).values()))

    def __len__(self) -> int:
        return sum(self.size())

    def since(self, size: tuple[int, ...]) -> Delta:
        """A copy of what has come since it had that `size`, which may be NOTHING."""
        return Delta(*(part[start:] for part, start in zip(vars(self).values(), size, strict=True)))

    def of(self, kind: Kind) -> NDArray[np.void]:
        return self.changes.compress(self.changes["kind"] == KIND_CODES[kind])

    def net(self, kind: Kind) -> Net:
        changes = self.of(kind)
        keys = pack(changes["source"], changes["target"])
        order = keys.argsort(kind="stable")
        keys, added = keys[order], changes["added"][order]
        first = run_starts(keys)
        last = np.roll(first, -1) & added
        return Net(keys[first & ~added], keys[last], changes["time"][order[last]])

    def encoded(self) -> tuple[bytes, str | None]:
        """The changes, and JSON for the rest, of which most deltas have none."""
        rest: dict[str, Any] = {name: part for name in _LISTS if (part := getattr(self, name))}
        if self.values:
            rest["values"] = [(user, column, plain(value)) for user, column, value in self.values]
        return self.changes.tobytes(), json.dumps(rest, ensure_ascii=False) if rest else None

    @classmethod
    def decoded(cls, changes: Iterable[bytes], rests: Iterable[str | None]) -> Delta:
        """Several encoded deltas as one."""
        delta = cls(np.frombuffer(b"".join(changes), CHANGE))
        for rest in json.loads(f"[{joined}]") if (joined := ",".join(filter(None, rests))) else ():
            for name, part in rest.items():
                getattr(delta, name).extend(map(tuple, part))
        delta.values = [(user, column, profile_value(column, value)) for user, column, value in delta.values]
        return delta


_LISTS = tuple(each.name for each in fields(Delta))[1:]
NOTHING = Delta().size()
