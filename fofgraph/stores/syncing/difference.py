"""What it takes to turn the stored graph into the source's, found with arrays and told as events."""

from collections.abc import Iterable, Iterator, Set
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fofgraph.graph.events import Action, Event
from fofgraph.graph.graph import EXCLUSION_KINDS, FLAG_KINDS, NO_TIME, Graph, Kind
from fofgraph.graph.ids import Ids
from fofgraph.graph.links import Links, Numbers, pack, pack_unordered, runs
from fofgraph.graph.live.delta import sync_mark
from fofgraph.graph.profiles import TEXT
from fofgraph.graph.sets import renumbered

# An exclusion is kept if the source lacks it, but no sync brought it or somebody also added it.
type Effect = Literal["added", "updated", "removed", "kept"]

type _Places = NDArray[np.int64]


class Change(NamedTuple):
    effect: Effect
    kind: Kind
    size: int
    steps: Iterable[tuple[Event, ...]]  # `size` of them, made when they are asked for; none is to be split


def difference(stored: Graph, source: Graph, kinds: Set[Kind]) -> list[Change]:
    """In an order that may stop anywhere: whatever protects comes before what it protects, and goes after it."""
    ids, old_numbers, new_numbers = stored.ids.union(source.ids)
    old, new = renumbered(stored, ids, old_numbers), renumbered(source, ids, new_numbers)
    known = np.zeros(len(ids), np.bool_)
    known[old_numbers] = True
    changes = [_each("added", "add", "user", ids, np.flatnonzero(~known))]
    lifts: list[Change] = []
    for kind in EXCLUSION_KINDS:
        if kind in kinds:
            added, missing = _exclusions(kind, old, new)
            changes.append(added)
            lifts += _lifted_and_kept(missing, stored.synced)
    if "profile" in kinds:
        changes += _profiles(old, new)
    if "follow" in kinds:
        changes += _follows(old, new)
    return [change for change in (*changes, *lifts) if change.size]


def _each(effect: Effect, action: Action, kind: Kind, ids: Ids, users: Numbers) -> Change:
    return Change(effect, kind, len(users), ((Event(action, kind, ids[user]),) for user in users))


def _exclusions(kind: Kind, old: Graph, new: Graph) -> tuple[Change, Change]:
    """Those that only the source has, and those that only the store has."""
    ids = names = old.ids
    if kind in FLAG_KINDS:
        was, now = old.flags[kind], new.flags[kind]
        return (
            _each("added", "add", kind, ids, np.flatnonzero(now & ~was)),
            _each("removed", "remove", kind, ids, np.flatnonzero(was & ~now)),
        )
    if kind == "avoid":
        (old_groups, old_links), (new_groups, new_links) = _avoids(old), _avoids(new)
        names, old_numbers, new_numbers = old_groups.union(new_groups)
        before = Links(old_links.offsets, old_numbers[old_links.targets])
        after = Links(new_links.offsets, new_numbers[new_links.targets])
    else:
        before, after = old.links[kind], new.links[kind]

    def change(effect: Effect, action: Action, links: Links, places: _Places) -> Change:
        pairs = zip(*_ends(links, places), strict=True)
        return Change(effect, kind, len(places), ((Event(action, kind, ids[a], names[b]),) for a, b in pairs))

    gone, come, _ = _compared(before, after)
    return change("added", "add", after, come), change("removed", "remove", before, gone)


def _avoids(graph: Graph) -> tuple[Ids, Links]:
    """The avoided groups, apart from the profiles' other texts, and who avoids which."""
    texts, avoids = graph.profiles.texts, graph.profiles.avoids
    used = np.bincount(avoids.targets, minlength=len(texts)) > 0
    return texts.select(used), Links(avoids.offsets, (used.cumsum(dtype=np.int32) - 1)[avoids.targets])


def _lifted_and_kept(missing: Change, synced: NDArray[np.int64]) -> list[Change]:
    steps = list(missing.steps)
    marked = _among(np.array([sync_mark(e.kind, e.source, e.target) for (e,) in steps], np.int64), synced)
    lifted = [steps[place] for place in np.flatnonzero(marked)]
    return [
        Change("removed", missing.kind, len(lifted), lifted),
        Change("kept", missing.kind, len(steps) - len(lifted), ()),
    ]


def _profiles(old: Graph, new: Graph) -> list[Change]:
    ids, before, after = old.ids, old.profiles, new.profiles
    old_text = before.texts.find_all(after.texts)
    differs = {}
    for column in sorted({*before.columns, *after.columns}):
        (old_types, old_cells), (types, cells) = before.column(column), after.column(column)
        cells = cells.copy()
        cells[types == TEXT] = old_text[cells[types == TEXT]]
        differs[column] = (types != old_types) | (cells != old_cells)

    def change(effect: Effect, chosen: NDArray[np.bool_]) -> Change:
        users = np.flatnonzero(chosen).tolist()
        values = (
            {name: after.value(user, name) for name in differs if differs[name][user]} for user in users
        )
        events = (Event("add", "profile", ids[u], profile=v) for u, v in zip(users, values, strict=True))
        return Change(effect, "profile", len(users), zip(events))

    had, has = before.described(), after.described()
    return [
        change("added", has & ~had),
        change("updated", has & had & np.any([*differs.values()], axis=0)),
        _each("removed", "remove", "profile", ids, np.flatnonzero(had & ~has)),
    ]


def _follows(old: Graph, new: Graph) -> list[Change]:
    def change(effect: Effect, graph: Graph, places: _Places, *actions: Action) -> Change:
        ids = graph.ids
        if new.undirected:  # one event makes both follows of a friendship
            places = places[np.unique(pack_unordered(*_ends(graph.follows, places)), return_index=True)[1]]

        def steps() -> Iterator[tuple[Event, ...]]:
            for source, target, place in zip(*_ends(graph.follows, places), places, strict=True):
                time = NO_TIME if graph.times is None else graph.times.item(place)
                ends = ids[source], ids[target], None if time == NO_TIME else time
                yield tuple(Event(action, "follow", *ends) for action in actions)

        return Change(effect, "follow", len(places), steps())

    times = None if new.times is None else (old.follow_times(), new.times)
    gone, come, retimed = _compared(old.follows, new.follows, times)
    return [
        change("removed", old, gone, "remove"),
        change("updated", new, retimed, "remove", "add"),
        change("added", new, come, "add"),
    ]


def _ends(links: Links, places: _Places) -> tuple[Numbers, Numbers]:
    return links.offsets.searchsorted(places, side="right") - 1, links.targets[places]


def _compared(
    old: Links, new: Links, times: tuple[NDArray[np.int64], NDArray[np.int64]] | None = None
) -> tuple[_Places, _Places, _Places]:
    """The places of the links that only `old` has, that only `new` has, and that `new` gives another time."""
    if not len(old):
        return np.arange(0), np.arange(len(new)), np.arange(0)
    # Most rows are as they were. A run of rows of equal lengths lines up, and one comparison clears it.
    old_degrees, new_degrees = old.out_degrees(), new.out_degrees()
    changed, differs = old_degrees != new_degrees, np.zeros(len(new), np.bool_)
    edges = np.flatnonzero(np.diff(np.r_[True, changed, True])).reshape(-1, 2)
    columns: list[tuple[Numbers, Numbers]] = [(old.targets, new.targets), *([times] if times else [])]
    for (a, b), (c, d) in zip(old.offsets[edges].tolist(), new.offsets[edges].tolist(), strict=True):
        for before, after in columns:
            differs[c:d] |= before[a:b] != after[c:d]
    changed[_ends(new, np.flatnonzero(differs))[0]] = True

    users = np.flatnonzero(changed)
    old_places, new_places = (
        runs(links.offsets[users], np.diff(links.offsets)[users]) for links in (old, new)
    )
    old_keys = pack(users.repeat(old_degrees[users]), old.targets[old_places])
    new_keys = pack(users.repeat(new_degrees[users]), new.targets[new_places])
    stays, was = _among(old_keys, new_keys), _among(new_keys, old_keys)
    retimed = new_places[:0]
    if times:
        before, after = times[0][old_places[stays]], times[1][new_places[was]]
        retimed = new_places[was][(before != after) & (after != NO_TIME)]
    return old_places[~stays], new_places[~was], retimed


def _among(keys: NDArray[np.int64], ordered: NDArray[np.int64]) -> NDArray[np.bool_]:
    if not len(ordered):
        return np.zeros(len(keys), np.bool_)
    return np.asarray(ordered.take(ordered.searchsorted(keys), mode="clip") == keys)
