"""Whole graphs as sets: more users, fewer users, and the union of two."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from fofgraph.graph.graph import Graph, Kind
from fofgraph.graph.ids import Ids
from fofgraph.graph.links import Links

type Row = tuple[Kind, str, str | None]


def exclusion_rows(graph: Graph) -> Iterator[Row]:
    ids, profiles = graph.ids, graph.profiles
    pairs: list[tuple[Kind, Links, Ids]] = [
        (kind, links, ids) for kind, links in graph.links.items() if kind != "follow"
    ]
    pairs.append(("avoid", profiles.avoids, profiles.texts))
    for kind, links, names in pairs:
        for source, target in zip(links.sources().tolist(), links.targets.tolist(), strict=True):
            yield kind, ids[source], names[target]
    for kind, flagged in graph.flags.items():
        yield from ((kind, ids[user], None) for user in np.flatnonzero(flagged).tolist())


def renumbered(graph: Graph, ids: Ids, number: NDArray[np.int32]) -> Graph:
    """The graph with each user at their `number` in `ids`, in the same order. Those at -1 are left out."""
    if ids is graph.ids:
        return graph
    kept, links, times = number >= 0, graph.links, graph.times
    everyone = kept.all()
    if everyone and len(ids) == graph.users:
        return replace(graph, ids=ids)
    for kind, old in links.items():
        if not everyone:
            between_kept = kept.repeat(np.diff(old.offsets)) & kept[old.targets]
            old = old.select(between_kept)
            times = times[between_kept] if kind == "follow" and times is not None else times
        links[kind] = old.renumbered(number, len(ids))

    def moved[T: np.generic](values: NDArray[T]) -> NDArray[T]:
        placed = np.zeros(len(ids), values.dtype)
        placed[number[kept]] = values[kept]
        return placed

    return graph.holding(
        ids,
        links,
        {kind: moved(flagged) for kind, flagged in graph.flags.items()},
        times=times,
        profiles=graph.profiles.renumbered(number, len(ids)),
        followers=moved(graph.followers) if everyone else None,
    )


def select_users(graph: Graph, keep: NDArray[np.bool_]) -> Graph:
    return renumbered(graph, graph.ids.select(keep), np.where(keep, keep.cumsum() - 1, -1).astype(np.int32))


def union(graph: Graph, other: Graph) -> Graph:
    """Where both have a follow's time or a profile's value, that of `graph` stands."""
    ids, mine, theirs = graph.ids.union(other.ids)
    graph, other = renumbered(graph, ids, mine), renumbered(other, ids, theirs)
    links, times = graph.links, graph.times
    for kind, added in other.links.items():
        links[kind], places, new = links[kind].with_pairs(added.sources(), added.targets)
        if kind == "follow" and len(places) and (times is not None or other.times is not None):
            times = np.insert(graph.follow_times(), places, other.follow_times()[new])
    return graph.holding(
        ids,
        links,
        {kind: flagged | other.flags[kind] for kind, flagged in graph.flags.items()},
        times=times,
        profiles=other.profiles.overlaid(graph.profiles),
        followers=graph.followers if links["follow"] is graph.follows else None,
        erased=graph.erased | other.erased,
    )
