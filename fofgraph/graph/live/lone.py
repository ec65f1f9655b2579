"""Plans, in arrays, the events that most of a large batch is made of.

A link between two users that no other event names, in a batch that erases nobody, has the same effect wherever
it stands. So it needs none of the planner's bookkeeping.
"""

from collections.abc import Callable, Sequence
from itertools import chain, compress, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fofgraph.graph.events import Event
from fofgraph.graph.graph import NO_TIME, Kind
from fofgraph.graph.links import pack, pack_unordered, run_starts
from fofgraph.graph.live import LiveGraph
from fofgraph.graph.live.delta import CHANGE, KIND_CODES
from fofgraph.graph.pairs import Pairs


class LoneLinks(NamedTuple):
    changes: NDArray[np.void]
    changed: list[int]  # by batch
    others: list[list[Event]]  # what is left of each batch
    numbers: dict[str, int]  # of the users whom those name


def _as_rows(batches: list[Sequence[Event]], now: int) -> tuple[NDArray[np.void], list[str]]:
    """A row of CHANGE for each event, whose source and target are places among the names."""
    rows = np.zeros(sum(map(len, batches)), CHANGE)
    if len(batches) == 1 and isinstance(pairs := batches[0], Pairs):
        rows["kind"], rows["added"] = KIND_CODES[pairs.kind], pairs.action == "add"
        rows["source"], rows["target"] = pairs.ends
        rows["time"] = np.where(pairs.times == NO_TIME, now, pairs.times)
        return rows, list(pairs.ids)
    actions, kinds, sources, targets, times, _ = zip(*chain.from_iterable(batches), strict=True)
    rows["kind"] = np.fromiter(map(KIND_CODES.__getitem__, kinds), np.uint8, len(rows))
    rows["added"] = np.fromiter(map("add".__eq__, actions), np.bool_, len(rows))
    rows["source"], rows["target"] = np.arange(2 * len(rows)).reshape(2, -1)
    rows["time"] = [now if time is None else time for time in times]
    return rows, [*sources, *(target or source for source, target in zip(sources, targets, strict=True))]


def _once(keys: NDArray[np.int64]) -> NDArray[np.bool_]:
    ordered = np.sort(keys)
    return ~np.isin(keys, ordered[~run_starts(ordered)])


def lone_links(
    live: LiveGraph,
    batches: list[Sequence[Event]],
    kinds: Sequence[Kind],
    now: int,
    number_of: Callable[[str], int | None],
) -> LoneLinks:
    """Only events of these `kinds` can be lone. `number_of` is asked for each id that is not stored as it is given."""
    rows, names = _as_rows(batches, now)
    found, ends = live.ids.find_all(names), np.stack((rows["source"], rows["target"]))
    for place in np.flatnonzero(found < 0).tolist():
        found[place] = -1 if (number := number_of(names[place])) is None else number
    rows["source"], rows["target"] = one, other = found[ends]

    erasing = (~rows["added"][rows["kind"] == KIND_CODES["user"]]).any()
    plain = (one >= 0) & (other >= 0) & (one != other) & ~erasing
    left, changed, changes = np.ones(len(rows), np.bool_), np.zeros(len(rows), np.bool_), [rows[:0]]
    for kind in kinds:
        if len(events := np.flatnonzero(plain & (rows["kind"] == KIND_CODES[kind]))):
            mutual = live.undirected and kind == "follow"
            events = events[_once((pack_unordered if mutual else pack)(one[events], other[events]))]
            left[events], lone = False, rows.take(events)
            for sources, targets in ((one, other), (other, one))[: 1 + mutual]:
                lone["source"], lone["target"] = sources[events], targets[events]
                changing = live.links[kind].has_all(lone["source"], lone["target"]) != lone["added"]
                changes.append(lone.compress(changing))
                changed[events[changing]] = True

    spans = list(pairwise(np.cumsum([0, *map(len, batches)]).tolist()))
    others = [
        [batch[place] for place in np.flatnonzero(left[start:end]).tolist()]
        for batch, (start, end) in zip(batches, spans, strict=True)
    ]
    wanted = np.zeros(len(names), np.bool_)
    wanted[ends[:, left]] = True
    wanted &= found >= 0
    numbers = dict(zip(compress(names, wanted.tolist()), found[wanted].tolist(), strict=True))
    counts = [int(np.count_nonzero(changed[start:end])) for start, end in spans]
    return LoneLinks(np.concatenate(changes), counts, others, numbers)
