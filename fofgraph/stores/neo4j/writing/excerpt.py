"""The part of the graph in Neo4j that some events can change, as a small graph of its own."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np

from fofgraph.graph.erasure import ANY_CASE, erasure_of
from fofgraph.graph.events import Event
from fofgraph.graph.graph import EXCLUSION_KINDS, NO_TIME, PAIR_KINDS, Graph, Kind
from fofgraph.graph.ids import Ids, normal_id
from fofgraph.graph.links import Links
from fofgraph.graph.live.delta import sync_mark
from fofgraph.graph.live.planning import as_stored
from fofgraph.graph.profiles import Profiles
from fofgraph.graph.sets import exclusion_rows
from fofgraph.stores.neo4j.connection import Run
from fofgraph.stores.neo4j.meta import Meta
from fofgraph.stores.neo4j.profiles import WRITTEN, avoids_of, decoded, value_of
from fofgraph.stores.neo4j.reading import TIME
from fofgraph.stores.neo4j.schema import OWN_SCHEMA, RELATIONSHIPS
from fofgraph.stores.neo4j.twins import shared_id_error, stored_forms
from fofgraph.stores.neo4j.writing.difference import Contents

_LINKS = ", ".join(
    f"""COLLECT {{ UNWIND ${kind} AS pair UNWIND named[pair[0]] AS a UNWIND named[pair[1]] AS b
                   MATCH (a)-[r:{name}]->(b) WHERE a <> b RETURN [id(a), id(b), {TIME}] }}"""
    for kind, name in RELATIONSHIPS.items()
)
_EXCERPT = f"""
WITH COLLECT {{ UNWIND $forms AS forms RETURN COLLECT {{ MATCH (u:User) WHERE u.id IN forms RETURN u }} }} AS named
RETURN COLLECT {{ UNWIND named AS users UNWIND users AS u WITH DISTINCT u
                  RETURN [id(u), toString(u.id), u:Hidden, u:Private, {avoids_of("u")},
                          [column IN $columns | {value_of("u", "column")}], u.{WRITTEN}] }},
       COLLECT {{ MATCH (n:FofgraphErased) WHERE n.hash IN $erasures RETURN n.hash }},
       EXISTS {{ (:FofgraphSynced) }},
       {_LINKS}"""


class _User(NamedTuple):
    node: int
    id: str
    hidden: bool
    private: bool
    avoids: list[str]
    values: list[Any]
    written: list[str] | None


def named_in(event: Event) -> list[str]:
    return [event.source, event.target] if event.kind in PAIR_KINDS and event.target else [event.source]


def read_excerpt(run: Run, meta: Meta, events: Sequence[Event]) -> Contents:
    """The users whom the events name, the links that they name, and the erasures and marks that bear on them."""
    spellings = {name: spellings_of(name, meta.fold_case) for event in events for name in named_in(event)}
    place = {name: number for number, name in enumerate(spellings)}
    pairs: dict[str, set[tuple[int, ...]]] = {kind: set() for kind in PAIR_KINDS}
    for event in events:
        if event.kind in PAIR_KINDS:
            pair = tuple(place[name] for name in named_in(event))
            pairs[event.kind] |= {pair, pair[::-1]} if meta.undirected and event.kind == "follow" else {pair}
    exact = [erasure_of(as_stored(name, meta.fold_case), fold_case=False) for name in spellings]
    [[found, erased, any_synced, *links]] = run(
        _EXCERPT,
        forms=[[form for each in forms for form in stored_forms(each)] for forms in spellings.values()],
        columns=meta.profile_columns,
        erasures=exact + [erasure[:ANY_CASE] for erasure in exact],
        **{kind: list(map(list, each)) for kind, each in pairs.items()},
    )
    users = {user.id: user for user in map(_User._make, found)}
    if len(users) < len(found):
        raise shared_id_error(run, OWN_SCHEMA, Counter(row[1] for row in found).most_common(1)[0][0])
    ids = Ids.of(users)
    ordered = [users[user] for user in ids]
    graph = replace(
        _graph(ids, ordered, dict(zip(RELATIONSHIPS, links, strict=True)), meta), erased=frozenset(erased)
    )
    if any_synced:
        query = "MATCH (n:FofgraphSynced) WHERE n.mark IN $marks RETURN collect(n.mark)"
        [[marks]] = run(query, marks=list(_marks(graph, events, spellings)))
        graph = replace(graph, synced=np.unique(np.array(marks, np.int64)))
    nodes = np.array([user.node for user in ordered], np.int64)
    return Contents(graph, nodes, {user.node: user.written for user in ordered if user.written})


def spellings_of(name: str, fold_case: bool) -> set[str]:
    """What the id may be stored as. Release 0.1.1 and edits by hand have stored some in other forms."""
    meant = as_stored(name, fold_case)
    return {name, normal_id(name), meant, normalize("NFD", meant)}


def _graph(ids: Ids, users: list[_User], links: Mapping[Kind, list[list[int]]], meta: Meta) -> Graph:
    number = {user.node: place for place, user in enumerate(users)}
    keys: dict[Kind, dict[int, int]] = {kind: {} for kind in links}
    for kind, rows in links.items():
        # Of a follow that is stored twice, the earliest time is written last.
        for source, target, time in sorted(rows, key=lambda row: (row[2] != NO_TIME, -row[2])):
            keys[kind][number[source] << 32 | number[target]] = time
    values = [
        (place, column, decoded(value))
        for place, user in enumerate(users)
        for column, value in zip(meta.profile_columns, user.values, strict=True)
        if value is not None
    ]
    avoids = [(place, group) for place, user in enumerate(users) for group in user.avoids]
    return Graph.of(
        ids,
        {kind: Links.from_keys(np.array(sorted(each), np.int64), len(ids)) for kind, each in keys.items()},
        {
            "hidden": np.array([user.hidden for user in users], np.bool_),
            "private": np.array([user.private for user in users], np.bool_),
        },
        times=np.array([time for _, time in sorted(keys["follow"].items())], np.int64),
        profiles=Profiles.from_values(len(ids), values, avoids) if values or avoids else None,
        undirected=meta.undirected,
        fold_case=meta.fold_case,
    )


def _marks(graph: Graph, events: Iterable[Event], spellings: Mapping[str, set[str]]) -> set[int]:
    marks = {sync_mark(*row) for row in exclusion_rows(graph)}
    for event in events:
        if event.kind in EXCLUSION_KINDS:
            targets: Any = (
                spellings[event.target] if event.kind in PAIR_KINDS and event.target else [event.target]
            )
            marks.update(sync_mark(event.kind, *pair) for pair in product(spellings[event.source], targets))
    return marks
