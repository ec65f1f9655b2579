"""Prunes the common score exactly. Most paths run through a few hubs, whose lists are seldom walked.

A candidate's cell says which hubs follow it, so whoever is reached through another account gets a full
count without them. That leaves those whom only hubs follow, and they have no more mutuals than there are
hubs: usually too few to matter.
"""

import numpy as np
from numpy.typing import NDArray

from fofgraph.base.compiling import at, inlined
from fofgraph.engines.sparse.instructions import count_bits, lowest_bit
from fofgraph.engines.sparse.layout import (
    COUNT,
    COUNT_BITS,
    HUBS,
    UNSUGGESTABLE,
    Hubs,
    Scratch,
    Screen,
    Tables,
    count_key,
    follows_of,
    mark,
    passes,
    tag,
)
from fofgraph.engines.sparse.selecting import sort_best
from fofgraph.graph.graph import Network


def choose_hubs(network: Network) -> NDArray[np.int64]:
    """The accounts that most paths run through, the shortest list first."""
    lengths = np.diff(network.follows.offsets)
    if len(lengths) <= HUBS:
        return np.argsort(lengths)
    busiest = np.argpartition(lengths * network.followers, -HUBS)[-HUBS:]
    return busiest[np.argsort(lengths[busiest])]


def note_hubs(network: Network, hubs: Hubs, scratch: Scratch) -> None:
    for bit, hub in enumerate(hubs.accounts.tolist(), COUNT_BITS):
        scratch.cells[network.follows.of(hub)] |= 1 << bit


@inlined
def search_hubs(
    tables: Tables,
    screen: Screen,
    scratch: Scratch,
    user: int,
    avoided: NDArray[np.int32],
    marked: int,
    kept: int,
    hubs: int,
    top: int,
    floor: int,
) -> tuple[int, int]:
    """Lets in those whom only `hubs` follow and who beat the `kept` best. Returns `marked` and `kept`."""
    bar = scratch.keys[at(top - 1)] if kept == top else count_key(tables, floor - 1, 0)
    # Anyone else who was counted has lost already, and would lose again on the hubs alone.
    for i in range(kept if hubs else 0):
        marked = mark(scratch, marked, scratch.tags[at(i)] >> COUNT_BITS)
    size, unwalked = kept, hubs
    # Whoever was in none of the lists walked so far has at most one mutual for each of the rest.
    while count_key(tables, count_bits(unwalked), 0) > bar:
        most = count_bits(unwalked)
        hub = tables.hubs[at(lowest_bit(unwalked) - COUNT_BITS)]
        unwalked &= unwalked - 1
        followed, start, end = follows_of(tables, hub)
        for i in range(start, end):
            candidate = followed[at(i)]
            if count_key(tables, most, candidate) <= bar:
                break  # lists ascend, so the rest would lose the tie too
            cell = scratch.cells[candidate]
            count = count_bits(cell & hubs)
            key = count_key(tables, count, candidate)
            if key > bar and not cell & (UNSUGGESTABLE | COUNT) and passes(screen, user, avoided, candidate):
                marked = mark(scratch, marked, candidate)
                scratch.keys[at(size)], scratch.tags[at(size)] = key, tag(candidate, count)
                size += 1
                if size == 2 * top:
                    size = kept = sort_best(scratch, size, top)
                    bar = scratch.keys[at(top - 1)]
    if size > kept:
        kept = sort_best(scratch, size, top)
    return marked, kept
