"""What a filter costs on the GitHub graph with its real profiles, for one user and for everyone."""

import random

import fofgraph
from benchmarks.graphs import DATA, PUBLIC
from benchmarks.measure import print_table, timed

FILTERS = {
    "none": {},
    "`--where ml_target=1`, which a quarter pass": {"where": "ml_target=1"},
    "`--where ml_target=0`": {"where": "ml_target=0"},
    "`--same ml_target`": {"same": "ml_target"},
}


def rows():
    graph = fofgraph.read(PUBLIC["GitHub"][0], users=DATA / "musae_git_target.csv", undirected=True)
    users = random.Random(0).sample(list(graph.graph.ids), 2000)

    def one_by_one(options):
        return timed(lambda: [len(fofgraph.suggest(graph, user, **options)) for user in users])[0] / len(
            users
        )

    def everyone(options):
        return timed(lambda: sum(map(len, fofgraph.suggest_all(graph, **options).frames())))[0]

    rounds = [{name: (one_by_one(each), everyone(each)) for name, each in FILTERS.items()} for _ in range(5)]
    best = {
        name: [min(times) for times in zip(*(each[name] for each in rounds), strict=True)] for name in FILTERS
    }
    for name, (one, all_) in best.items():
        yield (
            name,
            f"{one * 1e6:.0f} µs, {one / best['none'][0]:.2f}x",
            f"{all_ * 1e3:.0f} ms, {all_ / best['none'][1]:.2f}x",
        )


if __name__ == "__main__":
    print_table(("Filter", "One user", "Everyone"), rows())
