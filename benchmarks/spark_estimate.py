"""Carries the measured costs of the Spark engine to 500M users. docs/spark.md gives the method."""

import multiprocessing
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import numpy as np
import polars as pl
import psutil
import pyarrow as pa
import pyarrow.compute as pc
from scipy.optimize import nnls

from benchmarks.measure import print_table
from fofgraph.engines.spark.block import rank_block
from fofgraph.engines.spark.routing import SEPARATOR
from fofgraph.engines.spark.sizing import Band, Size, blocks_needed, capacity, entries_per_block
from fofgraph.graph.ranking import Ranking

USERS, FOLLOWS_EACH, ID_BYTES = 500_000_000, 200, 9
FOLLOWS, PATHS = USERS * FOLLOWS_EACH, USERS * FOLLOWS_EACH**2


class Sample(NamedTuple):
    follows: int
    entries: int
    task_seconds: float
    shuffled: int
    id_bytes: float


def entries_sent(graph, blocks):
    """What the blocks get in all, as expected of a hash."""
    entries = np.bincount(graph.followers, graph.following)
    return blocks * entries_per_block(
        [Band(followers, entries[followers]) for followers in entries.nonzero()[0]], blocks
    )


def print_replication(graph):
    paths = np.dot(graph.followers.astype(np.int64), graph.following)
    sent = {blocks: entries_sent(graph, blocks) for blocks in (2, 32, 512, 8192)}
    print_table(
        (
            f"blocks for {graph.users:,} users",
            "copies of the graph sent",
            "two-hop paths for each entry sent",
        ),
        ((f"{blocks:,}", f"{n / len(graph.follows):.1f}", f"{paths / n:.1f}") for blocks, n in sent.items()),
    )


def unshared_records(askers):
    """A block in which no two users follow the same account, with ids of nine digits."""
    lists = askers * (1 + FOLLOWS_EACH)
    ids = pl.Series(np.random.default_rng(1).integers(10**8, 10**9, askers + lists * FOLLOWS_EACH))
    ids = ids.cast(pl.String).to_arrow().cast(pa.binary())
    entries = pa.ListArray.from_arrays(np.arange(lists + 1) * FOLLOWS_EACH, ids[askers:])
    columns = {"source": ids[:lists], "kind": ["follow"] * lists, "asks": np.arange(lists) < askers}
    return pa.table(columns | {"targets": pc.binary_join(entries, SEPARATOR)}).to_batches(1000)


def rank_unshared(records):
    """Core-seconds and peak bytes for each entry."""
    options = {"ranking": Ranking(), "labelled": False, "undirected": False}
    list(rank_block(unshared_records(1), **options))
    process, start = psutil.Process(), time.process_time()
    sizes = [process.memory_info().rss]
    (ranking := threading.Thread(target=list, args=[rank_block(records, **options)])).start()
    while ranking.is_alive():
        sizes.append(process.memory_info().rss)
        time.sleep(0.01)
    entries = sum(map(len, records)) * FOLLOWS_EACH
    return (time.process_time() - start) / entries, (max(sizes) - sizes[0]) / entries


def popularity(skewed):
    """Skewed as in the generator: half of the follows go to the account at place `USERS * random() ** 4`."""
    places = np.unique(np.r_[0, np.geomspace(1, USERS, 200).round()])
    accounts, popular = np.diff(places), np.diff((places / USERS) ** 0.25)
    shares = (popular + accounts / USERS) / 2 if skewed else accounts / USERS
    return list(map(Band, shares * FOLLOWS / accounts, accounts * FOLLOWS_EACH, strict=False))


def print_estimate(samples):
    sizes = np.array([(sample.follows, sample.entries) for sample in samples])
    seconds = nnls(np.c_[sizes, np.ones(len(sizes))], [sample.task_seconds for sample in samples])[0][:2]
    bytes_ = nnls(sizes, [sample.shuffled * ID_BYTES / sample.id_bytes for sample in samples])[0]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        numbering, memory = pool.submit(rank_unshared, unshared_records(100)).result()
    seconds[1] += numbering
    print_table(
        ("cost with 9-digit ids", "core-microseconds", "bytes shuffled", "bytes of a task's memory"),
        [
            ("a follow", f"{seconds[0] * 1e6:.2f}", f"{bytes_[0]:.1f}", ""),
            ("a list entry sent", f"{seconds[1] * 1e6:.2f}", f"{bytes_[1]:.1f}", f"{memory:.0f}"),
        ],
    )
    header = "ESTIMATE for 500M users x 200 follows", "executor GB a core", "blocks", "GB a block"
    print_table(
        (*header, "paths for each entry sent", "TB shuffled", "core-hours"),
        estimates(seconds, bytes_, memory),
    )


def estimates(seconds, bytes_, memory):
    for name, skewed in (("everyone equally popular", False), ("popularity as generated", True)):
        for gigabytes in (8, 64):
            bands = popularity(skewed)
            room = capacity(Size(FOLLOWS, ID_BYTES, USERS), gigabytes * 2**30 // 2)
            blocks = blocks_needed(bands, PATHS + FOLLOWS, room)
            load = entries_per_block(bands, blocks)
            totals = np.array([FOLLOWS, blocks * load])
            figures = (
                f"{load * memory / 1e9:.1f}",
                f"{PATHS / totals[1]:.2f}",
                f"{totals @ bytes_ / 1e12:,.0f}",
            )
            yield name, gigabytes, f"{blocks:,}", *figures, f"{totals @ seconds / 3600:,.0f}"
