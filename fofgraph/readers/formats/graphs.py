"""Nodes and edges with attributes as a table: from NetworkX, GML and Pajek, and for the other graph formats."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

import polars as pl
lazy import networkx as nx

from fofgraph.base.text import cited
from fofgraph.graph.ids import normal_id
from fofgraph.readers.detect.names import name_of
from fofgraph.readers.formats.frames import frame_table
from fofgraph.readers.formats.matrices import check_size
from fofgraph.readers.formats.records import column_of, columns_of, keys_in
from fofgraph.readers.layout import Table
from fofgraph.readers.request import KEEP_ALL, Request
from fofgraph.readers.source import Source

type Nodes = Mapping[Any, Mapping[Any, Any]]
type Edges = Iterable[tuple[Any, Any, Mapping[Any, Any]]]

_LABELS = ("labels", "_labels")  # of Neo4j


def network_table(
    request: Request,
    format_name: str,
    nodes: Nodes,
    edges: Edges,
    undirected: bool | None,
    labels: Sequence[str] = (),
) -> Table:
    """Users go by the first of the attributes `labels` that names each one once, or else by their keys."""
    things = _things(request, nodes)
    people = {key: attributes for key, attributes in nodes.items() if key not in things}
    label = next((label for label in labels if _names_each_once(people, label)), None)
    users = column_of("id", [attributes[label] for attributes in people.values()] if label else [*people])
    if twice := [user for user, count in Counter(map(_as_id, users)).items() if count > 1]:
        raise request.refusal(
            "twin_nodes", f"has two nodes that are both {cited(twice[0])} as text; rename one"
        )
    names = dict(zip(people, users, strict=True)) | {key: f"{kind} {key}" for key, kind in things.items()}
    cells = list(chain.from_iterable(edges))  # millions of tuples would keep the garbage collector busy
    ends, records = [cells[0::3], cells[1::3]], cells[2::3]
    if undirected and request.reading.directed:
        ends, records = [ends[0] + ends[1], ends[1] + ends[0]], records * 2
    ids = [column_of(str(side), [*map(names.get, keys, keys, strict=True)]) for side, keys in enumerate(ends)]
    header, columns = _attributes(records, 2)
    for side, role in enumerate(("source", "target") if things else ()):
        header.append(f"{role}_type")
        columns.append(column_of(header[-1], [things.get(key, "user") for key in ends[side]]))
    keys, values = _attributes([*people.values()], 1, without=(label, "id", *_LABELS))
    if "name" not in keys:
        keys = ["name" if key == "label" else key for key in keys]
    profiles = {key: cells for key, cells in zip(keys, values, strict=True) if not cells.equals(users)}
    return frame_table(
        format_name,
        pl.DataFrame([*ids, *columns]),
        ["source", "target", *header],
        unit="edge",
        ids=(0, 1),
        direction="an edge's source {verb} its target"
        + f", and users are named by their {label}" * bool(label),
        undirected=undirected,
        nodes=pl.DataFrame({"id": users} | profiles),
    )


def _as_id(user: Any) -> str:
    return normal_id(str(user))


def _names_each_once(nodes: Nodes, label: str) -> bool:
    names = {_as_id(name) for each in nodes.values() if isinstance(name := each.get(label), str | int)}
    return len(names - {""}) == len(nodes) > 0


def _attributes(
    records: list[Mapping[Any, Any]], first: int, without: Any = ()
) -> tuple[list[str], list[pl.Series]]:
    """The names and the columns, less any that Polars cannot hold."""
    names: list[str] = []
    columns: list[pl.Series] = []
    for key in keys_in(records):
        with suppress(UnicodeError):
            if key not in without:
                columns += columns_of(records, {str(first + len(columns)): key})
                names.append(str(key))
    return names, columns


def _things(request: Request, nodes: Nodes) -> dict[Any, str]:
    """The nodes that are not people, each with what it is."""
    nodes = {key: attributes for key, attributes in nodes.items() if attributes}
    sides = {str(attributes.get("bipartite", "")) for attributes in nodes.values()}
    if sides >= {"0", "1"} and request.kind == "follow" and not request.reading.keeps_all:
        raise request.refusal(
            "not_people", t"links two kinds of thing (bipartite); choose another network, or give {KEEP_ALL}"
        )
    for key in (*_LABELS, "type", "kind", "node_type"):
        kinds = {node: kind for node, each in nodes.items() if isinstance(kind := each.get(key), str)}
        people = {kind for kind in {*kinds.values()} if any(name_of(k).is_person for k in kind.split(":"))}
        others = {
            kind
            for kind in {*kinds.values()} - people
            if (people and key in _LABELS) or name_of(kind).is_thing
        }
        if others and len({*kinds.values()}) > len(others):
            return {node: kind.strip(":") for node, kind in kinds.items() if kind in others}
    return {}


def networkx_table(request: Request, format_name: str, graph: Any, labels: Sequence[str] = ()) -> Table:
    nodes, edges = dict(graph.nodes(data=True)), graph.edges(data=True)
    return network_table(request, format_name, nodes, edges, not graph.is_directed(), labels)


def mixed_table(
    request: Request, format_name: str, nodes: Nodes, arcs: list[Any], both_ways: list[Any], **rest: Any
) -> Table:
    """Beside edges that go one way, each of the others is two follows."""
    back = [(b, a, attributes) for a, b, attributes in both_ways if arcs]
    return network_table(request, format_name, nodes, [*arcs, *both_ways, *back], not arcs, **rest)


def read_gml(source: Source) -> Table:
    text = source.text()
    if not re.search(r"\bmultigraph\s+[01]", text):  # without it, NetworkX refuses a repeated edge
        text = re.sub(r"(?m)^\s*graph\s*\[", "graph [ multigraph 1 ", text, count=1)
    with source.request.parsing("GML"):
        graph = nx.parse_gml(text, label=None)
    label = "label" if any(name for _, name in graph.nodes(data="label")) else "name"
    return networkx_table(source.request, "GML", graph, [label])


def read_pajek(source: Source) -> Table:
    """NetworkX's parser takes *Edges after *Arcs for arcs, drops relations, and merges vertices of one label."""
    request = source.request
    lines = [line for line in map(str.strip, source.text().split("\n")) if line and not line.startswith("%")]
    parts = re.split(
        r"(?m)^(\*.*)", "\n".join(line for line in lines if not line.lower().startswith("*network"))
    )
    titles, bodies = parts[1::2], [body.strip().splitlines() for body in parts[2::2]]
    size = re.fullmatch(r"(?i)\*vertices\s+([0-9]{1,12})(\s+[0-9]+)?", "".join(titles[:1]))
    if size and size[2]:
        raise request.refusal("not_people", "links two kinds of thing (two-mode); choose another network")
    if not size or not all(re.match(r"(?i)\*(?:arcs|edges)(?:list)?\b", title) for title in titles[1:]):
        raise request.refusal(
            "no_table",
            "is not one Pajek network of *Vertices with *Arcs or *Edges; save it as that, or as GraphML",
        )
    check_size(request, int(size[1]) * 10, 5 * len(lines))
    nodes: dict[int, Any] = dict.fromkeys(range(1, int(size[1]) + 1), frozendict())
    links: dict[bool, list[Any]] = {True: [], False: []}
    with request.parsing("Pajek"):
        labelled = re.findall(r'(?m)^([0-9]+)[ \t]+(?:"(.*?)"(?!\S)|(\S+))', "\n".join(bodies[0]))
        nodes |= {int(number): {"label": quoted or bare} for number, quoted, bare in labelled}
        for title, body in zip(titles[1:], bodies[1:], strict=True):
            links[title.lower().startswith("*arcs")] += _pajek_links(title, body)
    ends = {end for each in links.values() for link in each for end in link[:2]}
    if len(ends | {*nodes}) > int(size[1]):
        raise request.refusal(
            "damaged_file",
            f"names vertices beyond the {int(size[1]):,} that it counts; mend its *Vertices line",
        )
    return mixed_table(request, "Pajek", nodes, links[True], links[False], labels=["label"])


def _pajek_links(title: str, lines: list[str]) -> Iterator[tuple[int, int, dict[str, Any]]]:
    """A relation is given in the title, as in `*Arcs :2 "likes"`, or by its number in front of a line."""
    named = re.search(r':\s*([0-9]+)\s*"?([^"]*)', title)
    for cells in map(str.split, lines):
        relation = cells.pop(0)[:-1] if cells[0].endswith(":") else named and (named[2] or named[1])
        shared = {"relation": relation} if relation else {}
        if re.match(r"(?i)\*\w+list", title):
            yield from ((int(cells[0]), int(other), shared) for other in cells[1:])
        else:
            weight = "".join(cell for cell in cells[2:3] if cell[-1].isdigit())
            yield int(cells[0]), int(cells[1]), (shared | {"weight": weight}) if weight else shared
