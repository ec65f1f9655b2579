"""Edits on Neo4j: their own time, what they cost the next answer, and writing suggestions back again.

Run as `neo4j_live [USERS...]`, on generated graphs in the home's own server. Figures are medians, and commands
are whole processes that take turns. `--home FOLDER` keeps the homes there, so that a later run skips the load.
"""

import random
from argparse import ArgumentParser
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from statistics import median
from uuid import uuid4

import fofgraph
from benchmarks import textbook
from benchmarks.graphs import UNTUNED_SEED, synthetic
from benchmarks.measure import FOFGRAPH, print_table, run_process, timed
from fofgraph.stores.snapshot.logged import LoggedGraph


@contextmanager
def loaded(users, kept):
    with textbook.scratch_home() as (scratch, _):
        home = kept / str(users) if kept else scratch
        with fofgraph.open_store(home, neo4j=True) as store:
            if not store.server.has_database:
                fofgraph.load(store, synthetic(users, UNTUNED_SEED))
            yield store


def random_edits(store):
    """Follows between random users, of whom every fifth is signing up."""
    ids, rng = list(store.graph().ids), random.Random()
    for number in count():
        yield "add", "follow", rng.choice(ids) if number % 5 else uuid4().hex, rng.choice(ids)


def edit_rows(store, other):
    edits, times = random_edits(store), []
    other.graph()
    for _ in range(600):
        edit = next(edits)
        times.append(
            (
                timed(fofgraph.apply, store, [edit])[0],
                timed(fofgraph.suggest, store, edit[2], fill="popular")[0],
                timed(fofgraph.suggest, other, edit[2], fill="popular", engine="sparse")[0],
                timed(store.confirm)[0],
            )
        )
    names = "one edit", "the next answer, filled", "the next answer in another home", "confirming the cache"
    for name, seconds in zip(names, zip(*times[300:], strict=True), strict=True):
        yield name, f"{1000 * median(seconds):.1f} ms"
    batches = [timed(fofgraph.apply, store, [next(edits) for _ in range(1000)])[0] for _ in range(15)]
    yield "events a second, in batches of 1,000", f"{1000 / median(batches[5:]):,.0f}"


def fold_caches(store):
    for path in store.home.caches.glob("*.snapshot"):
        LoggedGraph(path).fold()


def command_rows(store, _):
    edits, env = random_edits(store), {"FOFGRAPH_HOME": str(store.home.folder)}
    out = store.home.folder.with_suffix(".parquet")
    for command in (["stats"], ["export", "-o", out], ["suggest-all", "-o", out]):
        without, after = [], []
        for _ in range(3):
            fold_caches(store)
            without.append(run_process(FOFGRAPH, *command, env=env).seconds)
            fofgraph.apply(store, [next(edits) for _ in range(5)])
            after.append(run_process(FOFGRAPH, *command, env=env).seconds)
        without, after = median(without), median(after)
        yield (
            f"`{command[0]}` with no edit, and after one",
            f"{without:.2f} s, {after:.2f} s ({after / without:.2f}x)",
        )
    out.unlink()


def write_back_rows(store, _):
    edits = random_edits(store)
    first, rows = timed(fofgraph.suggest_all(store).write_back)
    fofgraph.apply(store, [next(edits) for _ in range(1000)])
    second = timed(lambda: fofgraph.suggest_all(store).write_back())[0]
    yield (
        f"writing back {rows:,} rows, and again after 1,000 edits",
        f"{first:.1f} s, {second:.1f} s ({first / second:.1f}x)",
    )


def rows(sizes, parts, kept):
    for users in sizes:
        with loaded(users, kept) as store, textbook.scratch_home() as (elsewhere, _):
            fofgraph.start_server(store)
            with fofgraph.open_store(elsewhere, env_file=store.server.status().env_file) as other:
                yield from ((f"{users:,}", *row) for part in parts for row in part(store, other))


if __name__ == "__main__":
    parts = {"edits": edit_rows, "commands": command_rows, "write-back": write_back_rows}
    parser = ArgumentParser()
    parser.add_argument("users", type=int, nargs="*", default=[40_000, 400_000])
    parser.add_argument("--part", choices=parts, action="append")
    parser.add_argument("--home", type=Path, help="its servers are left running")
    given = parser.parse_args()
    chosen = [parts[name] for name in given.part or parts]
    print_table(("users", "what", "result"), rows(given.users, chosen, given.home))
