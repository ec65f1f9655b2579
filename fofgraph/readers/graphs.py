"""Reads NetworkX graphs and SciPy matrices, and the file formats that those libraries parse."""

import io
import re
import warnings
from collections import Counter
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from fofgraph.base.text import cited
from fofgraph.readers.part import Part, Request, numbered
from fofgraph.readers.source import Source

# A header can claim any size. Users without a follow are limited, so that a few bytes cannot fill memory.
MAX_LONE_USERS = 10_000_000


def graph_part(request: Request, graph: Any, format_name: str, label: str | None = None) -> Part:
    """Users are the nodes as text, or their `label` attribute if that names each one once."""
    names = [str(node) for node in graph]
    labels = [str(name).strip() for _, name in graph.nodes(data=label, default="")] if label else []
    if labelled := bool(labels) and all(labels) and len(set(labels)) == len(names):
        names = labels
    if len(set(map(str.strip, names))) < len(names):
        twice = Counter(map(str.strip, names)).most_common(1)[0][0]
        raise request.refusal(f"has two nodes that are both {cited(twice)} as text; rename one")
    places = {node: place for place, node in enumerate(graph)}
    ends = np.fromiter(map(places.__getitem__, chain.from_iterable(graph.edges())), np.int64)
    users = pl.Series("source", names, pl.String)
    pairs = pl.DataFrame({"source": users.gather(ends[::2]), "target": users.gather(ends[1::2])})
    direction = "an edge's source {verb} its target" + (
        f", and users are named by their {label}" if labelled else ""
    )
    batches = [numbered(pairs), numbered(users.to_frame())] if request.pairs else [numbered(users.to_frame())]
    return Part(format_name, direction, batches, "item", not graph.is_directed())


def check_size(request: Request, users: int, entries: int) -> None:
    if users > MAX_LONE_USERS + 2 * entries:
        raise request.refusal(
            f"claims {users:,} users, and the limit for those with no follows is {MAX_LONE_USERS:,}; give an edge list"
        )


def matrix_part(request: Request, matrix: Any, format_name: str, first_id: int = 0) -> Part:
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        shape = " by ".join(map(str, matrix.shape))
        raise request.refusal(
            f"is {shape}, so its rows and columns are not the same users; give a square matrix"
        )
    check_size(request, matrix.shape[0], matrix.nnz)
    sources, targets = (ends.astype(np.uint32) + first_id for ends in matrix.nonzero())
    users = np.arange(first_id, first_id + matrix.shape[0], dtype=np.uint32)
    frames = pl.DataFrame({"source": sources, "target": targets}), pl.DataFrame({"source": users})
    return Part(
        format_name, f"a row {{verb}} its columns, counted from {first_id}", map(numbered, frames), "entry"
    )


def read_matrix_market(source: Source) -> Part:
    from scipy import io as scipy_io
    from scipy import sparse

    request, text = source.request, source.text().strip().encode() + b"\n"
    with request.parsing("MatrixMarket"):
        rows, columns, entries, storage, _, symmetry = scipy_io.mminfo(io.BytesIO(text))
        if entries > len(text) or (storage == "array" and rows * columns > len(text)) or b"\0" in text:
            raise request.refusal(
                "is damaged or cut short: it lacks entries that its header counts; fetch it again"
            )
        check_size(request, max(rows, columns), entries)
        matrix = sparse.coo_array(scipy_io.mmread(io.BytesIO(text)))
    undirected = symmetry != "general"
    # SciPy has mirrored the entries, which would count as repeats.
    return replace(
        matrix_part(request, sparse.tril(matrix) if undirected else matrix, "MatrixMarket", 1),
        undirected=undirected,
    )


def _xml(source: Source) -> io.StringIO:
    text = source.text()
    if "<!ENTITY" in text:  # they can stand for other files, or for gigabytes
        raise source.request.refusal("defines XML entities, which are not expanded; save it without them")
    return io.StringIO(text.lstrip())


def read_graphml(source: Source) -> Part:
    import networkx as nx

    with source.request.parsing("GraphML"), warnings.catch_warnings(action="ignore"):
        graph = nx.read_graphml(_xml(source), force_multigraph=True)
    counted = all(re.fullmatch("n[0-9]+", str(node)) for node in graph)  # as igraph writes them
    return graph_part(source.request, graph, "GraphML", "name" if counted else None)


def read_gexf(source: Source) -> Part:
    import networkx as nx

    with source.request.parsing("GEXF"), warnings.catch_warnings(action="ignore"):
        graph = nx.read_gexf(_xml(source))
    return graph_part(source.request, graph, "GEXF")


def read_gml(source: Source) -> Part:
    import networkx as nx

    text = source.text()
    if not re.search(r"\bmultigraph\s+[01]", text):  # without it, NetworkX refuses a repeated edge
        text = re.sub(r"(?m)^\s*graph\s*\[", "graph [ multigraph 1 ", text, count=1)
    with source.request.parsing("GML"):
        graph = nx.parse_gml(text, label=None)
    label = "label" if any(name for _, name in graph.nodes(data="label")) else "name"
    return graph_part(source.request, graph, "GML", label)
