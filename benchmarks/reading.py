"""How long `fofgraph load` takes to read a file into the snapshot, beside igraph's `Read_Ncol`.

Every figure is of a whole process, from its start to its exit, with its peak resident memory. fofgraph
runs five times, each into an empty home, and the median is shown; it also drops repeats, puts the ids in
order and writes the snapshot. igraph runs once, and only reads. The files are in the page cache.

The large graph is the synthetic one, as an edge list of numbers, with two kinds of text id, and as adjacency lists.
The small one is made in the same way with a tenth of the users. All readings of a graph have to agree on
its numbers of users and follows.
"""

import json
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import polars as pl

from benchmarks.graphs import synthetic
from benchmarks.measure import FOFGRAPH, Run, print_table, run_process

RUNS = 5
IGRAPH = """
import igraph, sys
graph = igraph.Graph.Read_Ncol(sys.argv[1], names=True, weights=False, directed=True)
print(graph.vcount(), graph.ecount())
"""


class Reading(NamedTuple):
    run: Run
    counts: tuple[int, ...]  # users and follows


def as_lists(edges: Path) -> Path:
    path = edges.with_suffix(".lists.txt")
    if not path.exists():
        pairs = pl.read_csv(
            edges, separator="\t", has_header=False, infer_schema=False, new_columns=["a", "b"]
        )
        lists = pairs.group_by("a", maintain_order=True).agg(pl.col("b").str.join(","))
        lists.write_csv(draft := path.with_suffix(".part"), separator="\t", include_header=False)
        draft.replace(path)
    return path


def with_handles(edges: Path) -> Path:
    path = edges.with_suffix(".handles.txt")
    if not path.exists():
        path.write_bytes(
            b"user_" + edges.read_bytes().strip().replace(b"\t", b"\tuser_").replace(b"\n", b"\nuser_")
        )
    return path


def load(path: Path) -> Reading:
    with tempfile.TemporaryDirectory() as scratch:
        homes = [{"FOFGRAPH_HOME": f"{scratch}/{number}", "NEO4J_URI": ""} for number in range(RUNS)]
        runs = sorted(run_process(FOFGRAPH, "load", path, env=home) for home in homes)
        stats = json.loads(run_process(FOFGRAPH, "stats", "--format", "json", env=homes[0]).stdout)
    return Reading(runs[RUNS // 2], (stats["users"], stats["follows"]))


def read_with_igraph(path: Path) -> Reading:
    run = run_process(sys.executable, "-c", IGRAPH, path)
    return Reading(run, tuple(map(int, run.stdout.split())))


def row(name: str, reading: Reading, base: Reading) -> tuple[str, ...]:
    seconds, megabytes, _ = reading.run
    ratio = seconds / base.run.seconds
    return name, f"{reading.counts[1]:,}", f"{seconds:.2f} s", f"{ratio:.2f}x", f"{megabytes:,.0f} MB"


def main() -> None:
    edges = load(synthetic())
    others = {
        "fofgraph, adjacency lists": load(as_lists(synthetic())),
        "fofgraph, ids like `user_123`": load(with_handles(synthetic())),
        "fofgraph, ids like `member_123@example.org`": load(synthetic(text_ids=True)),
        "igraph `Read_Ncol`, edge list": read_with_igraph(synthetic()),
    }
    if wrong := {name: other.counts for name, other in others.items() if other.counts != edges.counts}:
        raise SystemExit(f"The edge list gave {edges.counts} users and follows, but: {wrong}")
    header = ["Follows", "Time", "Ratio to the first", "Peak memory"]
    readings = {"fofgraph, edge list": edges, **others}
    print_table(["Reader", *header], (row(name, each, edges) for name, each in readings.items()))

    small = load(synthetic(40_000))
    print_table(["Growth", *header], [row("40,000 users", small, small), row("400,000 users", edges, small)])


if __name__ == "__main__":
    main()
