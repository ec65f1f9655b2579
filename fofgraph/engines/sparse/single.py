"""Suggestions for one user at a time from a live graph, with the mutuals to name."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from fofgraph.base.compiling import at, entry_point, frozen, inlined, machine_code
from fofgraph.engines.sparse.hubs import choose_hubs, note_hubs, search_hubs
from fofgraph.engines.sparse.kernel import clear, copy_out, limits, prefetch_list, score_candidates
from fofgraph.engines.sparse.layout import (
    COUNT,
    COUNT_BITS,
    Hubs,
    Rows,
    Scratch,
    Screen,
    Tables,
    count_up_to,
    is_common,
)
from fofgraph.engines.sparse.naming import NAMES_PER_ROW, find_mutuals, spell, suggestions
from fofgraph.engines.sparse.selecting import shortlist, sort_best
from fofgraph.graph.eligibility import Eligibility, Viewer
from fofgraph.graph.graph import Graph
from fofgraph.graph.live import LiveGraph
from fofgraph.graph.live.links import NOBODY
from fofgraph.graph.live.overlay import Order
from fofgraph.graph.ranking import Ranking, Suggestion
from fofgraph.graph.scores import WEIGHTED_SCORES, Score, mutual_weights


@dataclass
class _Buffers:
    """What one call needs to itself."""

    scratch: Scratch
    rows: Rows
    named: NDArray[np.int32]  # for each row, the candidate and its first mutuals
    text: NDArray[np.uint8]  # their ids
    weights: NDArray[np.int64]  # by account; set for those whom the user follows
    hubs: Hubs
    aside: NDArray[np.int64]  # the keys and tags of newcomers
    made_for: tuple[object, ...] = ()
    arrays: tuple[Any, ...] = ()  # all that the kernel takes, apart from the question

    @classmethod
    def room_for(cls, users: int, score: Score, base: Graph) -> _Buffers:
        named, weights = np.empty((users, NAMES_PER_ROW), np.int32), np.zeros(users, np.int64)
        scratch, rows = Scratch.room_for(users, score), Rows.room_for(1, users, score)
        note_hubs(base, hubs := Hubs.of(choose_hubs(base) if score == "common" else (), users), scratch)
        text, aside = np.empty(4096, np.uint8), np.empty((users, 2), np.int64)
        return cls(scratch, rows, named, text, weights[: len(scratch.sums)], hubs, aside)


class Suggester:
    """Any thread may call it while it holds the graph's lock."""

    _kernel: ClassVar[Any] = None

    def __init__(self, graph: LiveGraph) -> None:
        self._graph = graph
        self._ids = frozen(graph.base.ids.text, np.uint8), frozen(graph.base.ids.offsets, np.int64)
        self._idle: dict[Score, list[_Buffers]] = defaultdict(list)

    def suggest(
        self, viewer: Viewer, eligibility: Eligibility, ranking: Ranking, user: str | None
    ) -> list[Suggestion]:
        """`user` is what the rows call the viewer."""
        buffers = self._take(ranking.score, eligibility)
        size, length, has_newcomers = self._rank(buffers, viewer, eligibility, ranking, buffers.text)
        if length > len(buffers.text):
            buffers.text = np.empty(2 * length, np.uint8)
            self._rank(buffers, viewer, eligibility, ranking, buffers.text)
        mutuals = buffers.rows.mutuals.data[:size].tolist()
        scores = mutuals if ranking.score == "common" else buffers.rows.scores(size, ranking.score).tolist()
        named = buffers.named[:size] if has_newcomers else None
        rows = suggestions(user, buffers.text.data[:length], self._graph.ids, named, scores, mutuals)
        self._idle[ranking.score].append(buffers)  # not after an interruption, which may have left marks
        return rows

    def rank(
        self, viewer: Viewer, eligibility: Eligibility, ranking: Ranking
    ) -> tuple[NDArray[Any], NDArray[Any]]:
        """The candidates' numbers and scores, which spares spelling out a long list."""
        buffers = self._take(ranking.score, eligibility)
        size = self._rank(buffers, viewer, eligibility, ranking, buffers.text[:0])[0]
        ranked = buffers.rows.candidates[:size].copy(), buffers.rows.scores(size, ranking.score).copy()
        self._idle[ranking.score].append(buffers)
        return ranked

    def _rank(
        self,
        buffers: _Buffers,
        viewer: Viewer,
        eligibility: Eligibility,
        ranking: Ranking,
        text: NDArray[np.uint8],
    ) -> tuple[int, int, bool]:
        if ranking.score in WEIGHTED_SCORES:
            followed = viewer.followed
            buffers.weights[followed] = mutual_weights(ranking.score, *eligibility.degrees(viewer, followed))
        if Suggester._kernel is None:
            example = Viewer(0, NOBODY, NOBODY, NOBODY, NOBODY)
            Suggester._kernel = machine_code(_suggest, buffers.arrays, text, example, 0, 0)
        found: tuple[int, int, bool] = Suggester._kernel(
            buffers.arrays, text, viewer, *limits(ranking, self._graph.users)
        )
        return found

    def _take(self, score: Score, eligibility: Eligibility) -> _Buffers:
        graph = self._graph
        try:
            buffers = self._idle[score].pop()
        except IndexError:
            buffers = None
        if buffers is None or len(buffers.named) < graph.users:
            buffers = _Buffers.room_for(len(graph.following) + 1024, score, graph.base)
        if buffers.made_for != (state := (eligibility, graph.version)):
            tables = Tables.of(graph.follows.layout(), eligibility, score, buffers.weights, buffers.hubs)
            screen = Screen.of(eligibility)
            own = buffers.scratch, buffers.rows, buffers.named, buffers.aside
            buffers.arrays, buffers.made_for = (tables, screen, graph.ids.order(), self._ids, *own), state
        return buffers


@entry_point
def _suggest(
    arrays: Any, text: NDArray[np.uint8], viewer: Viewer, top: int, floor: int
) -> tuple[int, int, bool]:
    """Fills the rows, and spells their ids unless `text` is empty.

    Returns how many rows there are, the room that their ids need, and whether a newcomer is among those.
    """
    tables, screen, order, (letters, offsets), scratch, rows, named, aside = arrays
    user, followed, avoided = viewer.number, viewer.followed, viewer.avoided
    for account in followed[:64]:
        prefetch_list(tables, scratch, account)
    marked, found, highest, hubs = score_candidates(
        tables, screen, scratch, viewer, len(followed), top, floor
    )
    newcomers = _set_aside(scratch, found, tables.users - len(order.ranks), aside) if len(order.ranks) else 0
    kept = sort_best(scratch, shortlist(scratch, found, top, highest), top)
    marked, kept = search_hubs(tables, screen, scratch, user, avoided, marked, kept, hubs, top, floor)
    clear(scratch, marked)
    if newcomers:
        kept = _merge_newcomers(tables, scratch, order, kept, aside, newcomers, top)
    copy_out(scratch, kept, rows, 0)
    rows.offsets[1] = kept
    if not len(text):
        return kept, 0, False
    find_mutuals(tables, scratch, rows, named)
    length, has_newcomers = spell(named, kept, letters, offsets, text)
    return kept, length, has_newcomers


@inlined
def _set_aside(scratch: Scratch, found: int, first: int, aside: NDArray[np.int64]) -> int:
    """Takes out the candidates from the number `first` on, whose numbers break no ties. Returns how many."""
    size = 0
    for i in range(found):
        if scratch.tags[at(i)] >> COUNT_BITS >= first and scratch.keys[at(i)]:
            aside[size, 0], aside[size, 1] = scratch.keys[at(i)], scratch.tags[at(i)]
            scratch.keys[at(i)] = 0
            size += 1
    return size


@inlined
def _merge_newcomers(
    tables: Tables,
    scratch: Scratch,
    order: Order,
    kept: int,
    aside: NDArray[np.int64],
    newcomers: int,
    top: int,
) -> int:
    """Selects among the `kept` best and those set aside, with ties going by place in id order."""
    first = tables.users - len(order.ranks)
    keys, tags = scratch.keys, scratch.tags
    for i in range(newcomers):
        keys[at(kept + i)], tags[at(kept + i)] = aside[i, 0], aside[i, 1]
    # A tag becomes the position and the number; the count waits in the cell.
    for i in range(kept + newcomers):
        candidate = tags[at(i)] >> COUNT_BITS
        scratch.cells[at(candidate)] += tags[at(i)] & COUNT
        scratch.marked[at(i)] = candidate
        if is_common(tables):  # or the key would break ties by number
            keys[at(i)] = tags[at(i)] & COUNT
        if candidate < first:
            position = candidate + count_up_to(order.places, candidate)
        else:
            rank = order.ranks[at(candidate - first)]
            position = np.int64(order.places[at(rank)]) + rank
        tags[at(i)] = position << COUNT_BITS | candidate
    best = sort_best(scratch, kept + newcomers, top)
    for i in range(best):
        candidate = tags[at(i)] & COUNT
        tags[at(i)] = candidate << COUNT_BITS | scratch.cells[at(candidate)] & COUNT
    clear(scratch, kept + newcomers)
    return best
