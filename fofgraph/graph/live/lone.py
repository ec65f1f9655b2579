"""Plans, in arrays, the events that most of a large batch is made of.

A follow between two users that no other event names, in a batch that erases nobody, has the same effect wherever
it stands. So it needs none of the planner's bookkeeping.
"""

from collections.abc import Callable, Sequence
from itertools import chain, compress, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fofgraph.graph.events import Event
from fofgraph.graph.links import pack, pack_unordered
from fofgraph.graph.live import LiveGraph
from fofgraph.graph.live.delta import CHANGE, KIND_CODES


class LoneFollows(NamedTuple):
    changes: NDArray[np.void]
    changed: list[int]  # by batch
    others: list[list[Event]]  # what is left of each batch
    numbers: dict[str, int]  # of the users whom those name


def lone_follows(
    live: LiveGraph, batches: list[Sequence[Event]], now: int, respelled: Callable[[str], int | None]
) -> LoneFollows:
    """`respelled` finds a user whose id is not given as it is stored."""
    actions, kinds, sources, targets, times, _ = zip(*chain.from_iterable(batches), strict=True)
    names = [*sources, *(target or source for source, target in zip(sources, targets, strict=True))]
    found = live.ids.find_all(names)
    for place in np.flatnonzero(found < 0).tolist():
        found[place] = -1 if (number := respelled(names[place])) is None else number
    (one, other), adding = found.reshape(2, -1), _equal(actions, "add")

    lone = _equal(kinds, "follow") & (one >= 0) & (other >= 0) & (one != other)
    lone &= "user" not in compress(kinds, (~adding).tolist())
    keys = (pack_unordered if live.undirected else pack)(one[lone], other[lone])
    _, inverse, repeats = np.unique(keys, return_inverse=True, return_counts=True)
    lone[lone] = repeats[inverse] == 1

    events = np.flatnonzero(lone)
    rows = np.zeros(len(events), CHANGE)
    rows["kind"], rows["added"] = KIND_CODES["follow"], adding[lone]
    rows["source"], rows["target"] = one[lone], other[lone]
    rows["time"] = [now if time is None else time for time in compress(times, lone.tolist())]
    if live.undirected:
        rows, events = np.tile(rows, 2), np.tile(events, 2)
        rows["source"], rows["target"] = np.r_[one[lone], other[lone]], np.r_[other[lone], one[lone]]
    changing = live.follows.has_all(rows["source"], rows["target"]) != rows["added"]

    sizes, left = list(map(len, batches)), iter((~lone).tolist())
    changed = np.diff(np.unique(events[changing]).searchsorted(np.cumsum([0, *sizes])))
    others = [list(compress(batch, islice(left, len(batch)))) for batch in batches]
    wanted = np.tile(~lone, 2) & (found >= 0)
    numbers = dict(zip(compress(names, wanted.tolist()), found[wanted].tolist(), strict=True))
    return LoneFollows(rows[changing], changed.tolist(), others, numbers)


def _equal(words: Sequence[str], word: str) -> NDArray[np.bool_]:
    return np.fromiter(map(word.__eq__, words), np.bool_, len(words))
