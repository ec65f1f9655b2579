"""Suggestions for everyone, beside the fastest libraries: `python -m benchmarks.suggest_all [--huge]`.

1. Ranking. Every contender has a process of its own, the same threads (NetworkX can use only one) and the
   graph already in memory. Imports are not timed; all preparation for the query is. Each time is the best of
   the runs that start within two seconds. Peak memory is the whole process's, holding the whole answer.
   The answers must agree. Slow peers are left out where a graph has more two-hop paths than they can walk
   in about 20 seconds. This also draws docs/suggest-all.png.
2. File to Parquet, as whole processes, with the kernel compiled already.
3. The other scores, against the count with pruning turned off.

`--huge` does none of these, but loads 4,000,000 users into a new home and ranks them.
"""

import argparse
import json
import os
import sys
import tempfile
from functools import cache
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import polars as pl
lazy from matplotlib.figure import Figure

import fofgraph
from benchmarks.graphs import PUBLIC, SCRATCH, UNTUNED_SEED, public_graph, synthetic
from benchmarks.measure import FOFGRAPH, print_table, run_process, timed
from benchmarks.suggest_all_peers import CONTENDERS, fingerprint
from fofgraph.engines.sparse import bulk
from fofgraph.graph.ranking import Ranking
from fofgraph.graph.scores import FORMULA_SCORES

CHART = Path(__file__).parents[1] / "docs" / "suggest-all.png"
THREADS = len(os.sched_getaffinity(0))
OURS, RIVAL, *SLOW = CONTENDERS
MOST_PATHS = {"SciPy": 3e8, "GraphBLAS": 3e8, "DuckDB": 1.5e8, "NetworkX": 1.5e8}

# Every public graph of more than a quarter of a million follows.
LARGE = ["Twitter", "Slashdot", "LiveJournal", "GitHub", "Epinions"]
GRAPHS = [*LARGE, "Synthetic"]


class Result(NamedTuple):
    seconds: float
    megabytes: float
    fingerprint: list[int]

    def __str__(self):
        return f"{self.seconds:.3g} s, {self.megabytes:,.0f} MB"


@cache
def graph_named(name):
    return public_graph(name) if name in PUBLIC else fofgraph.read(synthetic(seed=UNTUNED_SEED)).graph


def paths_in(name):
    graph = graph_named(name)
    return int(graph.following.astype(np.int64) @ graph.followers)


def race(name, contenders, top, folder):
    """By contender, the result on one graph."""
    follows, arrays = graph_named(name).follows, folder / "graph.npz"
    np.savez(arrays, follows.offsets, follows.targets)
    worker = sys.executable, "-m", "benchmarks.suggest_all_peers"
    results = {
        contender: Result(*json.loads(run_process(*worker, contender, arrays, top, THREADS).stdout))
        for contender in contenders
        if paths_in(name) <= MOST_PATHS.get(contender, np.inf)
    }
    for contender, result in results.items():
        assert result.fingerprint == results[OURS].fingerprint, f"{contender} disagrees on {name}"
    return results


def ranking(contenders, top, folder):
    """Prints the table, and returns how many times longer each peer takes on each graph."""
    ratios = {}

    def rows():
        for name in GRAPHS:
            results = race(name, contenders, top, folder)
            ours = results.pop(OURS)
            ratios[name] = {peer: result.seconds / ours.seconds for peer, result in results.items()}
            cells = {peer: f"**{ratios[name][peer]:.1f}x** ({result})" for peer, result in results.items()}
            peers = [cells.get(peer, "too slow to run") for peer in contenders[1:]]
            yield name, f"{paths_in(name) / 1e6:,.0f}M", ours, *peers

    print_table([f"Top {top}, {THREADS} threads", "Two-hop paths", *contenders], rows())
    print(f"\nGeometric mean against {RIVAL}: {geometric_mean(row[RIVAL] for row in ratios.values()):.1f}x")
    return ratios


def draw(ratios, chart):
    figure = Figure((10, 4.2), dpi=120, layout="constrained")
    axes, peers = figure.subplots(), [RIVAL, *SLOW]
    for place, peer in enumerate(peers):
        bars = {i + (place - 2) / 6: row[peer] for i, row in enumerate(ratios.values()) if peer in row}
        axes.bar_label(axes.bar(list(bars), list(bars.values()), 1 / 6, label=peer), fmt="%.3g", fontsize=7)
    axes.set(yscale="log", ylabel="Time, as a multiple of fofgraph's", ylim=(1, None))
    axes.set_title(f"Top 10 for everyone on {THREADS} threads (no bar: too slow to run)")
    axes.set_xticks(range(len(ratios)), list(ratios))
    axes.yaxis.set_major_formatter("{x:g}x")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=len(peers), frameon=False)
    figure.savefig(chart)


def file_to_parquet(folder):
    source, ours, theirs = synthetic(seed=UNTUNED_SEED), folder / "ours.parquet", folder / "theirs.parquet"
    first = run_process(FOFGRAPH, "suggest-all", "--from", source, "-o", ours, "--threads", THREADS)
    second = run_process(sys.executable, "-m", "benchmarks.suggest_all_pipeline", source, theirs, THREADS)
    assert fingerprint_of(ours) == fingerprint_of(theirs), "The Parquet files disagree"
    runs = {OURS: first, f"Polars and {RIVAL}": second}
    print_table(
        ["Synthetic, file to Parquet", "Seconds", "Peak MB", "Ratio"],
        [
            (n, f"{r.seconds:.2f}", f"{r.megabytes:,.0f}", f"{r.seconds / first.seconds:.1f}x")
            for n, r in runs.items()
        ],
    )


def fingerprint_of(parquet):
    columns = pl.read_parquet(parquet, columns=["user", "candidate", "mutuals"]).cast(pl.Int64)
    users, candidates, mutuals = columns.to_numpy().T
    return fingerprint([(np.bincount(users), candidates, mutuals)])


def scores(name):
    def seconds(score):
        return min(timed(list, bulk.rank_users(graph_named(name), Ranking(score=score)))[0] for _ in range(3))

    with patch.object(bulk, "choose_hubs", return_value=()):
        plain = seconds("common")
    return name, f"{plain:.3g} s", *(f"{seconds(score) / plain:.2f}x" for score in FORMULA_SCORES)


def huge(folder, users=4_000_000):
    env, out = {"FOFGRAPH_HOME": str(folder / "home"), "NEO4J_URI": ""}, folder / "all.parquet"
    commands = {"load": [synthetic(users)], "suggest-all": ["-o", out]}
    runs = ((name, run_process(FOFGRAPH, name, *arguments, env=env)) for name, arguments in commands.items())
    rows = ((name, f"{run.seconds:.1f}", f"{run.megabytes:,.0f}") for name, run in runs)
    print_table([f"{users:,} users", "Seconds", "Peak MB"], rows)
    follows = json.loads(run_process(FOFGRAPH, "stats", "--format", "json", env=env).stdout)["follows"]
    print(f"\n{follows:,} follows; {pl.scan_parquet(out).select(pl.len()).collect().item():,} suggestions")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--huge", action="store_true")
    parser.add_argument("--chart", type=Path, default=CHART)
    options = parser.parse_args()
    SCRATCH.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=SCRATCH) as name:
        folder = Path(name)
        if options.huge:
            huge(folder)
            return
        draw(ranking(list(CONTENDERS), 10, folder), options.chart)
        ranking([OURS, RIVAL], 100, folder)
        file_to_parquet(folder)
    print_table(["Time against", "the count, unpruned", *FORMULA_SCORES], map(scores, LARGE))


if __name__ == "__main__":
    main()
