"""Makes one immutable graph of a base and its edits."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from fofgraph.graph.graph import NO_TIME, Graph
from fofgraph.graph.ids import Ids, id_order
from fofgraph.graph.links import Links, pack
from fofgraph.graph.live.delta import Delta
from fofgraph.graph.profiles import MISSING, Profiles
from fofgraph.graph.sets import renumbered


def fold(base: Graph, delta: Delta) -> tuple[Graph, NDArray[np.int32]]:
    """The graph, and the number in it of each user of the live graph, or -1 for the erased."""
    ids, number = _ids(base.ids, delta)
    graph = renumbered(base, ids, number[: base.users])

    def pairs(keys: NDArray[np.int64]) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.intp]]:
        """In the new numbers and their order, with the place that each had."""
        sources, targets = number[keys >> 32], number[keys.astype(np.int32)]
        kept = np.flatnonzero((sources >= 0) & (targets >= 0))
        kept = kept[pack(sources[kept], targets[kept]).argsort()]
        return sources[kept], targets[kept], kept

    links, flags, times, followers = graph.links, graph.flags, graph.times, graph.followers.copy()
    for kind, old in links.items():
        net = delta.net(kind)
        removed, (*added, order) = pairs(net.removed)[:2], pairs(net.added)
        gone = old.search(*removed)[0]
        if len(gone):
            old = Links(old.offsets - gone.searchsorted(old.offsets), np.delete(old.targets, gone))
        links[kind], places, _ = old.with_pairs(*added)
        if kind == "follow":
            np.subtract.at(followers, removed[1], 1)
            np.add.at(followers, added[1], 1)
            if times is not None or (net.times != NO_TIME).any():
                kept = np.delete(graph.follow_times(), gone) if len(gone) else graph.follow_times()
                times = np.insert(kept, places, net.times[order]) if len(places) else kept
    for kind in flags:
        net, flagged = delta.net(kind), flags[kind].copy()
        flagged[pairs(net.removed)[0]], flagged[pairs(net.added)[0]] = False, True
        flags[kind] = flagged
    erased, synced = dict(delta.erased), dict(delta.synced)
    marks = np.setdiff1d(base.synced, list(synced), assume_unique=True) if synced else base.synced
    folded = graph.holding(
        ids,
        links,
        flags,
        times=times,
        followers=followers,
        profiles=_profiles(graph.profiles, delta, number),
        erased=base.erased.difference(erased).union(filter(erased.get, erased)),
        synced=np.sort(
            np.concatenate((marks, np.array([mark for mark in synced if synced[mark]], np.int64)))
        ),
    )
    return folded, number


def _ids(base: Ids, delta: Delta) -> tuple[Ids, NDArray[np.int32]]:
    kept = np.ones(len(base) + len(delta.newcomers), np.bool_)
    kept[delta.of("user")["source"]] = False
    old = kept[: len(base)]
    new = sorted(np.flatnonzero(kept[len(base) :]).tolist(), key=lambda n: id_order(delta.newcomers[n][0]))
    places = np.r_[0, old.cumsum()][[delta.newcomers[n][1] for n in new]]
    ids, placed = base.select(old).insert(Ids.of(delta.newcomers[n][0] for n in new), places)
    number = np.full(len(kept), -1, np.int32)
    number[np.r_[np.flatnonzero(old), np.array(new, np.int64) + len(base)]] = placed
    return ids, number


def _profiles(old: Profiles, delta: Delta, number: NDArray[np.int32]) -> Profiles:
    if not delta.values and not delta.avoids:
        return old
    values = [(new, column, value) for user, column, value in delta.values if (new := number.item(user)) >= 0]
    avoids = {(new, group): added for user, group, added in delta.avoids if (new := number.item(user)) >= 0}
    types, kept = old.types.copy(), np.ones(len(old.avoids), np.bool_)
    for user, column, _ in values:
        if column in old.columns:
            types[old.columns.index(column), user] = MISSING
    if lifted := [(user, text) for user, group in avoids if (text := old.texts.find(group)) is not None]:
        places, known = old.avoids.search(*np.array(lifted).T)
        kept[places[known]] = False
    columns = dict(zip(old.columns, zip(types, old.cells, strict=True), strict=True))
    rest = Profiles.from_columns(columns, old.texts, old.avoids.select(kept))
    return rest.overlaid(Profiles.from_values(old.avoids.users, values, filter(avoids.get, avoids)))


def rebased(later: Delta, graph: Graph, number: NDArray[np.int32]) -> Delta:
    """What was applied while `fold` made `graph` and `number`, as a delta to that graph."""
    number = np.r_[number, np.arange(len(later.newcomers)) + graph.users]
    changes = later.changes.copy()
    changes["source"], changes["target"] = number[changes["source"]], number[changes["target"]]
    return replace(
        later,
        changes=changes,
        newcomers=[(user, graph.ids.place(user)) for user, _ in later.newcomers],
        values=[(number.item(user), column, value) for user, column, value in later.values],
        avoids=[(number.item(user), group, added) for user, group, added in later.avoids],
    )
