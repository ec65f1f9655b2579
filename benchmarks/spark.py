"""The Spark engine: `python -m benchmarks.spark [textbook] [memory] [estimate] [skewed]`, by default the first three.

Every answer is compared with the sparse engine's. docs/spark.md says what each part measures.
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.graphs import PUBLIC, UNTUNED_SEED, synthetic
from benchmarks.measure import print_table, run_process, timed
from benchmarks.released import released
from benchmarks.spark_baseline import write_textbook_suggestions
from benchmarks.spark_cluster import standalone_cluster
from benchmarks.spark_estimate import FOLLOWS_EACH, print_estimate, write_uniform
from benchmarks.spark_runs import check, fofgraph_job, in_new_jvm, largest_worker
from fofgraph.readers import read

# Runs in release 0.1.1's tree, with its own benchmark's helpers.
RELEASED = """
import os, sys
from benchmarks.spark import fofgraph_job, run_jobs
runs = [(os.path.abspath(sys.argv[1]), f"{sys.argv[2]}/{turn}") for turn in range(3)]
os.chdir(os.environ["PYTHONPATH"])  # Spark's workers import from their working folder first
print(*sorted((cost.seconds, cost.shuffled) for cost in run_jobs("local[2]", {}, True, fofgraph_job, runs))[1])
"""


def textbook(folder):
    path = PUBLIC["Twitter"][0]

    def middle(job, name, turns, warm=True):
        outs = [folder / f"{name} {turn}" for turn in range(turns)]
        cost = sorted(in_new_jvm(job, [(path, out) for out in outs], warm=warm))[turns // 2]
        check(read(path).graph, *outs)
        return cost.seconds, sum(cost.shuffled)

    def rows():
        yield "fofgraph, warm", *middle(fofgraph_job, "warm", 3)
        old = run_process(
            sys.executable, "-P", "-c", RELEASED, path, folder, env={"PYTHONPATH": str(released())}
        )
        yield "0.1.1, warm", *map(float, old.stdout.split())
        yield "fofgraph, first job of the session", *middle(fofgraph_job, "first", 1, warm=False)
        yield "self-join, warm", *middle(write_textbook_suggestions, "join", 1)

    cells = ((name, f"{seconds:.1f}", f"{shuffled / 1e6:,.0f}") for name, seconds, shuffled in rows())
    print_table(("Twitter on local[2]", "seconds", "MB shuffled"), cells)


def memory(folder, users=50_000):
    def rows():
        for ids, text in (("nine digits", False), ("text", True)):
            path = write_uniform(folder / f"{ids}.tsv", users, text=text)
            outs = {size: folder / f"{ids} {size}" for size in (None, "10MB")}
            for size, out in outs.items():
                whole, [cost] = timed(in_new_jvm, fofgraph_job, [(path, out, size)], warm=False)
                per_path = sum(cost.shuffled) / (users * FOLLOWS_EACH**2)
                yield ids, size or "ample", cost.slices, f"{whole:.0f}", f"{per_path:.2f}"
            check(read(path).graph, *outs.values())

    print_table(("ids", "task memory", "slices", "seconds, whole process", "bytes shuffled a path"), rows())


def skewed(folder, users=4_000_000):
    path, out = synthetic(users, UNTUNED_SEED), folder / "skewed"
    with (
        standalone_cluster(folder / "cluster", {"spark.executor.memory": "2g"}) as cluster,
        largest_worker() as sizes,
    ):
        [cost] = in_new_jvm(
            fofgraph_job, [(path, out)], warm=False, master=cluster.url, environment=cluster.environment
        )
    graph = read(path).graph
    figures = {
        "follows": len(graph.follows),
        "most followers": graph.followers.max(),
        "most following": graph.following.max(),
        "slices": cost.slices,
        "seconds": cost.seconds,
        "MB shuffled": sum(cost.shuffled) / 1e6,
        "MB of the largest Python": max(sizes) / 1e6,
    }
    print_table(list(figures), [[f"{figure:,.0f}" for figure in figures.values()]])
    check(graph, out)


PARTS = {"textbook": textbook, "memory": memory, "estimate": print_estimate, "skewed": skewed}

if __name__ == "__main__":
    for part in sys.argv[1:] or list(PARTS)[:3]:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[part](Path(scratch))
