"""`cypher/suggest.cypher` against the textbook query, on the home's own server.

Milliseconds through the driver, warm. For each user the queries take turns in a shuffled order, and the best
of three counts. "Average" is the mean of 300 random users; "heaviest" is that of the ten with the most paths.
Before that, 900 other users are asked in the same way, which is about when the JVM's compiler has settled.
`--extended` adds the textbook query with `via` and the exclusions, which takes minutes.
"""

import random
import sys
from statistics import mean

import fofgraph
from benchmarks import textbook
from benchmarks.graphs import PUBLIC, UNTUNED_SEED, by_work, synthetic
from benchmarks.measure import print_table, timed
from benchmarks.released import released
from fofgraph.stores.neo4j.schema import query_text


def milliseconds(run, queries, users):
    rng, best = random.Random(UNTUNED_SEED), {name: {} for name in queries}
    for user in users * 3:
        answers = {}
        for name in rng.sample(list(queries), len(queries)):
            seconds, answers[name] = timed(run, queries[name], user=user, top=10)
            best[name][user] = min(seconds, best[name].get(user, seconds))
        assert [row[2] for row in answers["ours"]] == [row[1] for row in answers["textbook"]]
        assert answers.get("extended", answers["ours"]) == answers["released"] == answers["ours"]
    return {name: 1000 * mean(times.values()) for name, times in best.items()}


def rows(graphs, extended):
    for name, (path, undirected) in graphs.items():
        queries = {"ours": query_text("suggest"), "textbook": textbook.SUGGEST, "count": textbook.COUNT_ONLY}
        queries["released"] = (released() / "cypher" / "suggest.cypher").read_text()
        if extended:
            queries["extended"] = textbook.SUGGEST_EXTENDED
        graph = fofgraph.read(path, undirected=undirected).graph
        users = by_work(graph)
        sample = random.Random(UNTUNED_SEED).sample(users, 1200)
        with textbook.scratch_home() as (home, server):
            with fofgraph.open_store(home, neo4j=True) as store:
                fofgraph.load(store, graph)
            with textbook.connected(server) as run:
                milliseconds(run, queries, sample[300:])
                for group, chosen in (("average", sample[:300]), ("heaviest", users[:10])):
                    times = milliseconds(run, queries, chosen)
                    ours = times.pop("ours")
                    others = [f"{time:.2f} ({time / ours:.2f}x)" for time in times.values()]
                    yield name, group, f"{ours:.2f}", *[*others, ""][:4]


if __name__ == "__main__":
    large = {name: PUBLIC[name] for name in ("Twitter", "Slashdot", "LiveJournal", "GitHub")}
    large["Synthetic"] = synthetic(seed=UNTUNED_SEED), False
    large["Synthetic, text ids"] = synthetic(seed=UNTUNED_SEED, text_ids=True), False
    chosen = {name: large[name] for name in [each for each in sys.argv[1:] if each in large] or large}
    print_table(
        ("graph", "users", "ours, ms", "textbook, ms", "count only, ms", "0.1.1, ms", "extended, ms"),
        rows(chosen, "--extended" in sys.argv),
    )
