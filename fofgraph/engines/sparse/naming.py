"""Finds the mutuals to name in one user's suggestions, and spells out all of their ids at once.

Reading an id in Python costs as much as walking some hundreds of paths, and ten suggestions have forty.
"""

from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fofgraph.base.compiling import at, inlined
from fofgraph.engines.sparse.layout import COUNT, Rows, Scratch, Tables, follows_of
from fofgraph.graph.ids import END_OF_ID, split_ids
from fofgraph.graph.live.overlay import LiveIds
from fofgraph.graph.ranking import VIA_SHOWN, Suggestion

NAMES_PER_ROW = 1 + VIA_SHOWN
UNNAMED = -1

_END = ord(END_OF_ID)
_SEARCHED_FROM = 12  # a list with so many entries for each row is searched rather than walked


@inlined
def find_mutuals(tables: Tables, scratch: Scratch, rows: Rows, named: NDArray[np.int32]) -> None:
    """Walks the lists again, in id order, until each row of `named` has the candidate and its first mutuals.

    `rows` are one user's, just ranked in this `scratch`.
    """
    missing = _start_rows(scratch, rows, named)
    walked = 0
    while missing:
        mutual = scratch.counted[at(walked)]
        walked += 1
        followed, start, end = follows_of(tables, mutual)
        if end - start > _SEARCHED_FROM * rows.offsets[1]:
            for row in range(rows.offsets[1]):
                candidate = rows.candidates[row]
                if scratch.cells[at(candidate)] & COUNT and _holds(followed, start, end, candidate):
                    missing -= _name(scratch, rows, named, candidate, mutual)
        else:
            for i in range(start, end):
                if scratch.cells[followed[at(i)]] & COUNT:
                    missing -= _name(scratch, rows, named, followed[at(i)], mutual)


@inlined
def _holds(ascending: NDArray[np.uint32], start: int, end: int, wanted: Any) -> Any:
    size = end - start
    while size > 1:
        half = size >> 1
        start += half * (ascending[at(start + half)] <= wanted)
        size -= half
    return ascending[at(start)] == wanted


@inlined
def _name(scratch: Scratch, rows: Rows, named: NDArray[np.int32], candidate: Any, mutual: Any) -> int:
    row = at((scratch.cells[at(candidate)] & COUNT) - 1)
    scratch.keys[row] += 1
    named[row, at(scratch.keys[row])] = mutual
    if scratch.keys[row] == min(rows.mutuals[row], named.shape[1] - 1):
        scratch.cells[at(candidate)] &= ~COUNT
    return 1


@inlined
def _start_rows(scratch: Scratch, rows: Rows, named: NDArray[np.int32]) -> int:
    """Notes each candidate's rank in its cell; `keys` will count the mutuals found. Returns how many to find."""
    missing = 0
    for row in range(rows.offsets[1]):
        for column in range(named.shape[1]):
            named[row, column] = UNNAMED if column else rows.candidates[row]
        scratch.cells[rows.candidates[row]] += row + 1
        scratch.keys[row] = 0
        missing += min(rows.mutuals[row], named.shape[1] - 1)
    return missing


@inlined
def spell(
    named: NDArray[np.int32], size: int, letters: Any, offsets: Any, text: NDArray[np.uint8]
) -> tuple[int, bool]:
    """Writes the ids of the first `size` rows to `text`, as far as they fit.

    Returns the room that they need, and whether one is left empty: a newcomer's is not among `letters`.
    """
    length, has_newcomers, accounts = 0, False, len(offsets) - 1
    for row in range(size):
        for column in range(named.shape[1]):
            account = named[row, column]
            has_newcomers |= account >= accounts
            start, end = (offsets[account], offsets[account + 1]) if 0 <= account < accounts else (0, 0)
            if length + end - start < len(text):
                for i in range(end - start):
                    text[at(length + i)] = letters[at(start + i)]
                text[at(length + end - start)] = _END
            length += end - start + 1
    return length, has_newcomers


def suggestions(
    user: str | None,
    text: memoryview,
    ids: LiveIds,
    with_newcomers: NDArray[np.int32] | None,
    scores: list[Any],
    mutuals: list[int],
) -> list[Suggestion]:
    """Rows from what `spell` wrote. `with_newcomers` is what it was given, if it left an id empty."""
    names = split_ids(text)
    if with_newcomers is not None:
        named = with_newcomers.ravel()
        for place in (named >= ids.first).nonzero()[0].tolist():
            names[place] = ids[named.item(place)]
    make = tuple.__new__  # `Suggestion(...)` would take twice as long
    by_row = zip(*[iter(names)] * NAMES_PER_ROW, strict=False)
    return [
        make(Suggestion, (user, place, row[0], score, common, row[1 : 1 + common], False))
        for place, row, score, common in zip(count(1), by_row, scores, mutuals)
    ]
