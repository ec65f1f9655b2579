"""Joins what was read from each input into one graph."""

import sys
from pathlib import Path
from typing import Any

import polars as pl

from fofgraph.model.build import build_graph
from fofgraph.model.graph import Kind
from fofgraph.model.progress import Progress
from fofgraph.model.reading import Reading
from fofgraph.readers.dataset import Dataset


def assemble(kind: Kind, data: Any, reading: Reading, progress: Progress) -> Dataset:
    paths = [data] if isinstance(data, str | Path) else data
    lines = pl.concat(pl.read_lines(sys.stdin.buffer.read() if p == "-" else p) for p in paths)["line"]
    lines = lines.filter(~lines.str.contains(r"^(?:[#%]|\s*$|id_1,|source,|follower,)"))
    cells = (lines.str.to_lowercase() if reading.case == "fold" else lines).str.extract_all(r"[^\s,:]+")
    rows = pl.DataFrame({"source": cells.list.first(), "target": cells.list.slice(1)})
    pairs = rows.explode("target").drop_nulls()
    tables = {"user": rows.select("source"), kind: pairs if len(pairs) else rows.select("source")}
    graph, dropped = build_graph(tables, undirected=reading.undirected, fold_case=reading.case == "fold")
    sample = tuple(pairs.head(5).rows())
    return Dataset(graph=graph, rows=len(pairs), repeats=dropped.repeats, sample=sample)
