"""How long `fofgraph load` takes to read a file into the snapshot, beside igraph's `Read_Ncol`.

Every figure is of a whole process, from its start to its exit, with its peak resident memory. The files take
turns, eleven times, each into an empty home, and the median is shown. fofgraph also drops repeats, puts the ids
in order and writes the snapshot. igraph runs once, and only reads. The files are in the page cache.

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

from benchmarks.graphs import UNTUNED_SEED, synthetic
from benchmarks.measure import FOFGRAPH, Run, print_table, run_process

RUNS = 11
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
    with tempfile.TemporaryDirectory() as folder:
        home = {"FOFGRAPH_HOME": folder, "NEO4J_URI": ""}
        run = run_process(FOFGRAPH, "load", path, env=home)
        stats = json.loads(run_process(FOFGRAPH, "stats", "--format", "json", env=home).stdout)
    return Reading(run, (stats["users"], stats["follows"]))


def read_with_igraph(path: Path) -> Reading:
    run = run_process(sys.executable, "-c", IGRAPH, path)
    return Reading(run, tuple(map(int, run.stdout.split())))


def row(name: str, reading: Reading, base: Reading) -> tuple[str, ...]:
    seconds, megabytes, _ = reading.run
    ratio = seconds / base.run.seconds
    return name, f"{reading.counts[1]:,}", f"{seconds:.2f} s", f"{ratio:.2f}x", f"{megabytes:,.0f} MB"


def main() -> None:
    edges = synthetic(seed=UNTUNED_SEED)
    files = {
        "fofgraph, edge list": edges,
        "fofgraph, adjacency lists": as_lists(edges),
        "fofgraph, ids like `user_123`": with_handles(edges),
        "fofgraph, ids like `member_123@example.org`": synthetic(seed=UNTUNED_SEED, text_ids=True),
        "fofgraph, edge list of 40,000 users": synthetic(40_000, UNTUNED_SEED),
    }
    rounds = [[load(path) for path in files.values()] for _ in range(RUNS)]
    medians = [sorted(runs)[RUNS // 2] for runs in zip(*rounds, strict=True)]
    igraph = read_with_igraph(edges)
    if len(counts := {reading.counts for reading in [*medians[:-1], igraph]}) > 1:
        raise SystemExit(f"The readers disagree on the numbers of users and follows: {counts}")
    readings = dict(zip(files, medians, strict=True)) | {"igraph `Read_Ncol`, edge list": igraph}
    header = ["Reader", "Follows", "Time", "Ratio to the first", "Peak memory"]
    print_table(header, (row(name, each, medians[0]) for name, each in readings.items()))


if __name__ == "__main__":
    main()
