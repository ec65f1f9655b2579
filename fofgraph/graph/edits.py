"""Edits as set arithmetic: a change is itself a small graph, added to or taken from a large one."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from fofgraph.graph.graph import FLAG_KINDS, NO_TIME, PAIR_KINDS, Graph, Kind
from fofgraph.graph.ids import Ids
from fofgraph.graph.links import Links

Action = Literal["add", "remove"]
Row = tuple[Kind, tuple[str, ...]]  # two ids for the pair kinds, else one


@dataclass(frozen=True)
class Edit:
    action: Action
    kind: Kind
    change: Graph  # holds that kind alone

    def apply(self, graph: Graph) -> Graph:
        if self.action == "add":
            return union(graph, self.change)
        if self.kind == "user":
            leaving = graph.ids.find_all(self.change.ids)
            return select_users(graph, _set(np.ones(graph.users, np.bool_), leaving[leaving >= 0], False))
        return difference(graph, self.change)


def graph_from_rows(rows: Iterable[Row], *, undirected: bool = False, fold_case: bool = False) -> Graph:
    """For a few rows, where importing a columnar library would take longer than the job."""
    rows = list(rows)
    ids = Ids.of(user for _, users in rows for user in users)
    number = {user: place for place, user in enumerate(ids)}

    def numbered(wanted: Kind, width: int) -> NDArray[np.int32]:
        cells = [number[user] for kind, users in rows if kind == wanted for user in users]
        return np.array(cells, np.int32).reshape(-1, width).T

    links = {}
    for kind in PAIR_KINDS:
        sources, targets = numbered(kind, 2)
        links[kind] = Links.from_pairs(sources[sources != targets], targets[sources != targets], len(ids))
    if undirected:
        links["follow"] = links["follow"].both_ways()
    flags = {kind: np.bincount(numbered(kind, 1)[0], minlength=len(ids)) > 0 for kind in FLAG_KINDS}
    return Graph.of(ids, links, flags, undirected=undirected, fold_case=fold_case)


def exclusion_rows(graph: Graph) -> Iterator[Row]:
    for kind, links in graph.links.items():
        if kind != "follow":
            for source, target in zip(links.sources().tolist(), links.targets.tolist(), strict=True):
                yield kind, (graph.ids[source], graph.ids[target])
    for kind, flagged in graph.flags.items():
        yield from ((kind, (graph.ids[user],)) for user in np.flatnonzero(flagged).tolist())


def with_users(graph: Graph, users: Ids) -> Graph:
    """The graph, renumbered to hold these users too."""
    missing = graph.ids.find_all(users) < 0
    if not missing.any():
        return graph
    ids, renumbered = graph.ids.insert(users.select(missing))

    def spread(values: NDArray[Any]) -> NDArray[Any]:
        wider = np.zeros(len(ids), values.dtype)
        wider[renumbered] = values
        return wider

    links = {
        kind: Links(np.cumsum(np.r_[0, spread(np.diff(old.offsets))]), renumbered[old.targets])
        for kind, old in graph.links.items()
    }
    flags = {kind: spread(flagged) for kind, flagged in graph.flags.items()}
    return graph.holding(ids, links, flags, graph.times)


def select_users(graph: Graph, keep: NDArray[np.bool_]) -> Graph:
    renumbered = (np.cumsum(keep) - 1).astype(np.int32)
    links, times = {}, graph.times
    for kind, old in graph.links.items():
        between_kept = np.repeat(keep, np.diff(old.offsets)) & keep[old.targets]
        kept = old.select(between_kept)
        links[kind] = Links(kept.offsets[np.r_[keep, True]], renumbered[kept.targets])
        if kind == "follow" and times is not None:
            times = times[between_kept]
    flags = {kind: flagged[keep] for kind, flagged in graph.flags.items()}
    return graph.holding(graph.ids.select(keep), links, flags, times)


def union(graph: Graph, change: Graph) -> Graph:
    """A follow that is in both keeps the time that it has in `graph`."""
    graph = with_users(graph, change.ids)
    number = graph.ids.find_all(change.ids)
    links, times = graph.links, graph.times
    for kind, added in change.links.items():
        if not len(added):
            continue
        old, sources, targets = links[kind], number[added.sources()], number[added.targets]
        places, known = old.search(sources, targets)
        growth = np.cumsum(np.bincount(sources[~known] + 1, minlength=graph.users + 1))
        links[kind] = Links(old.offsets + growth, np.insert(old.targets, places[~known], targets[~known]))
        if kind == "follow" and (times is not None or change.times is not None):
            times = np.insert(follow_times(graph), places[~known], follow_times(change)[~known])
    flags = {kind: _set(graph.flags[kind], number[change.flags[kind]], True) for kind in FLAG_KINDS}
    return graph.holding(graph.ids, links, flags, times)


def difference(graph: Graph, change: Graph) -> Graph:
    """Users stay, even with nothing left."""
    change = select_users(change, graph.ids.find_all(change.ids) >= 0)
    number = graph.ids.find_all(change.ids)
    links, times = graph.links, graph.times
    for kind, removed in change.links.items():
        places, known = links[kind].search(number[removed.sources()], number[removed.targets])
        if known.any():
            keep = _set(np.ones(len(links[kind]), np.bool_), places[known], False)
            links[kind] = links[kind].select(keep)
            if kind == "follow" and times is not None:
                times = times[keep]
    flags = {kind: _set(graph.flags[kind], number[change.flags[kind]], False) for kind in FLAG_KINDS}
    return graph.holding(graph.ids, links, flags, times)


def follow_times(graph: Graph) -> NDArray[np.int64]:
    return np.full(len(graph.follows), NO_TIME) if graph.times is None else graph.times


def _set(flags: NDArray[np.bool_], places: NDArray[np.integer], value: bool) -> NDArray[np.bool_]:
    changed = flags.copy()
    changed[places] = value
    return changed
