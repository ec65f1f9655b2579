"""Picks the best of `scratch.keys`, and moves `scratch.tags` along with them.

A heap would mispredict a branch at most steps. Here no branch depends on a single comparison.
"""

from typing import Any

from fofgraph.base.compiling import at, inlined
from fofgraph.engines.sparse.instructions import LANES, above, count_bits, lowest_bit
from fofgraph.engines.sparse.layout import Scratch


@inlined
def shortlist(scratch: Scratch, size: int, top: int, highest: int) -> Any:
    """Moves the `top` best positive keys, and a few more, to the front. Returns how many.

    Keys must be 0 from `size` to the next multiple of LANES.
    """
    keys, tags = scratch.keys, scratch.tags
    bar = find_bar(keys, size, top, highest)
    kept = 0
    for start in range(0, size, LANES):
        passing = above(keys, start, bar)
        while passing:
            i = at(start + lowest_bit(passing))
            keys[at(kept)], tags[at(kept)] = keys[i], tags[i]
            kept += 1
            passing &= passing - 1
    return kept


@inlined
def find_bar(keys: Any, size: int, top: int, high: int) -> int:
    """By bisection, a value that at least `top` keys are above, and few more unless they tie. Or 0."""
    low, passing = 0, size
    while passing > top + top // 4 + 8 and high - low > 1:
        middle = low + (high - low) // 2
        count = 0
        for start in range(0, size, LANES):
            count += count_bits(above(keys, start, middle))
        enough = -int(count >= top)  # every bit or none
        low += (middle - low) & enough
        passing += (count - passing) & enough
        high += (middle - high) & ~enough
    return low


@inlined
def sort_best(scratch: Scratch, size: int, top: int) -> int:
    """Puts the `top` best at the front, in order: a quicksort that stops there. Returns how many."""
    stack = scratch.spare[2 * LANES :]
    start, end, depth, dice = 0, size, 0, size
    while start < min(size, top):
        if end - start > LANES:
            stack[at(depth)] = end
            depth += 1
            dice = (dice * 1664525 + 1013904223) & 0xFFFFFFFF
            end = _partition(scratch.keys, scratch.tags, start, end - 1, start + (dice * (end - start) >> 32))
        else:
            _sort_short(scratch.keys, scratch.tags, start, end - start, scratch.spare)
            if depth == 0:
                break
            depth -= 1
            start, end = end + 1, stack[at(depth)]
    return min(size, top)


@inlined
def _partition(keys: Any, tags: Any, start: int, last: int, pivot: int) -> int:
    """Moves those better than the pivot before it, and returns its place."""
    _swap(keys, tags, pivot, last)
    key, tag = keys[at(last)], tags[at(last)]
    split = start
    for i in range(start, last):
        better = keys[at(i)] + (tags[at(i)] < tag) > key
        _swap(keys, tags, i, split)
        split += better
    _swap(keys, tags, split, last)
    return split


@inlined
def _swap(keys: Any, tags: Any, i: int, j: int) -> None:
    a, b = at(i), at(j)
    keys[a], keys[b], tags[a], tags[b] = keys[b], keys[a], tags[b], tags[a]


@inlined
def _sort_short(keys: Any, tags: Any, start: int, size: int, copy: Any) -> None:
    """Sorts up to LANES of them. The place of each is the number that are better."""
    for i in range(LANES):
        copy[i], copy[LANES + i] = keys[at(start + i)], tags[at(start + i)]
    for i in range(size):
        key, tag = copy[at(i)], copy[at(LANES + i)]
        better = above(copy, 0, key) | (above(copy, 0, key - 1) & ~above(copy, LANES, tag - 1))
        place = at(start + count_bits(better & ((1 << size) - 1)))
        keys[place], tags[place] = key, tag
