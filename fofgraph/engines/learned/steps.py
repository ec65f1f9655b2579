"""One step of a walk, from each of its sources along their links."""

from typing import Any, NamedTuple

import numpy as np

from fofgraph.base.compiling import at, inlined
from fofgraph.engines.learned.adjacency import RUN, Accounts, Adjacency, links_of, sample
from fofgraph.engines.learned.paths import FRESH, PLAIN, SHARED, SHARP, SUMS, PathSums, add_to_row, place
from fofgraph.engines.sparse.instructions import on_stack, prefetch

_BATCH = 512  # steps that are gathered before they are taken
_AHEAD = 24  # steps, whose accounts are fetched while others are added
_ROOM = _BATCH + RUN + _AHEAD
_AMOUNTS = _ROOM * len(SUMS)


class _Steps(NamedTuple):
    """Steps from many sources in one row, so that neither a short list nor a read from memory stalls the loop."""

    targets: Any
    freshness: Any
    runs: Any  # where each step's `amounts` start
    amounts: Any


@inlined
def _allowance(lists: Adjacency, sources: Accounts, budget: int) -> int:
    """The most steps that any one source may take, if together they are to stay within the budget."""
    allowance = budget
    while allowance > 1:
        total = 0
        for source in sources:
            total += min(lists.sizes[at(source)], allowance)
        if total <= budget:
            break
        allowance = allowance * 2 // 3
    return allowance


@inlined
def _take(paths: PathSums, start: int, end: int, steps: _Steps, count: int, timed: bool) -> int:
    stamp = paths.stamp[0]
    for step in range(min(count, _AHEAD)):
        prefetch(paths.latest, steps.targets[step])
    for step in range(count):
        prefetch(paths.latest, steps.targets[step + _AHEAD])
        steps.targets[step], end = place(paths, stamp, start, end, steps.targets[step])
    for step in range(count):
        amounts, run = steps.amounts, np.int64(steps.runs[step])
        fresh = amounts[run + FRESH] * steps.freshness[step] if timed else amounts[run + FRESH]
        added = amounts[run + PLAIN], amounts[run + SHARED], amounts[run + SHARP], fresh
        add_to_row(paths.sums, steps.targets[step], added)
    return end


@inlined
def spread(paths: PathSums, start: int, lists: Adjacency, sources: int, budget: int) -> int:
    """Steps from the chosen sources, and returns where the new entries end.

    Over budget, the longest lists are sampled: a link through a hub says the least.
    """
    for source in paths.chosen[:sources]:
        prefetch(lists.starts, source)
    allowance, timed = _allowance(lists, paths.chosen[:sources], budget), len(lists.freshness) > 0
    for number in range(sources):
        low, high = links_of(lists, paths.chosen[number])
        link = low + sample(high - low, allowance, number)[0]
        prefetch(lists.targets, link)
        prefetch(lists.targets, link + RUN - 1)
    steps = _Steps(
        on_stack(_ROOM, np.int32),
        on_stack(_ROOM, np.float32),
        on_stack(_ROOM, np.int32),
        on_stack(_AMOUNTS, np.float32),
    )
    end, count = start, 0
    for number in range(sources):
        weight, (low, high) = paths.weights[number], links_of(lists, paths.chosen[number])
        if weight == 0:
            continue
        shared, damped = np.float32(weight / (high - low)), np.float32(weight / np.sqrt(high - low))
        skipped, length, spacing = sample(high - low, allowance, number)
        link = low + skipped
        while link < high:
            run = count * len(SUMS)
            steps.amounts[run + PLAIN], steps.amounts[run + SHARED] = weight, shared
            steps.amounts[run + SHARP], steps.amounts[run + FRESH] = damped * weight * weight, damped * timed
            for lane in range(RUN):
                steps.targets[count + lane], steps.runs[count + lane] = lists.targets[at(link + lane)], run
            if timed:
                for lane in range(RUN):
                    steps.freshness[count + lane] = lists.freshness[at(link + lane)]
            count, link = count + min(length, high - link), link + spacing
            if count >= _BATCH:
                end, count = _take(paths, start, end, steps, count, timed), 0
    return _take(paths, start, end, steps, count, timed)
