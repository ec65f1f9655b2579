"""How long `fofgraph load` takes to read a file into the snapshot, beside 0.1.1 and igraph's `Read_Ncol`.

Every figure is of a whole process, from its start to its exit, with its peak resident memory. Files and releases
take turns, five times, each into an empty home, and the median is shown. fofgraph also drops repeats, puts the ids
in order and writes the snapshot. igraph runs once, and only reads. The files are in the page cache.

The graph is the synthetic one, in four forms. All readings have to agree on its numbers of users and follows.
"""

import json
import sys
import tempfile
from pathlib import Path

import polars as pl

from benchmarks.graphs import UNTUNED_SEED, synthetic
from benchmarks.measure import Run, print_table, run_process
from benchmarks.released import released

RUNS = 5
IGRAPH = """
import igraph, sys
graph = igraph.Graph.Read_Ncol(sys.argv[1], names=True, weights=False, directed=True)
print(graph.vcount(), graph.ecount())
"""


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


def with_status(edges: Path) -> Path:
    """With a column whose every value has to be looked at."""
    path = edges.with_suffix(".status.txt")
    if not path.exists():
        path.write_bytes(b"source\ttarget\tstatus\n" + edges.read_bytes().replace(b"\n", b"\taccepted\n"))
    return path


def load(path: Path, code: Path, counts: set[tuple[int, ...]] | None) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        home = {"FOFGRAPH_HOME": folder, "NEO4J_URI": "", "PYTHONPATH": str(code)}
        command = sys.executable, "-P", "-m", "fofgraph"
        run = run_process(*command, "load", path, env=home)
        if counts is not None:
            stats = json.loads(run_process(*command, "stats", "--format", "json", env=home).stdout)
            counts.add((stats["users"], stats["follows"]))
    return run


def shown(run: Run) -> str:
    return f"{run.seconds:.2f} s, {run.megabytes:,.0f} MB"


def main() -> None:
    edges = synthetic(seed=UNTUNED_SEED)
    files = {
        "Edge list": edges,
        "Edge list with a `status` column": with_status(edges),
        "Adjacency lists": as_lists(edges),
        "Ids like `member_123@example.org`": synthetic(seed=UNTUNED_SEED, text_ids=True),
    }
    codes, counts = (Path(__file__).parents[1], released()), set()
    turns = [(path, code) for path in files.values() for code in codes]
    rounds = [[load(*turn, None if number else counts) for turn in turns] for number in range(RUNS)]
    medians = [shown(sorted(runs)[RUNS // 2]) for runs in zip(*rounds, strict=True)]
    igraph = run_process(sys.executable, "-c", IGRAPH, edges)
    if len(counts := counts | {tuple(map(int, igraph.stdout.split()))}) > 1:
        raise SystemExit(f"The readers disagree on the numbers of users and follows: {counts}")
    rows = zip(files, medians[::2], medians[1::2], [shown(igraph), "", "", ""], strict=True)
    print_table([f"{counts.pop()[1]:,} follows", "fofgraph", "0.1.1", "igraph"], rows)


if __name__ == "__main__":
    main()
