"""Reads Pajek networks."""

import re

from fofgraph.readers.graphs import check_size, graph_part
from fofgraph.readers.part import Part, Request
from fofgraph.readers.source import Source


def _sections(request: Request, text: str) -> list[tuple[str, list[str]]]:
    sections: list[tuple[str, list[str]]] = []
    for line in map(str.strip, text.split("\n")):
        if line.startswith("*"):
            sections.append((line.lower(), []))
        elif sections and line and not line.startswith("%"):
            sections[-1][1].append(line)
    sections = [section for section in sections if not section[0].startswith("*network")]
    linked = all(re.match(r"\*(?:arcs|edges)(?:list)?\b", title) for title, _ in sections[1:])
    if not (sections and re.fullmatch(r"\*vertices\s+[0-9]{1,12}", sections[0][0]) and linked):
        raise request.refusal(
            "is not one Pajek network of *Vertices with *Arcs or *Edges; save it as that, or as GraphML"
        )
    return sections


def _pairs(title: str, lines: list[str]) -> list[tuple[int, int]]:
    last = None if re.match(r"\*\w+list", title) else 2
    rows = [[int(word) for word in line.split()[:last]] for line in lines]
    return [(row[0], other) for row in rows for other in (row[1:] if last is None else [row[1]])]


def read_pajek(source: Source) -> Part:
    """NetworkX's parser takes *Edges after *Arcs for arcs, and merges vertices that share a label."""
    import networkx as nx

    request = source.request
    (vertices, named), *sections = _sections(request, source.text())
    users = int(vertices.split()[1])
    check_size(request, users * 10, 5 * sum(len(lines) for _, lines in sections) + 5 * len(named))
    directed = any(lines for title, lines in sections if title.startswith("*arcs"))
    graph = nx.empty_graph(range(1, users + 1), nx.MultiDiGraph if directed else nx.MultiGraph)
    with request.parsing("Pajek"):
        labels = nx.parse_pajek([f"*vertices {len(named)}", *named]).nodes(data="id")
        graph.add_nodes_from((int(number), {"label": label}) for label, number in labels)
        for title, lines in sections:
            pairs = _pairs(title, lines)
            graph.add_edges_from(
                pairs + [(b, a) for a, b in pairs if directed and title.startswith("*edges")]
            )
    if len(graph) > users:
        raise request.refusal(f"names vertices beyond the {users:,} that it counts; mend its *Vertices line")
    return graph_part(request, graph, "Pajek", "label")
