"""Finds the few greatest of many weights. Positive floats order as their bits do, and all of this runs as vectors."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fofgraph.base.compiling import at, inlined
from fofgraph.engines.learned.adjacency import Accounts, Weights
from fofgraph.engines.sparse.instructions import LANES, above, lowest_bit, on_stack

GROUPS = 256


@inlined
def group_peaks(bits: NDArray[np.int32], peaks: Any) -> None:
    """Deals the values out to GROUPS groups in turn, and notes each group's greatest, or 0."""
    for group in range(GROUPS):
        peaks[group] = 0
    for start in range(0, len(bits), GROUPS):
        for group in range(min(GROUPS, len(bits) - start)):
            peaks[group] = max(peaks[group], bits[at(start + group)])


@inlined
def _bar(bits: Any, count: int, most: int) -> tuple[int, int]:
    """A value that at most `most` are above and, unless it is 0, at least as many reach; and how many are above."""
    low, high, above_high = np.int64(-1), np.int64(0x7F800000), np.int64(0)  # the bits of infinity
    while high - low > 1 and above_high < most:
        middle, higher = np.int32((low + high) >> 1), np.int32(0)
        for place in range(count):
            higher = np.int32(higher + (bits[at(place)] > middle))
        if higher > most:
            low = np.int64(middle)
        else:
            high, above_high = np.int64(middle), np.int64(higher)
    return int(high), int(above_high)


@inlined
def find_strong(values: Weights, start: int, end: int, most: int, places: Accounts, weights: Weights) -> int:
    """Lists at least the `most` greatest values in `start:end` that are above 0, and seldom many more.

    As many groups have a peak that reaches the bar, so no value below it can be among them.
    """
    bits, bar, count = values.view(np.int32), 0, 0
    if most < min(GROUPS, end - start):
        peaks = on_stack(GROUPS, np.int32)
        group_peaks(bits[start:end], peaks)
        bar = _bar(peaks, GROUPS, most)[0]
    for first in range(start, end, LANES):
        # Once there are enough, a value that only ties with the bar comes too late.
        found = above(bits, first, max(bar - (count < most), 0)) & (1 << min(LANES, end - first)) - 1
        while found:
            place = first + lowest_bit(found)
            places[at(count)], weights[at(count)] = place, values[at(place)]
            count, found = count + 1, found & found - 1
    return count


@inlined
def keep_strongest(chosen: Accounts, weights: Weights, count: int, most: int) -> int:
    """Of the first `count`, keeps the `most` with the greatest weights; of equals, the first. Returns how many."""
    if count <= most:
        return count
    bits = weights.view(np.int32)
    bar, higher = _bar(bits, count, most)
    kept, ties = 0, most - higher
    for place in range(count):
        weight = bits[at(place)]
        chosen[at(kept)], bits[at(kept)] = chosen[at(place)], weight
        tied = (weight == bar) & (ties > 0)
        kept, ties = kept + ((weight > bar) | tied), ties - tied
    return kept
