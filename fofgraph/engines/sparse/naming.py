"""Finds the mutuals to name in one user's suggestions, and spells out all of their ids at once.

Reading an id in Python costs as much as walking some hundreds of paths, and ten suggestions have forty.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fofgraph.base.compiling import at, entry_point, frozen, inlined
from fofgraph.engines.sparse.layout import COUNT, Rows, Scratch, Tables
from fofgraph.graph.ids import Ids
from fofgraph.graph.ranking import VIA_SHOWN

NAMES_PER_ROW = 1 + VIA_SHOWN

_NOBODY = -1
_END = 0xFF  # follows each id, and is never part of UTF-8
_DECODED_END = bytes([_END]).decode(errors="surrogateescape")


class Namer:
    """For one thread at a time."""

    def __init__(self, ids: Ids) -> None:
        self._ids = frozen(ids.text, np.uint8), frozen(ids.offsets, np.int64)
        self._named = np.empty((len(ids), NAMES_PER_ROW), np.int32)
        self._text = np.empty(0, np.uint8)

    def names(self, tables: Tables, scratch: Scratch, rows: Rows) -> list[str]:
        """For each row, the candidate and its first mutuals, with "" for those it lacks.

        `rows` are one user's, just ranked in this `scratch` without hubs.
        """
        size = _find_mutuals(tables, scratch, rows, self._named)
        while (length := _spell(self._named, size, *self._ids, self._text)) > len(self._text):
            self._text = np.empty(2 * length, np.uint8)
        return str(self._text.data[:length], "utf-8", "surrogateescape").split(_DECODED_END)


@entry_point
def _find_mutuals(tables: Tables, scratch: Scratch, rows: Rows, named: NDArray[np.int32]) -> Any:
    """Walks the lists again, in id order, until every row has its names. Returns the number of rows."""
    missing = _start_rows(scratch, rows, named)
    walked = 0
    while missing:
        mutual = scratch.mutuals[at(walked)]
        walked += 1
        for i in range(tables.offsets[mutual], tables.offsets[at(mutual + 1)]):
            candidate = tables.followed[at(i)]
            if scratch.cells[candidate] & COUNT:
                row = at((scratch.cells[candidate] & COUNT) - 1)
                scratch.keys[row] += 1
                named[row, at(scratch.keys[row])] = mutual
                missing -= 1
                if scratch.keys[row] == min(rows.mutuals[row], named.shape[1] - 1):
                    scratch.cells[candidate] &= ~COUNT
    return rows.offsets[1]


@inlined
def _start_rows(scratch: Scratch, rows: Rows, named: NDArray[np.int32]) -> int:
    """Notes each candidate's rank in its cell; `keys` will count the mutuals found. Returns how many to find."""
    missing = 0
    for row in range(rows.offsets[1]):
        for column in range(named.shape[1]):
            named[row, column] = _NOBODY if column else rows.candidates[row]
        scratch.cells[rows.candidates[row]] += row + 1
        scratch.keys[row] = 0
        missing += min(rows.mutuals[row], named.shape[1] - 1)
    return missing


@entry_point
def _spell(named: NDArray[np.int32], size: int, letters: Any, offsets: Any, text: NDArray[np.uint8]) -> int:
    """Writes the ids of the first `size` rows to `text`, as far as they fit. Returns the room they need."""
    length = 0
    for row in range(size):
        for column in range(named.shape[1]):
            account = named[row, column]
            start, end = (0, 0) if account == _NOBODY else (offsets[account], offsets[account + 1])
            if length + end - start < len(text):
                for i in range(end - start):
                    text[at(length + i)] = letters[at(start + i)]
                text[at(length + end - start)] = _END
            length += end - start + 1
    return length
