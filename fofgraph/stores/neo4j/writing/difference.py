"""Turns the graph in Neo4j into another by writing the difference: a whole one, or the part that edits name."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fofgraph.graph.graph import FLAG_KINDS, PAIR_KINDS, Graph, Kind
from fofgraph.graph.links import Links, pack_unordered
from fofgraph.graph.profiles import TEXT, Profiles
from fofgraph.graph.sets import renumbered
from fofgraph.stores.neo4j.meta import Meta
from fofgraph.stores.neo4j.profiles import own_changes
from fofgraph.stores.neo4j.writing.writer import Nodes, Writer

_TILE = 2048  # users


class Contents(NamedTuple):
    graph: Graph
    nodes: Nodes  # Neo4j's id for each user
    written: Mapping[int, list[str]]  # by node, the shared columns that fofgraph wrote there


class Difference:
    """Both graphs, numbered alike."""

    def __init__(self, stored: Contents, target: Graph) -> None:
        ids, stored_numbers, target_numbers = stored.graph.ids.union(target.ids)
        self.old = renumbered(stored.graph, ids, stored_numbers)
        self.new = renumbered(target, ids, target_numbers)
        self.nodes = np.full(len(ids), -1, np.int64)
        self.nodes[stored_numbers] = stored.nodes
        self.leaving = np.ones(len(ids), np.bool_)
        self.leaving[target_numbers] = False
        self.properties = _changed_properties(self.old.profiles, self.new.profiles)
        self._written = stored.written

    @property
    def columns(self) -> set[str]:
        """Those that get a value."""
        given = {key for changes in self.properties.values() for key, v in changes.items() if v is not None}
        return given - {"avoids"}

    def only_in(self, one: Graph, kind: Kind) -> dict[str, Nodes]:
        """The nodes `a`, and for links `b`, of what `one` of the two graphs has and the other lacks."""
        other = self.new if one is self.old else self.old
        if kind in FLAG_KINDS:
            return {"a": self.nodes[one.flags[kind] & ~other.flags[kind]]}
        if not len(links := one.links[kind]):
            return {"a": self.nodes[:0], "b": self.nodes[:0]}
        sources = links.sources()
        only = ~other.links[kind].has(sources, links.targets)
        return {"a": self.nodes[sources[only]], "b": self.nodes[links.targets[only]]}

    def write(self, writer: Writer, meta: Meta) -> bool:
        """Says whether all was written, which it is not if that would delete others' properties.

        What goes is deleted first, so that a database with a cap on its size takes any graph that fits. But new
        exclusions come before old ones go, so that a second try finds them all, wherever the first stopped.
        """
        old, new = self.old, self.new
        writer.add_members("erased", new.erased - old.erased)
        writer.remove("follow", **self.only_in(old, "follow"))
        early = self.leaving & ~in_exclusions(old)
        if old.fold_case != new.fold_case:  # a profile may be on its way to another spelling
            early &= ~old.profiles.described()
        all_written = self._write_properties(writer, meta, early)
        writer.delete_bare_users(self.nodes[early])

        missing = np.flatnonzero(self.nodes < 0)
        self.nodes[missing] = writer.create_users([new.ids[user] for user in missing.tolist()])
        old_marks, new_marks = set(old.synced.tolist()), set(new.synced.tolist())
        writer.remove_members("synced", old_marks - new_marks)
        writer.add_members("synced", new_marks - old_marks)
        exclusions = (*FLAG_KINDS, *PAIR_KINDS[1:])
        for kind in exclusions:
            writer.add(kind, None, **self.only_in(new, kind))
        all_written &= self._write_properties(writer, meta, ~self.leaving)
        for kind in exclusions:
            writer.remove(kind, **self.only_in(old, kind))
        all_written &= self._write_properties(writer, meta, self.leaving & ~early)
        writer.delete_bare_users(self.nodes[self.leaving & ~early])
        writer.remove_members("erased", old.erased - new.erased)
        self._write_follows(writer)
        return all_written

    def _write_properties(self, writer: Writer, meta: Meta, users: NDArray[np.bool_]) -> bool:
        wanted = {self.nodes.item(user): changes for user, changes in self.properties.items() if users[user]}
        own = {node: own_changes(each, meta, self._written.get(node, ())) for node, each in wanted.items()}
        writer.set_properties({node: changes for node, changes in own.items() if changes})
        return all(own[node].keys() >= changes.keys() for node, changes in wanted.items())

    def _write_follows(self, writer: Writer) -> None:
        old, new, nodes = self.old, self.new, self.nodes
        sources, targets = new.follows.sources(), new.follows.targets
        places, known = old.follows.search(sources, targets)
        # A transaction pays for each node that it touches, so links between the same stretches of users go together.
        fresh = np.flatnonzero(~known)
        fresh = fresh[
            np.argsort(pack_unordered(sources[fresh] // _TILE, targets[fresh] // _TILE), kind="stable")
        ]
        times = None if new.times is None else new.times[fresh]
        writer.add("follow", times, a=nodes[sources[fresh]], b=nodes[targets[fresh]])
        kept, times = np.flatnonzero(known), new.follow_times()
        moved = kept[old.follow_times()[places[kept]] != times[kept]]
        writer.retime(times[moved], a=nodes[sources[moved]], b=nodes[targets[moved]])


def in_exclusions(graph: Graph) -> NDArray[np.bool_]:
    named = graph.hidden | graph.private
    for links in (graph.blocks, graph.dismissals):
        named[links.sources()] = named[links.targets] = True
    named[graph.profiles.avoids.sources()] = True
    return named


def _changed_properties(old: Profiles, new: Profiles) -> dict[int, dict[str, Any]]:
    """By user. None deletes a property."""
    changes: dict[int, dict[str, Any]] = defaultdict(dict)
    if old.is_empty and new.is_empty:
        return changes
    _, *numbers = old.texts.union(new.texts)
    for column in {*old.columns, *new.columns}:
        (old_types, old_cells), (new_types, new_cells) = map(
            _comparable, (old, new), [column] * 2, numbers, strict=True
        )
        for user in np.flatnonzero((old_types != new_types) | (old_cells != new_cells)).tolist():
            changes[user][column] = new.value(user, column)
    before, after = (
        Links(p.avoids.offsets, n[p.avoids.targets]) for p, n in zip((old, new), numbers, strict=True)
    )
    for one, other in ((before, after), (after, before)):
        for user in np.unique(one.sources()[~other.has(one.sources(), one.targets)]).tolist():
            changes[user]["avoids"] = [new.texts[group] for group in new.avoids.of(user).tolist()] or None
    return changes


def _comparable(profiles: Profiles, column: str, text_numbers: NDArray[np.int32]) -> tuple[Any, Any]:
    types, cells = profiles.column(column)
    cells = cells.copy()
    cells[types == TEXT] = text_numbers[cells[types == TEXT]]
    return types, cells
