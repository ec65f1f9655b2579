"""Every command and Python function, in both stores, on graphs of five sizes and kinds.

A command is a whole process, with its peak memory; Neo4j's own memory is not in it. A function is called on
an open store. Each runs twice and the quicker run counts, but for loads and whatever takes over 3 seconds.
`train`, `evaluate` and --write-back, which take minutes on the large graphs, run on the smaller ones alone.
Name a store, `snapshot` or `neo4j`, and then perhaps graphs, to run only those.
"""

import sys
from pathlib import Path

import fofgraph
from benchmarks.graphs import PUBLIC, UNTUNED_SEED, by_work, synthetic
from benchmarks.measure import FOFGRAPH, print_table, run_process, timed
from benchmarks.textbook import scratch_home

GRAPHS = {
    "13 users": lambda: Path(__file__).parents[1] / "import" / "community.csv",
    "Twitter": lambda: PUBLIC["Twitter"][0],
    "40,000": lambda: synthetic(40_000, UNTUNED_SEED),
    "400,000": lambda: synthetic(400_000, UNTUNED_SEED),
    "400,000, text ids": lambda: synthetic(400_000, UNTUNED_SEED, text_ids=True),
}
SLOW_JOBS = {"snapshot": ("train", "evaluate"), "neo4j": ("suggest-all --write-back",)}


def shown(seconds):
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{1000 * seconds:.2g} ms"


def measure(path, kind, slow_jobs):
    """Seconds and megabytes (None for a function), by job."""
    found = {}

    def record(name, run, again=True):
        found[name] = min(found.get(name, (float("inf"),)), run())
        if again and found[name][0] < 3:
            record(name, run, again=False)

    def command(name, *arguments, again=True):
        record(
            f"`{name}`",
            lambda: run_process(FOFGRAPH, *arguments, env={"FOFGRAPH_HOME": str(home)})[:2],
            again,
        )

    def function(name, call, again=True):
        record(f"Python `{name}`", lambda: (timed(call)[0], 0), again)

    with scratch_home() as (home, _):
        command("load", "load", path, *(["--neo4j"] if kind == "neo4j" else []), again=False)
        with fofgraph.open_store(home) as store:
            users, out = by_work(store.graph()), home / "out.parquet"
            for label, user in (("typical", users[len(users) // 2]), ("heaviest", users[0])):
                candidate = fofgraph.suggest(store, user)[0].candidate
                command(f"suggest`, `{label}", "suggest", user)
                command(f"explain`, `{label}", "explain", user, candidate)
                function(f"suggest`, `{label}", lambda user=user: fofgraph.suggest(store, user))
                function(f"explain`, `{label}", lambda pair=(user, candidate): fofgraph.explain(store, *pair))
            command(
                "suggest --score adamic-adar", "suggest", users[len(users) // 2], "--score", "adamic-adar"
            )
            command("suggest --html", "suggest", users[len(users) // 2], "--html", home / "page.html")
            command("suggest-all", "suggest-all", "-o", out)
            function("suggest_all", lambda: fofgraph.suggest_all(store).to_arrow())
            command("stats", "stats")
            function("stats", lambda: fofgraph.stats(store))
            command("export", "export", "-o", out)
            function("export", lambda: fofgraph.export(store, out))
            function("load`, `unchanged", lambda: fofgraph.load(store, path), again=False)
            for user in users[-2:]:
                command("add follow", "add", "follow", user, users[0], again=False)
                command("remove follow", "remove", "follow", user, users[0], again=False)
                command("add follow`, `a new user", "add", "follow", f"new-{user}", users[0], again=False)
                command("remove user", "remove", "user", f"new-{user}", again=False)
                function("add", lambda user=user: fofgraph.add(store, "block", user, users[0]), again=False)
                function(
                    "remove", lambda user=user: fofgraph.remove(store, "block", user, users[0]), again=False
                )
        for job in slow_jobs:
            command(job, *job.split(), again=False)
    return found


def rows(results):
    for job in dict.fromkeys(job for found in results.values() for job in found):
        cells = [found.get(job) for found in results.values()]
        texts = [
            "" if not cell else shown(cell[0]) + (f", {cell[1]:,.0f} MB" if cell[1] else "") for cell in cells
        ]
        small, large = (results.get(size, {}).get(job) for size in ("40,000", "400,000"))
        label = job.replace("`, `", "`, ", 1).removesuffix("`") if "`, `" in job else job
        yield label, *texts, f"{large[0] / small[0]:.1f}x" if small and large else ""


if __name__ == "__main__":
    for kind in sys.argv[1:2] or SLOW_JOBS:
        results = {
            name: measure(GRAPHS[name](), kind, SLOW_JOBS[kind] if name in ("Twitter", "40,000") else ())
            for name in sys.argv[2:] or GRAPHS
        }
        print_table((kind, *results, "time at 10x"), rows(results))
