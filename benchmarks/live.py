"""What an edit costs, and the answers after it, beside release 0.1.1 and PostgreSQL. Usage: [USERS]."""

import json
import random
import re
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

import fofgraph
from benchmarks.graphs import UNTUNED_SEED, by_work, synthetic
from benchmarks.measure import FOFGRAPH, print_table, run_process, timed
from benchmarks.postgres import program, running_postgres
from benchmarks.released import released

# Runs under both releases. A quarter of the edits are sign-ups; the rest are follows, blocks and unfollows.
EDIT_AND_ANSWER = """
import random, sys, tempfile, time, fofgraph
with tempfile.TemporaryDirectory() as home, fofgraph.open_store(home) as store:
    fofgraph.load(store, sys.argv[1])
    ids, rng, times = list(store.graph().ids), random.Random(0), []
    for turn in range(8 + int(sys.argv[2])):
        action, kind = [("add", "follow"), ("add", "follow"), ("add", "block"), ("remove", "follow")][turn % 4]
        if action == "add":
            user, other = rng.sample(ids, 2)
            user = user if turn % 4 else f"new{turn}"
        if kind == "follow" and action == "add":
            followed = user, other
        elif kind == "follow":
            user, other = followed
        start = time.perf_counter()
        getattr(fofgraph, action)(store, kind, user, other, exact=True)
        fofgraph.suggest(store, user, fill="popular", exact=True)
        times.append(time.perf_counter() - start)
print(sum(times[8:]) / len(times[8:]))
"""
INSERT = """\\set a random(1, {users})
\\set b random(1, {users})
INSERT INTO follows VALUES (:a, :b) ON CONFLICT DO NOTHING;
"""


def edit_and_answer(path: Path, turns: int, old: bool = False) -> float:
    env = {"PYTHONPATH": str(released())} if old else {}
    return float(run_process(sys.executable, "-P", "-c", EDIT_AND_ANSWER, path, turns, env=env).stdout)


def events(ids: list[str], count: int, seed: int) -> list[dict[str, str]]:
    """Follows between random users; one in twenty is a sign-up, and one in fifty a block."""
    rng = random.Random(seed)
    return [
        {
            "action": "add",
            "kind": "follow" if number % 50 else "block",
            "source": rng.choice(ids) if number % 20 != 1 else f"new{seed}-{number}",
            "target": rng.choice(ids),
        }
        for number in range(count)
    ]


def postgres_inserts(path: Path, users: int) -> dict[int, float]:
    """Single durable INSERTs a second into the same follows, by the number of connections."""
    with (
        running_postgres(shared_buffers="2GB", max_wal_size="8GB") as server,
        tempfile.NamedTemporaryFile("w") as script,
    ):
        server.psql(
            f"CREATE TABLE follows (a bigint, b bigint);\n\\copy follows FROM '{path}'\n"
            "ALTER TABLE follows ADD PRIMARY KEY (a, b); VACUUM ANALYZE; CHECKPOINT;"
        )
        print(INSERT.format(users=users), file=script, flush=True)
        command = [program("pgbench"), "-n", "-M", "prepared", "-f", script.name, "-T", "4", "-j", "1", "-c"]
        reports = {clients: run_process(*command, clients, env=server.env).stdout for clients in (1, 32)}
    return {clients: float(re.search(r"tps = ([\d.]+)", report)[1]) for clients, report in reports.items()}


def warm(store, users: list[str]) -> float:
    return min(timed(lambda: [fofgraph.suggest(store, user) for user in users])[0] for _ in range(3)) / len(
        users
    )


def cold(home: Path, user: str) -> float:
    return median(
        run_process(FOFGRAPH, "suggest", user, env={"FOFGRAPH_HOME": str(home)}).seconds for _ in range(5)
    )


def against_release(path: Path, folder: Path):
    """Whole commands, taking turns with release 0.1.1, each in a home of its own. Medians."""
    users = by_work(fofgraph.read(path).graph)
    commands = {
        "`load`": (9, "load", path),
        "Cold `suggest`, typical user": (15, "suggest", users[len(users) // 2]),
        "Cold `suggest`, heaviest user": (15, "suggest", users[0]),
        "`suggest-all`": (7, "suggest-all", "-o", folder / "all.parquet"),
    }

    def seconds(home: Path, source: Path, command) -> float:
        if command[0] == "load":
            shutil.rmtree(home, ignore_errors=True)
        env = {"FOFGRAPH_HOME": str(home), "PYTHONPATH": str(source)}
        return run_process(sys.executable, "-P", "-m", "fofgraph", *command, env=env).seconds

    sides = {folder / "new": Path(fofgraph.__file__).parents[1], folder / "old": released()}
    for name, (turns, *command) in commands.items():
        times = [[seconds(*side, command) for side in sides.items()] for _ in range(1 + turns)][1:]
        new, old = map(median, zip(*times, strict=True))
        yield name, f"{new:.2f} s", f"0.1.1: {old:.2f} s", f"{new / old:.2f}x as long"


def rows(users: int, home: Path):
    large, small = synthetic(users, UNTUNED_SEED), synthetic(users // 10, UNTUNED_SEED)
    old, new, tenth = (
        edit_and_answer(large, 24, old=True),
        edit_and_answer(large, 1000),
        edit_and_answer(small, 1000),
    )
    yield (
        "One edit and the next answer",
        f"{new * 1e3:.2f} ms",
        f"0.1.1: {old * 1e3:.0f} ms",
        f"{old / new:.0f}x as fast",
    )
    yield (
        "The same",
        f"{new * 1e3:.2f} ms",
        f"a tenth of the graph: {tenth * 1e3:.2f} ms",
        f"{new / tenth:.2f}x as long",
    )

    with fofgraph.open_store(home) as store:
        fofgraph.load(store, large)
        ids = list(store.graph().ids)
        asking = random.Random(1).sample(ids, min(len(ids), 3000))
        first = by_work(store.graph())[len(ids) // 2]
        fofgraph.apply(store, events(ids, users // 4, seed=2), batch_size=1000)
        after, entries = (
            (warm(store, asking), cold(home, first)),
            len(store.recommender().live.history.changes),
        )
        store.logged.fold()  # so that both answers come from the same follows
        before = warm(store, asking), cold(home, first)
    for name, unit, scale, one, other in zip(
        ("warm", "cold"), ("µs", "ms"), (1e6, 1e3), after, before, strict=True
    ):
        times = (
            f"{one * scale:.0f} {unit}",
            f"folded: {other * scale:.0f} {unit}",
            f"{one / other:.2f}x as long",
        )
        yield f"An answer with {entries:,} edits not folded, {name}", *times

    stream, count = home / "events.jsonl", users * 5 // 2
    stream.write_text("".join(f"{json.dumps(event)}\n" for event in events(ids, count, seed=3)))
    run = run_process(FOFGRAPH, "apply", stream, "--batch-size", 1000, env={"FOFGRAPH_HOME": str(home)})
    for clients, rate in postgres_inserts(large, users).items():
        ours, theirs = (
            f"{count / run.seconds:,.0f} a second, in {run.megabytes:.0f} MB",
            f"PostgreSQL, {clients} at once: {rate:,.0f}",
        )
        yield (
            f"`apply` of {count:,} events in batches of 1,000",
            ours,
            theirs,
            f"{count / run.seconds / rate:.1f}x the rate",
        )
    yield from against_release(large, home)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            ("What", "fofgraph", "Beside it", "Ratio"),
            rows(int((sys.argv[1:] or [400_000])[0]), Path(folder)),
        )
