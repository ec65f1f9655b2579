"""How many blocks a graph needs, and which users are too much for any block."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from fofgraph.engines.spark.cluster import task_memory

# A block's peak memory in Python, apart from the ids' text: for each entry of a list, and each account.
ENTRY_BYTES = 40
ACCOUNT_BYTES = 120
# Blocks are filled by a hash, so there has to be room above the average for a few of the largest users.
AVERAGE_SHARE = 3 / 4
USER_SHARE = 1 / 8
LINKS_WORTH_A_CORE = 50_000


@dataclass(frozen=True)
class Size:
    """Upper estimates of a graph."""

    links: int
    id_bytes: float
    users: float = math.inf  # counted only if it matters


@dataclass(frozen=True)
class Plan:
    blocks: int
    slices: int = 0
    sliced: DataFrame | None = None  # `source`, its `slices`, and whether any block wants its list


class Band(NamedTuple):
    """Accounts with about the same number of followers."""

    followers: float
    entries: float  # in all their lists


def capacity(size: Size, memory: int) -> int:
    """How many list entries fit in `memory`. At worst each is another account, until all are there."""
    entry, account = ENTRY_BYTES + size.id_bytes, ACCOUNT_BYTES + 3 * size.id_bytes
    fitting = max(memory / (entry + account), (memory - size.users * account) / entry)
    return int(min(max(fitting, 1 / USER_SHARE), 2**30))  # a block's accounts are numbered in 32 bits


def entries_per_block(bands: Sequence[Band], blocks: int) -> float:
    """A block gets its own users' lists, and any other that at least one of them follows."""
    return sum(entries * (1 - (1 - 1 / blocks) ** (followers + 1)) for followers, entries in bands)


def blocks_needed(bands: Sequence[Band], work: int, entries: int) -> int:
    """The fewest blocks that stay well within `entries`. With no list shared they'd hold `work`."""
    average = entries * AVERAGE_SHARE
    counts = range(1, math.ceil(work / average))
    return 1 + bisect_left(counts, True, key=lambda blocks: entries_per_block(bands, blocks) <= average)


def plan_blocks(links: DataFrame, size: Size, memory: int | None) -> Plan:
    context = links.sparkSession.sparkContext
    memory = memory or task_memory(context)
    if size.links > capacity(size, memory) * AVERAGE_SHARE:
        ends = links.selectExpr("explode(array(source, target)) AS id")
        size = replace(size, users=1.1 * ends.selectExpr("approx_count_distinct(id, 0.03)").collect()[0][0])
    entries = capacity(size, memory)
    for_speed = max(1, min(context.defaultParallelism, size.links // LINKS_WORTH_A_CORE))
    if size.links <= entries * AVERAGE_SHARE:
        return Plan(for_speed)

    limit, links = int(entries * USER_SHARE), links.distinct()
    degrees = _degrees(links)
    work = _work(links, degrees).withColumn(
        "slices", F.expr(f"if(work > {limit}, ceil(work / {limit}), NULL)")
    )
    shared, slices = work.selectExpr("sum(if(slices IS NULL, work, 0))", "sum(slices)").collect()[0]
    bands = popularity_bands(degrees.where(f"following <= {limit}"))
    blocks = max(for_speed, blocks_needed(bands, shared or 0, entries))
    # Whoever follows an account with a longer list than the limit is sliced too.
    sliced = work.where("slices IS NOT NULL").selectExpr(
        "source", "slices", f"following <= {limit} AS wanted"
    )
    return Plan(blocks, slices, sliced) if slices else Plan(blocks)


def _degrees(links: DataFrame) -> DataFrame:
    ends = links.where("kind = 'follow'").selectExpr("stack(2, source, 1, target, 0) AS (id, out)")
    return ends.groupBy("id").agg(F.expr("sum(out) AS following"), F.expr("sum(1 - out) AS followers"))


def _work(links: DataFrame, degrees: DataFrame) -> DataFrame:
    """For each user, the entries of their own lists and of those that these lead to."""
    reached = links.join(degrees.selectExpr("id AS target", "following").hint("merge"), "target", "left")
    totals = "sum(1 + coalesce(following, 0)) AS work", "count_if(kind = 'follow') AS following"
    return reached.groupBy("source").agg(*map(F.expr, totals))


def popularity_bands(degrees: DataFrame) -> list[Band]:
    """A histogram of a hundred rows or so, which is all that the driver learns of the graph's shape."""
    bands = degrees.where("following > 0").groupBy(F.expr("floor(4 * log2(followers + 1)) AS band"))
    rows = bands.agg(F.expr("sum(followers * double(following)) / sum(following)"), F.sum("following"))
    return [Band(followers, entries) for _, followers, entries in sorted(rows.collect())]
