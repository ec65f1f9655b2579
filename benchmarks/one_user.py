"""`suggest` with no server: cold against a bare Python start, and warm against a Counter over NetworkX.

Cold is the whole process, the median of 9 runs that take turns with `python -c "import numpy, typer"`.
Warm is 2,000 random users on an open store, each timed once after 200 others, with the rows fully built.
The typical user has the median number of two-hop paths.
"""

import random
import sys
from statistics import mean, median, quantiles

import networkx as nx

import fofgraph
from benchmarks.graphs import PUBLIC, UNTUNED_SEED, by_work, synthetic
from benchmarks.measure import FOFGRAPH, print_table, run_process, timed
from benchmarks.suggest_all_peers import most_common
from benchmarks.textbook import scratch_home


def cold_rows(name, home, users):
    for kind, user in (("typical", users[len(users) // 2]), ("heaviest", users[0])):
        commands = (FOFGRAPH, "suggest", user), (sys.executable, "-c", "import numpy, typer")
        runs = [
            [run_process(*each, env={"FOFGRAPH_HOME": str(home)}).seconds for each in commands]
            for _ in range(9)
        ]
        ours, bare = map(median, zip(*runs, strict=True))
        yield name, kind, f"{1000 * ours:.0f}", f"{1000 * bare:.0f}", f"{ours / bare:.1f}x"


def warm_row(name, store, users):
    graph, ids = store.graph(), list(store.graph().ids)
    theirs = nx.DiGraph()
    theirs.add_nodes_from(ids)
    for number, user in enumerate(ids):
        theirs.add_edges_from((user, ids[other]) for other in graph.follows.of(number).tolist())
    sample = random.Random(UNTUNED_SEED).sample(users, 2200)
    ours = [timed(fofgraph.suggest, store, user) for user in sample][200:]
    counter = [timed(most_common, theirs, user, 10) for user in sample][200:]
    assert [[row.mutuals for row in rows] for _, rows in ours] == [[n for _, n in top] for _, top in counter]
    micros = [[1e6 * seconds for seconds, _ in runs] for runs in (ours, counter)]
    cells = [
        f"{mean(each):,.0f} / {median(each):,.0f} / {quantiles(each, n=100)[98]:,.0f}" for each in micros
    ]
    return name, *cells, f"{mean(micros[1]) / mean(micros[0]):.1f}x"


if __name__ == "__main__":
    graphs = {
        "Twitter": PUBLIC["Twitter"][0],
        "Synthetic": synthetic(seed=UNTUNED_SEED),
        "Synthetic, text ids": synthetic(seed=UNTUNED_SEED, text_ids=True),
    }
    cold, warm = [], []
    for name, path in graphs.items():
        with scratch_home() as (home, _), fofgraph.open_store(home) as store:
            fofgraph.load(store, path)
            users = by_work(store.graph())
            warm.append(warm_row(name, store, users))
            cold += cold_rows(name, home, users)
    print_table(("graph", "user", "cold `suggest`, ms", "bare start, ms", "ratio"), cold)
    print_table(("graph", "warm `suggest`, µs: mean / p50 / p99", "Counter, µs", "ratio of means"), warm)
