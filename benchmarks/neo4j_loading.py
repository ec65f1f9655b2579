"""Both ways of loading Neo4j against LOAD CSV with MERGE, and `suggest-all` against a query for each user.

One run each, on a new server with its jars already fetched. Ours are whole processes: the import's time runs
from the file to the first `suggest`, the server's start included. LOAD CSV and Bolt get a running server,
and each makes its own constraint.
"""

import gzip
import sys

import polars as pl

from benchmarks import textbook
from benchmarks.graphs import PUBLIC, UNTUNED_SEED, synthetic
from benchmarks.measure import FOFGRAPH, print_table, run_process, timed

COUNT = "MATCH (a)-[r:FOLLOWS]->(b) WHERE a <> b RETURN count(r)"


def load_csv(path):
    with textbook.scratch_home() as (home, server):
        text = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        with textbook.connected(server) as run:
            (folder := home / "neo4j" / "import").mkdir(exist_ok=True)
            (folder / "follows.tsv").write_bytes(text.replace(b" ", b"\t"))
            run("RETURN 1")
            seconds, _ = timed(
                lambda: [run(textbook.CONSTRAINT), run(textbook.LOAD_CSV, url="file:///follows.tsv")]
            )
            return seconds, run(COUNT)


def over_bolt(path):
    with textbook.scratch_home() as (home, server), textbook.connected(server) as run:
        run("RETURN 1")
        login = ("--env-file", server.status().env_file)
        return run_process(FOFGRAPH, "load", path, *login, env={"FOFGRAPH_HOME": str(home)}).seconds, run(
            COUNT
        )


def by_import(path):
    with textbook.scratch_home() as (home, server):
        commands = ("load", path, "--neo4j"), ("suggest", "12")
        seconds = sum(
            run_process(FOFGRAPH, *each, env={"FOFGRAPH_HOME": str(home)}).seconds for each in commands
        )
        with textbook.connected(server) as run:
            return seconds, run(COUNT)


def loading_rows(name, path, ways):
    theirs, expected = load_csv(path)
    for way, load in ways.items():
        ours, count = load(path)
        assert count == expected
        yield name, way, f"{ours:.1f}", f"{theirs:.1f}", f"{theirs / ours:.1f}x"


def everyone_row(path):
    with textbook.scratch_home() as (home, server):
        env, out = {"FOFGRAPH_HOME": str(home)}, home / "all.parquet"
        run_process(FOFGRAPH, "load", path, "--neo4j", env=env)
        run_process(FOFGRAPH, "suggest", "12", "--engine", "sparse", env=env)
        with textbook.connected(server) as run:
            [[users]] = run("MATCH (u:User) RETURN collect(u.id)")
            theirs, answers = timed(lambda: [run(textbook.SUGGEST, user=user, top=10) for user in users])
            run("CREATE (:User {id: 'puts the cache out of date'})")
        ours = run_process(FOFGRAPH, "suggest-all", "-o", out, env=env).seconds
        assert pl.read_parquet(out)["mutuals"].sum() == sum(row[1] for rows in answers for row in rows)
    yield "Twitter", "suggest-all", f"{ours:.1f}", f"{theirs:.1f}", f"{theirs / ours:.1f}x"


if __name__ == "__main__":
    twitter = PUBLIC["Twitter"][0]
    parts = {
        "twitter": lambda: loading_rows(
            "Twitter", twitter, {"load over Bolt": over_bolt, "load --neo4j": by_import}
        ),
        "everyone": lambda: everyone_row(twitter),
        "synthetic": lambda: loading_rows(
            "Synthetic", synthetic(seed=UNTUNED_SEED), {"load --neo4j": by_import}
        ),
    }
    rows = (row for name in sys.argv[1:] or parts for row in parts[name]())
    print_table(("graph", "what", "ours, s", "textbook, s", "ratio"), rows)
