"""Writes a graph in each format, through the library that owns it where there is one."""

import bz2
import csv
import gzip
import io
import json
import lzma

import networkx as nx
import polars as pl
import pyarrow as pa
import xlsxwriter


def delimited(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode()


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"strings_to_formulas": False, "default_date_format": "d/m/yy"}) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return file.getvalue()


def written_by(write, *before, **options):
    file = io.BytesIO()
    write(*before, file, **options)
    return file.getvalue()


def _table(graph):
    return [("followee", "note", "follower"), *((b, "x", a) for a, b in graph.edges)]


def _records(graph):
    return [{"source": a, "target": b} for a, b in graph.edges]


def _pajek(graph):
    places = {node: place for place, node in enumerate(graph, 1)}
    labels = [f'{place} "{node}"' for node, place in places.items()]
    arcs = [f"{places[a]} {places[b]}" for a, b in graph.edges]
    return "\n".join([f"*Vertices {len(graph)}", *labels, "*Arcs", *arcs]).encode()


# These keep only the users who have a follow.
TABLES = {
    "csv": lambda graph: delimited(_table(graph)),
    "quoted": lambda graph: delimited(_table(graph), delimiter=";", quoting=csv.QUOTE_ALL),
    "tsv": lambda graph: delimited(_table(graph), delimiter="\t", lineterminator="\n"),
    "pipes": lambda graph: delimited(_table(graph), delimiter="|"),
    "spaces": lambda graph: delimited(_table(graph), delimiter=" "),
    "no header": lambda graph: delimited(graph.edges, quoting=csv.QUOTE_ALL),
    "gzip": lambda graph: gzip.compress(delimited(_table(graph)), mtime=0),
    "bz2": lambda graph: bz2.compress(delimited(_table(graph))),
    "xz": lambda graph: lzma.compress(delimited(_table(graph))),
    "zstd": lambda graph: pa.compress(delimited(_table(graph)), "zstd", asbytes=True),
    "json": lambda graph: json.dumps(_records(graph), indent=1).encode(),
    "json pairs": lambda graph: json.dumps([*graph.edges]).encode(),
    "jsonl": lambda graph: "\n".join(map(json.dumps, _records(graph))).encode(),
    "parquet": lambda graph: written_by(pl.DataFrame(_records(graph)).write_parquet),
    "xlsx": lambda graph: workbook(follows=_table(graph)),
}
GRAPHS = {
    "json lists": lambda graph: json.dumps(nx.to_dict_of_lists(graph)).encode(),
    "node-link": lambda graph: json.dumps(nx.node_link_data(graph, edges="links")).encode(),
    "graphml": lambda graph: written_by(nx.write_graphml, graph),
    "gexf": lambda graph: written_by(nx.write_gexf, graph),
    "gml": lambda graph: written_by(nx.write_gml, graph),
}


def _lists(lead, separator, end=""):
    return lambda graph: "".join(f"{a}{lead}{separator.join(graph[a])}{end}\n" for a in graph).encode()


# These have no way to quote an id, or only a partial one.
PLAIN = {
    "edge list": lambda graph: written_by(nx.write_edgelist, graph),
    "adjlist": lambda graph: written_by(nx.write_adjlist, graph),
    "tab lists": _lists("\t", ","),
    "colon lists": _lists(": ", " "),
    "arrow lists": _lists(" -follows-> [", " ", "]"),
    "pajek": _pajek,
}
