"""Carries the measured costs of the Spark engine to 500M users. docs/spark.md gives the method."""

import time

import numpy as np
import polars as pl

from benchmarks.measure import print_table
from benchmarks.spark_runs import check, fofgraph_job, in_new_jvm, in_new_process
from fofgraph.engines.spark.cells import CELLS
from fofgraph.engines.spark.plan import Totals, plan_for
from fofgraph.engines.sparse import rank_users
from fofgraph.graph.graph import Network
from fofgraph.graph.links import Links
from fofgraph.graph.profiles import Profiles
from fofgraph.graph.ranking import Ranking
from fofgraph.readers import read

USERS, FOLLOWS_EACH, ID_BYTES = 500_000_000, 200, 9
FOLLOWS = USERS * FOLLOWS_EACH
TASKS_AT_ONCE = 64
SLICES = (2, 4, 8, 16, 32)
HIGH_BYTES = 2  # of a user's number, which are zero in a graph of under 65,536 users
CENSUS, ROUTING, LISTING = 0, 2, 4  # stages


def write_pairs(path, sources, targets, text=False):
    pairs = pl.DataFrame({"source": sources, "target": targets})
    if text:
        pairs = pairs.select(("member_" + pl.all().cast(pl.String) + "@example.org").name.keep())
    pairs.write_csv(path, separator="\t")
    return path


def write_uniform(path, users, text=False):
    """Everyone follows 200 accounts at random. Ids have nine digits, and the rows are in no order."""
    random = np.random.default_rng(1)
    ids = 10**8 + random.choice(9 * 10**8, users, replace=False)
    return write_pairs(
        path, random.permutation(ids.repeat(FOLLOWS_EACH)), random.choice(ids, users * FOLLOWS_EACH), text
    )


def uncached_seconds(slices, lists=4_000_000, askers=30_000):
    """The kernel's seconds for one follow in one slice that has the real number of candidates."""
    random, candidates, each = np.random.default_rng(1), USERS // slices, round(FOLLOWS_EACH / slices)
    held = np.sort(random.integers(candidates, size=(lists, each), dtype=np.int32)).ravel()
    asked = np.sort(candidates + random.integers(lists, size=(askers, FOLLOWS_EACH), dtype=np.int32)).ravel()
    lengths = np.repeat(np.int32([0, each, FOLLOWS_EACH]), [candidates, lists, askers])
    follows, nodes = Links(np.r_[0, lengths.cumsum()], np.r_[held, asked]), len(lengths)
    none, nobody = Links.none(nodes), np.zeros(nodes, np.bool_)
    network = Network(
        follows=follows,
        following=lengths,
        followers=lengths,
        blocks=none,
        dismissals=none,
        hidden=nobody,
        private=nobody,
        profiles=Profiles.none(nodes),
        undirected=False,
    )
    blocks = rank_users(network, Ranking(), range(nodes - askers, nodes), threads=1)
    next(blocks)  # which also sets up the tables
    start = time.process_time()
    ranked = sum(len(block.users) for block in blocks)
    return (time.process_time() - start) / ranked / FOLLOWS_EACH


def planned(memory):
    """The engine's own plan for the whole graph."""
    users = np.full(CELLS, USERS // CELLS)
    totals = Totals(users, users, users * FOLLOWS_EACH, users * FOLLOWS_EACH, users * ID_BYTES, users * 0)
    return plan_for(totals, Ranking(), memory, TASKS_AT_ONCE)


def print_estimate(folder, users=20_000, unshared=1_000_000):
    path, follows = write_uniform(folder / "uniform.tsv", users), users * FOLLOWS_EACH
    ends = 10**8 + np.random.default_rng(2).choice(9 * 10**8, (2, unshared), replace=False)
    runs = [(path, folder / str(slices), None, slices) for slices in SLICES]
    apart, *costs = in_new_jvm(
        fofgraph_job, [(write_pairs(folder / "unshared.tsv", *ends), folder / "out"), *runs]
    )
    check(read(path).graph, *(out for _, out, *_ in runs))
    seconds = [sum(cost.task_seconds) / follows for cost in costs]
    sizes = [sum(cost.shuffled[LISTING:]) / follows for cost in costs]
    print_table(
        ("slices", "seconds", "task microseconds a follow", "bytes a follow to and from the slices"),
        (
            (c.slices, f"{c.seconds:.1f}", f"{t * 1e6:.2f}", f"{b:.1f}")
            for c, t, b in zip(costs, seconds, sizes, strict=True)
        ),
    )

    (copy_seconds, own_seconds), (copy_bytes, own_bytes) = (
        np.polyfit(SLICES, y, 1) for y in (seconds, sizes)
    )
    own_seconds += sum(apart.task_seconds[:LISTING]) / unshared
    # A numbered link is no larger than one with both ids as text.
    own_bytes += (apart.shuffled[CENSUS] + 2 * apart.shuffled[ROUTING]) / unshared
    copy_bytes += HIGH_BYTES
    print_table(
        ("with nine-digit ids", "core-microseconds", "bytes shuffled"),
        [
            ("a follow", f"{own_seconds * 1e6:.2f}", f"{own_bytes:.1f}"),
            ("each copy of it", f"{copy_seconds * 1e6:.2f}", f"{copy_bytes:.1f}"),
        ],
    )

    def estimates():
        for gigabytes in (48, 64, 128):
            plan = planned(gigabytes * 10**9)
            slices, copies = len(plan.slices), len(plan.slices) + plan.groups - 1
            uncached = in_new_process(uncached_seconds, slices)
            hours = FOLLOWS * (own_seconds + copies * copy_seconds + slices * uncached) / 3600
            terabytes = FOLLOWS * (own_bytes + copies * copy_bytes) / 1e12
            yield gigabytes, slices, plan.groups, f"{uncached * 1e6:.2f}", f"{terabytes:.1f}", f"{hours:,.0f}"

    header = "ESTIMATE: GB a task", "slices", "groups", "kernel microseconds a follow and slice"
    print_table((*header, "TB shuffled", "core-hours"), estimates())
