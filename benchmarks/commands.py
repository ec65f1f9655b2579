"""Every command, Python function and route, in both stores, on graphs of five sizes and kinds.

A command is a whole process, with its peak memory; Neo4j's own memory is not in it. A function is called on
an open store, and its memory is the most that it adds to the process, as Linux counts it. What can be repeated
runs twice and the quicker run counts, but for whatever takes over a second. A route is timed by a client on an
open connection to one worker, and its memory is the most that it adds to that worker.

Each graph is first measured bare, and then with a generated profile for every user. Learning reads the same
cache whatever the store, and sees no ids, so it runs on the snapshot with numeric ids.
"""

import argparse
import json
import re
import time
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode

import polars as pl

import fofgraph
from benchmarks.generator import profiles
from benchmarks.graphs import PUBLIC, UNTUNED_SEED, by_work, synthetic
from benchmarks.measure import FOFGRAPH, print_table, run_process, timed
from benchmarks.service_process import running_service
from benchmarks.textbook import scratch_home

GRAPHS = {
    "13 users": lambda: Path(__file__).parents[1] / "import" / "community.csv",
    "Twitter": lambda: PUBLIC["Twitter"][0],
    "40,000": lambda: synthetic(40_000, UNTUNED_SEED),
    "400,000": lambda: synthetic(400_000, UNTUNED_SEED),
    "400,000, text ids": lambda: synthetic(400_000, UNTUNED_SEED, text_ids=True),
}
STORES = ("snapshot", "neo4j")
FOR_SLOW_JOBS = ("Twitter", "40,000", "400,000")


def megabytes(field, pid):
    return int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def cost(work, pid="self"):
    """The seconds of the work, and the most memory that it adds to that process."""
    Path(f"/proc/{pid}/clear_refs").write_text("5")  # starts the peak afresh
    before = megabytes("VmRSS", pid)
    return timed(work)[0], megabytes("VmHWM", pid) - before


class Bench:
    """Keeps the seconds and megabytes of each job's quickest run."""

    def __init__(self, home):
        self.home, self.found = home, {}

    def command(self, name, *arguments, note="", again=True):
        def run():
            return run_process(FOFGRAPH, *name.split(), *arguments, env={"FOFGRAPH_HOME": str(self.home)})[:2]

        self.record(f"`{name}`{note}", run, again)

    def function(self, name, *arguments, then=lambda result: None, note="", again=True, **options):
        def run():
            return cost(lambda: then(getattr(fofgraph, name)(*arguments, **options)))

        self.record(f"Python `{name}`{note}", run, again)

    def record(self, job, run, again):
        self.found[job] = min(self.found.get(job, (float("inf"),)), run())
        if again and self.found[job][0] < 1:
            self.record(job, run, again=False)


def asking(bench, store, users):
    for note, user in ((", typical", users[len(users) // 2]), (", heaviest", users[0])):
        candidate = fofgraph.suggest(store, user)[0].candidate
        bench.command("suggest", user, note=note)
        bench.function("suggest", store, user, note=note)
        bench.command("suggest --score adamic-adar", user, note=note)
        bench.command("explain", user, candidate, note=note)
        bench.function("explain", store, user, candidate, note=note)
        bench.command("suggest --html", bench.home / "page.html", user, note=note)
        bench.function("suggest_page", store, fofgraph.suggest(store, user), note=note)
        bench.function("explain_page", fofgraph.explain(store, user, candidate), note=note)


def whole_graph(bench, store, path):
    out = bench.home / "out.parquet"
    bench.command("suggest-all", "-o", out)
    bench.function("suggest_all", store, then=lambda rows: rows.to_arrow())
    bench.command("stats")
    bench.function("stats", store)
    bench.command("export", "-o", out)
    bench.function("export", store, out)
    bench.function("read", path)
    bench.function("load", store, path, note=", unchanged")
    bench.command("sync", path, note=" of the file, unchanged")
    bench.function("sync", store, path, note=" of the file, unchanged")


def learning(bench, store, users):
    bench.command("evaluate")
    bench.function("evaluate", store)
    bench.command("train")
    bench.function("train", store)
    for note, user in ((", typical", users[len(users) // 2]), (", heaviest", users[0])):
        bench.command("suggest --score learned", user, note=note)
    bench.command("suggest-all --score learned", "-o", bench.home / "out.parquet")


def editing(bench, store, users):
    for user in users[-2:]:
        bench.command("add follow", user, users[0], again=False)
        bench.command("remove follow", user, users[0], again=False)
        bench.command("add follow", f"new-{user}", users[0], note=", a new user", again=False)
        bench.command("remove user", f"new-{user}", again=False)
        bench.function("add", store, "block", user, users[0], again=False)
        bench.function("remove", store, "block", user, users[0], again=False)
    bench.command("stats", note=", after an edit", again=False)


def applying(bench, store, users, count=10_000):
    def events(action):
        pairs = ((f"new-{i // 10}", users[i * 7919 % len(users)]) for i in range(count))
        return [{"action": action, "kind": "follow", "source": a, "target": b} for a, b in pairs]

    file = bench.home / "events.jsonl"
    file.write_text("".join(f"{json.dumps(event)}\n" for event in events("add")))
    bench.command("apply", file, note=f", {count:,} events", again=False)
    bench.function("apply", store, events("remove"), note=f", {count:,} events", again=False)


def from_a_file(bench, users):
    """One follow for each user, and then without them again."""
    file = bench.home / "more.csv"
    pl.DataFrame({"follower": users, "followee": pl.Series(users).shuffle(UNTUNED_SEED)}).write_csv(file)
    for action in ("add", "remove"):
        bench.command(f"{action} follow --from", file, note=", a row for each user", again=False)


def with_profiles(bench, store, path, users):
    file, out, user = bench.home / "profiles.csv", bench.home / "out.parquet", users[len(users) // 2]
    profiles(pl.Series(users), UNTUNED_SEED).write_csv(file)
    bench.command("load --users", file, path, "--replace", again=False)
    bench.command("add avoid", user, "1.example", again=False)
    fofgraph.apply(store, [{"action": "add", "kind": "profile", "source": user, "profile": {"posts": 1}}])
    for note, filters in (("", {}), (", two filters", {"where": "posts > 10", "same": "language"})):
        flags = [part for name, value in filters.items() for part in (f"--{name}", value)]
        bench.command("suggest", user, *flags, note=f", with names{note}")
        bench.function("suggest", store, user, **filters, note=f", with names{note}")
        bench.command("suggest-all", "-o", out, *flags, note=f", with names{note}")
    bench.command("suggest --follows", ",".join(users[1:4]))


def routes(bench, store, users):
    start = time.perf_counter()
    with running_service(bench.home, "--workers", 1) as service:
        pid, connection = service.workers()[0].pid, HTTPConnection(service.url.removeprefix("http://"))
        bench.found["`serve`, until it is warm"] = time.perf_counter() - start, megabytes("VmHWM", pid)

        def route(path, note="", body=None, **query):
            def ask():
                headers = {"Authorization": f"Bearer {service.token}"}
                connection.request(method, f"{path}?{urlencode(query)}", body and json.dumps(body), headers)
                response = connection.getresponse()
                text = response.read()
                assert response.status == 200, text

            method = "POST" if body else "GET"
            bench.record(f"`{method} {path}`{note}", lambda: cost(ask, pid), again=not body)

        for note, user in ((", typical", users[len(users) // 2]), (", heaviest", users[0])):
            route("/v1/suggestions", note, user=user)
            route("/v1/suggestions.html", note, user=user)
            route("/v1/explanation", note, user=user, candidate=users[1])
        route("/v1/users", q=users[0][-3:])
        for path in ("/v1/stats", "/v1/status", "/metrics", "/healthz", "/openapi.json", "/"):
            route(path)
        for action in ("add", "remove"):
            route(
                "/v1/events",
                body=[{"action": action, "kind": "block", "source": users[0], "target": users[1]}],
            )
        connection.close()


def own_server(bench, store, users):
    bench.command("db status")
    bench.function("server_status", store)
    bench.command("db browser", users[0], "--no-open")
    bench.function("browser_query", store, users[0])
    bench.command("db stop", again=False)
    bench.function("start_server", store, again=False)
    bench.function("stop_server", store, again=False)
    bench.command("db start", again=False)


def measure(graph, kind, slow):
    path = GRAPHS[graph]()
    with scratch_home() as (home, _):
        bench = Bench(home)
        bench.command("load", path, *["--neo4j"] * (kind == "neo4j"), again=False)
        with fofgraph.open_store(home) as store:
            users = by_work(store.graph())
            asking(bench, store, users)
            whole_graph(bench, store, path)
            editing(bench, store, users)
            if slow and graph in FOR_SLOW_JOBS and kind == "snapshot":
                learning(bench, store, users)
            if slow and graph in FOR_SLOW_JOBS and kind == "neo4j":
                bench.command("suggest-all --write-back", again=False)
            applying(bench, store, users)
            from_a_file(bench, users)
            with_profiles(bench, store, path, users)
            routes(bench, store, users)
            if kind == "neo4j":
                own_server(bench, store, users)
    return bench.found


def cell(seconds, memory):
    time = f"{seconds:.2f} s" if seconds >= 0.0995 else f"{1000 * seconds:.2g} ms"
    return time + (f", {memory:,.0f} MB" if memory >= 1 else "")


def growth(small, large):
    return f"{large[0] / small[0]:.1f}x" + (
        f", {large[1] / small[1]:.1f}x" if min(small[1], large[1]) >= 1 else ""
    )


def rows(results):
    for job in dict.fromkeys(job for found in results.values() for job in found):
        cells = [cell(*found[job]) if job in found else "" for found in results.values()]
        small, large = (results.get(size, {}).get(job) for size in ("40,000", "400,000"))
        yield job, *cells, growth(small, large) if small and large else ""


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--stores", nargs="+", choices=STORES, default=STORES)
    parser.add_argument("--graphs", nargs="+", choices=GRAPHS, default=GRAPHS)
    parser.add_argument("--slow", action="store_true", help="also time learning and writing back")
    options = parser.parse_args()
    measure("13 users", "snapshot", slow=False)  # which compiles the kernels
    for kind in options.stores:
        results = {graph: measure(graph, kind, options.slow) for graph in options.graphs}
        print_table((kind, *results, "at 10x"), rows(results))
