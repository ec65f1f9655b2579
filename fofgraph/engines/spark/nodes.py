"""A slice's own numbers for the kernel: its candidates, then the mutuals who have a list in it, then users.

An account that is both a candidate and a mutual is two nodes, and a link to it leads to both.
"""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fofgraph.graph.links import Links, Numbers

type Pairs = tuple[NDArray[np.int32], NDArray[np.int32]]


def pairs_in(lists: pa.ChunkedArray) -> tuple[NDArray[np.int32], pa.ChunkedArray]:
    """The row of each entry, and the entries."""
    lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
    return np.arange(len(lists), dtype=np.int32).repeat(lengths), pc.list_flatten(lists)


class Nodes:
    """Finds the nodes of accounts by their numbers. An account outside the slice costs a bit and a half."""

    def __init__(self, users: int, span: range, candidates: Numbers) -> None:
        self._first, self._first_mutual = span.start, len(candidates)
        self._places = np.full(len(span), -1, np.int32)
        self._places[candidates - span.start] = np.arange(len(candidates))
        self._bits = np.zeros(users // 64 + 1, np.uint64)  # who has a list
        self._before: NDArray[np.int32] | None = None  # for each word, the node of its first mutual

    def add_mutuals(self, numbers: Numbers) -> None:
        """They have to come in ascending order."""
        np.bitwise_or.at(self._bits, numbers >> 6, np.uint64(1) << (numbers & 63).astype(np.uint64))

    def candidates(self, rows: NDArray[np.int32], numbers: NDArray[np.int32]) -> Pairs:
        """Those pairs whose account is a candidate here, with its node."""
        places = numbers - self._first
        inside = np.flatnonzero(places.view(np.uint32) < len(self._places))
        nodes = self._places[places[inside]]
        return rows[inside][nodes >= 0], nodes[nodes >= 0]

    def mutuals(self, rows: NDArray[np.int32], numbers: NDArray[np.int32]) -> Pairs:
        if self._before is None:
            counts = np.bitwise_count(self._bits)
            self._before = counts.cumsum(dtype=np.int32) - counts + self._first_mutual
        words = numbers >> 6
        up_to = self._bits.take(words) << (~numbers & 63).astype(np.uint64)  # the account's own bit is on top
        found = up_to.view(np.int64) < 0
        return rows[found], (self._before.take(words) + np.bitwise_count(up_to) - 1)[found]

    def links(self, lists: pa.ChunkedArray) -> Links:
        rows, entries = pairs_in(lists)
        numbers = entries.to_numpy()
        found = zip(self.candidates(rows, numbers), self.mutuals(rows, numbers), strict=True)
        sources, targets = map(np.concatenate, found)
        return Links.from_pairs(sources, targets, len(lists))


class Column:
    """An array that is filled a piece at a time. The system hands out only the pages that get used."""

    def __init__(self, room: int, dtype: Any, size: int = 0) -> None:
        self._values, self.size = np.zeros(room, dtype), size

    @property
    def values(self) -> NDArray[Any]:
        return self._values[: self.size]

    def append(self, values: NDArray[Any]) -> None:
        self._values[self.size : self.size + len(values)] = values
        self.size += len(values)


class GrowingLinks:
    """Links that are filled a piece at a time, and have none for the first `nodes`."""

    def __init__(self, nodes: int, most_nodes: int, most_links: int) -> None:
        self._offsets, self._targets = (
            Column(most_nodes + 1, np.int64, nodes + 1),
            Column(most_links, np.int32),
        )

    @property
    def links(self) -> Links:
        return Links(self._offsets.values, self._targets.values)

    def append(self, more: Links) -> None:
        self._offsets.append(more.offsets[1:] + self._targets.size)
        self._targets.append(more.targets)

    def truncate(self, nodes: int) -> None:
        self._offsets.size, self._targets.size = nodes + 1, int(self._offsets.values[nodes])
