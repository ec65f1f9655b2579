"""The service against the PostgreSQL query that it replaces: `python -m benchmarks.service [GRAPH...]`.

Both servers and their load generators, wrk and pgbench, share the machine's cores and take turns. Users are
drawn evenly from all. PostgreSQL has a vacuumed table in memory with a primary key, a prepared query and 4 connections,
and gives no `via` and applies no exclusions. The service has a worker for each core and 32 connections.
The answers are checked to agree, and then the service gets a block and a dismissal for every tenth user, and
one account in a hundred is hidden and one private. Each rate is the median of the rounds.
"""

import asyncio
import math
import os
import random
import re
import subprocess
import tempfile
from argparse import ArgumentParser
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import repeat
from pathlib import Path
from statistics import median_low

import polars as pl
import requests

import fofgraph
from benchmarks.graphs import PUBLIC, UNTUNED_SEED, by_work, synthetic
from benchmarks.measure import print_table
from benchmarks.postgres import Postgres, program, running_postgres
from benchmarks.service_load import Rate, paced, request_for, wrk
from benchmarks.service_process import Service, running_service

SUGGEST = """
WITH mine AS MATERIALIZED (SELECT b FROM follows WHERE a = :a)
SELECT c, k FROM (SELECT g.b c, count(*) k FROM mine JOIN follows g ON g.a = mine.b GROUP BY g.b) x
WHERE c <> :a AND c NOT IN (SELECT b FROM mine) ORDER BY k DESC, c LIMIT 10;
"""
INSERT = "INSERT INTO follows VALUES (:a, :b) ON CONFLICT DO NOTHING;"
BATCHES = 1, 100


def fill(postgres: Postgres, graph, folder: Path) -> None:
    """Users are their numbers there, which lets pgbench draw them and keeps the order of ties."""
    table = folder / "follows.csv"
    pl.DataFrame({"a": graph.follows.sources(), "b": graph.follows.targets}).write_csv(table)
    postgres.psql(f"""
        BEGIN; CREATE TABLE follows (a bigint, b bigint);
        \\copy follows FROM '{table}' (FORMAT csv, HEADER, FREEZE)
        COMMIT; ALTER TABLE follows ADD PRIMARY KEY (a, b); VACUUM ANALYZE follows; CHECKPOINT;
        CREATE EXTENSION pg_prewarm; SELECT pg_prewarm('follows'), pg_prewarm('follows_pkey');
    """)


def check_agreement(service: Service, postgres: Postgres, ids: list[str], http: requests.Session) -> None:
    users = random.sample(range(len(ids)), min(100, len(ids)))
    theirs = postgres.psql("".join(f"\\set a {user}\n{SUGGEST}" for user in users)).split()
    ours = [
        (row["candidate"], row["mutuals"])
        for user in users
        for row in http.get(f"{service.url}/v1/suggestions", params={"user": ids[user]}).json()["suggestions"]
    ]
    assert ours == [(ids[int(row.split("|")[0])], int(row.split("|")[1])) for row in theirs] != []


def add_exclusions(service: Service, ids: list[str], http: requests.Session) -> None:
    events = [
        {"action": "add", "kind": kind, "source": user}
        | ({"target": random.choice(ids)} if share == 10 else {})
        for kind, share in {"block": 10, "dismiss": 10, "hidden": 100, "private": 100}.items()
        for user in random.sample(ids, len(ids) // share)
    ]
    for start in range(0, len(events), 10_000):
        http.post(f"{service.url}/v1/events", json=events[start : start + 10_000]).raise_for_status()


def pgbench(postgres: Postgres, query: str, users: int, connections: int, seconds: int) -> float:
    script = "".join(f"\\set {name} random(0, {users - 1})\n" for name in "ab") + query
    options = "--no-vacuum", "--protocol=prepared", "--file=-", f"--client={connections}", f"--time={seconds}"
    command, env = [program("pgbench"), *options, "--jobs=2"], os.environ | postgres.env
    report = subprocess.run(command, input=script, env=env, capture_output=True, text=True, check=True).stdout
    return float(re.search(r"tps = ([\d.]+)", report)[1])


def beside_events(service: Service, file: Path, seconds: int, batch: int) -> tuple[Rate, float]:
    """The answers while 1,000 events a second are sent in batches of that size, and how many were taken."""
    with ThreadPoolExecutor() as pool:
        sending = pool.submit(wrk, service, "events", file, seconds, batch, 1000 / batch)
        return wrk(service, "suggestions", file, seconds), sending.result().a_second * batch


def beside_heavy(service: Service, user: str, file: Path, seconds: int) -> Rate:
    """The answers while one client asks, without a pause, for that user's 1,000 best."""
    heavy = repeat(request_for(service, f"GET /v1/suggestions?user={user}&top=1000"))
    with ThreadPoolExecutor() as pool:
        asking = pool.submit(asyncio.run, paced(service, heavy, math.inf, seconds, connections=1))
        rate = wrk(service, "suggestions", file, seconds)
    asking.result()
    return rate


def row(what: str, ours: Rate, against: str, rate: float) -> tuple[str, ...]:
    ratio = f"{ours.a_second / rate:.2f}x"
    return what, f"{ours.a_second:,.0f}", f"{ours.p99_ms:.1f} ms", f"{against} {rate:,.0f}", ratio


def compare(
    service: Service, postgres: Postgres, ids: list[str], heaviest: str, file: Path, seconds: int, rounds: int
):
    def in_rounds(*contenders):
        results = [[contender(seconds) for contender in contenders] for _ in range(rounds)]
        return map(median_low, zip(*results, strict=True))

    wrk(service, "suggestions", file, 1)
    theirs, ours, heavy, *busy = in_rounds(
        partial(pgbench, postgres, SUGGEST, len(ids), 4),
        partial(wrk, service, "suggestions", file),
        partial(beside_heavy, service, heaviest, file),
        *(partial(beside_events, service, file, batch=batch) for batch in BATCHES),
    )
    yield row("Answers", ours, "PostgreSQL", theirs)
    yield row("Answers beside a client who asks for the heaviest user", heavy, "Without", ours.a_second)
    for batch, (rate, taken) in zip(BATCHES, busy, strict=True):
        yield row(
            f"Answers beside {taken:,.0f} events a second, {batch} a request",
            rate,
            "Without",
            ours.a_second,
        )
    theirs, ours = in_rounds(
        partial(pgbench, postgres, INSERT, len(ids), 32), partial(wrk, service, "events", file)
    )
    yield row("Single durable events", ours, "PostgreSQL", theirs)


def measure(name: str, seconds: int, rounds: int) -> None:
    source = synthetic(seed=UNTUNED_SEED) if name == "Synthetic" else PUBLIC[name][0]
    with (
        tempfile.TemporaryDirectory() as folder,
        running_postgres(shared_buffers="2GB", work_mem="64MB", jit="off") as postgres,
    ):
        home, file = Path(folder, "home"), Path(folder, "ids.txt")
        with fofgraph.open_store(home) as store:
            fofgraph.load(store, source)
            ids, heaviest = list(store.graph().ids), by_work(store.graph())[0]
            fill(postgres, store.graph(), Path(folder))
        file.write_text("\n".join(ids))
        with (
            running_service(home, "--workers", os.process_cpu_count()) as service,
            requests.Session() as http,
        ):
            http.headers["Authorization"] = f"Bearer {service.token}"
            check_agreement(service, postgres, ids, http)
            add_exclusions(service, ids, http)
            header = name, "A second", "p99", "Against", "Ratio"
            print_table(header, compare(service, postgres, ids, heaviest, file, seconds, rounds))


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="*", default=["Twitter", "Synthetic"])
    parser.add_argument("--seconds", type=int, default=2, help="of each run")
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()
    random.seed(UNTUNED_SEED)
    for graph_name in arguments.graphs:
        measure(graph_name, arguments.seconds, arguments.rounds)
