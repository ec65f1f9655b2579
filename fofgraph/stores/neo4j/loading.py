"""Loads over Bolt by writing the difference, so a load that was cut short goes on where it stopped."""

import numpy as np

from fofgraph.base.text import KIND_NOUNS, counted
from fofgraph.graph.edits import follow_times, with_users
from fofgraph.graph.graph import Graph, Kind
from fofgraph.graph.links import pack_unordered
from fofgraph.stores.neo4j.connection import Run
from fofgraph.stores.neo4j.database import Contents
from fofgraph.stores.neo4j.schema import LABELS, RELATIONSHIPS
from fofgraph.stores.neo4j.writing import Nodes, Writer

_TILE = 2048  # users


def write_difference(writer: Writer, stored: Contents, target: Graph) -> None:
    old = with_users(stored.graph, target.ids)
    new = with_users(target, old.ids)
    nodes = np.full(old.users, -1, np.int64)
    nodes[old.ids.find_all(stored.graph.ids)] = stored.nodes
    nodes = writer.create_missing_users(old.ids, nodes)

    # New exclusions go in before old ones come out: a second try finds them all, wherever this stops.
    for kind in LABELS:
        writer.add(kind, a=nodes[new.flags[kind] & ~old.flags[kind]])
    kinds: tuple[Kind, ...] = ("block", "dismiss", "follow")
    for kind in kinds:
        _add_links(writer, kind, old, new, nodes)
    for kind in kinds:
        sources, targets = old.links[kind].sources(), old.links[kind].targets
        gone = ~new.links[kind].has(sources, targets)
        writer.remove(kind, a=nodes[sources[gone]], b=nodes[targets[gone]])
    for kind in LABELS:
        writer.remove(kind, a=nodes[old.flags[kind] & ~new.flags[kind]])
    writer.delete_bare_users(np.delete(nodes, old.ids.find_all(target.ids)))


def _add_links(writer: Writer, kind: Kind, old: Graph, new: Graph, nodes: Nodes) -> None:
    sources, targets = new.links[kind].sources(), new.links[kind].targets
    places, known = old.links[kind].search(sources, targets)
    # A transaction pays for each node that it touches, so links between the same stretches of users go together.
    fresh = np.flatnonzero(~known)
    tiles = pack_unordered(sources // _TILE, targets // _TILE)
    fresh = fresh[np.argsort(tiles[fresh], kind="stable")]
    times = new.times[fresh] if kind == "follow" and new.times is not None else None
    writer.add(kind, times, a=nodes[sources[fresh]], b=nodes[targets[fresh]])
    if kind == "follow":
        kept, times = np.flatnonzero(known), follow_times(new)
        moved = kept[follow_times(old)[places[kept]] != times[kept]]
        writer.retime(times[moved], a=nodes[sources[moved]], b=nodes[targets[moved]])


def plain_counts(run: Run) -> dict[Kind, int]:
    """From the totals that Neo4j keeps, so nothing is scanned."""
    patterns: dict[Kind, str] = {"user": "(x:User)"}
    patterns |= {kind: f"()-[x:{name}]->()" for kind, name in RELATIONSHIPS.items()}
    patterns |= {kind: f"(x:{label})" for kind, label in LABELS.items()}
    return {kind: run(f"MATCH {pattern} RETURN count(x)")[0][0] for kind, pattern in patterns.items()}


def miscount(loaded: Graph, target: Graph) -> str | None:
    """Users who hold others' data stay, so there may be more users than were loaded."""
    expected, found = target.counts(), loaded.counts()
    found["user"] = min(found["user"], expected["user"])
    wrong = [kind for kind in expected if found[kind] != expected[kind]]
    return (
        ", ".join(f"{counted(found[kind], KIND_NOUNS[kind])} for {expected[kind]:,}" for kind in wrong)
        or None
    )
