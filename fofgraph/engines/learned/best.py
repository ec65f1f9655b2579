"""Puts shortlists in the order of their scores, and cuts them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fofgraph.base.compiling import at, entry_point, inlined, same_types
from fofgraph.engines.learned.adjacency import Accounts, Order
from fofgraph.engines.learned.features import MUTUAL_COUNT
from fofgraph.engines.learned.forest import Forest
from fofgraph.engines.learned.shortlists import SHORTLIST, Shortlists


class Rows(NamedTuple):
    candidates: Accounts
    scores: NDArray[np.float64]
    mutuals: NDArray[np.int32]


def shortlist_length(top: int | None, users: int) -> int:
    return max(1, min(users, max(SHORTLIST, 2 * (top or users))))


def best_rows(lists: Shortlists, forest: Forest, order: Order, top: int | None) -> Rows:
    """One viewer's after another's, best first. Each has `top`, or their whole shortlist if that is shorter."""
    viewers, width = lists.candidates.shape
    room = viewers * (top := min(top or width, width))
    rows = np.empty(room, np.int32), np.empty(room), np.empty(room, np.int32)
    size = _pick(
        *lists, forest.scores(lists.features, lists.sizes), order, int(top), np.empty(width, np.int32), *rows
    )
    return Rows(rows[0][:size], rows[1][:size], rows[2][:size])


@inlined
def _ahead(ranked: Any, one: int, other: int) -> Any:
    scores, candidates, order = ranked
    if scores[at(one)] == scores[at(other)]:
        return order[candidates[one]] < order[candidates[other]]
    return scores[at(one)] > scores[at(other)]


@inlined
def _sink(ranked: Any, heap: Accounts, size: int, parent: int) -> None:
    row = heap[at(parent)]
    while 2 * parent + 1 < size:
        left, right = 2 * parent + 1, min(2 * parent + 2, size - 1)
        child = right if _ahead(ranked, heap[at(right)], heap[at(left)]) else left
        if _ahead(ranked, row, heap[at(child)]):
            break
        heap[at(parent)], parent = heap[at(child)], child
    heap[at(parent)] = row


@same_types
@entry_point
def _pick(
    sizes: NDArray[np.int64],
    listed: Accounts,
    features: NDArray[np.float32],
    scored: NDArray[np.float64],
    order: Order,
    top: int,
    heap: Accounts,
    candidates: Accounts,
    scores: NDArray[np.float64],
    mutuals: NDArray[np.int32],
) -> int:
    kept = 0
    for viewer, size in enumerate(sizes):
        ranked = scored[viewer], listed[viewer], order
        for row in range(size - 1, -1, -1):
            heap[row] = row
            _sink(ranked, heap, size, row)
        for left in range(size - 1, max(size - top, 0) - 1, -1):
            row, heap[0] = heap[0], heap[left]
            _sink(ranked, heap, left, 0)
            candidates[kept], scores[kept] = listed[viewer, row], scored[viewer, row]
            mutuals[kept], kept = features[viewer, MUTUAL_COUNT, row], kept + 1
    return kept
