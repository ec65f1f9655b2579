"""Sends each block the lists that it needs.

A record is a list: its `source` and `kind`, its `targets` packed into one value, and `asks`,
which is true where the source's own suggestions are worked out.
"""

from pyspark.sql import Column, DataFrame, GroupedData
from pyspark.sql import functions as F

SEPARATOR = b"\xff"  # no UTF-8 text holds this byte
MAX_TASKS = 20_000  # past this, a task takes several blocks in turn


def to_blocks(links: DataFrame, blocks: int) -> GroupedData:
    """The records of each block of users. Those with `slices` are in none, though their lists are sent."""
    packed = f"binary(concat_ws(string(X'{SEPARATOR.hex()}'), collect_set(target))) AS targets"
    lists = links.groupBy("source", "kind").agg(F.expr(packed))
    # A block wants its users' own lists, and the follows of whomever they follow.
    wants = links.where("slices IS NULL").select(
        F.expr("stack(2, source, true, target, false) AS (account, asks)"),
        "kind",
        _share(blocks, "source").alias("part"),
    )
    # Requests are folded before the shuffle, so those of a celebrity's followers spread over the blocks.
    requests = wants.where("asks OR kind = 'follow'").groupBy(
        F.col("account").alias("source"), "kind", "part"
    )
    records = requests.agg(F.max("asks").alias("asks")).join(lists.hint("merge"), ["source", "kind"])
    return _grouped(records, blocks, F.col("part"), "part")


def to_slices(links: DataFrame, slices: int) -> GroupedData:
    """The records of users whose lists would not fit in a block, cut by candidate.

    A slice holds every path to its own candidates, so their scores are final.
    """
    own = links.where("slices IS NOT NULL").selectExpr("source AS user", "kind", "target AS other", "slices")
    lists = links.where("kind = 'follow'").selectExpr("source AS other", "target AS candidate")
    # A user's link goes where its target is a candidate, and wherever that account leads to one.
    sent = own.selectExpr("user", "slices", "other AS candidate", "user AS source", "kind", "other AS target")
    reached = own.join(lists.hint("merge"), "other").selectExpr(
        "user", "slices", "candidate", "stack(2, user, kind, other, other, 'follow', candidate)"
    )
    part = _share(F.col("slices"), "candidate")
    records = (sent.union(reached).withColumn("part", part)).selectExpr(
        "user", "part", "source", "kind", "source = user AS asks", "binary(target) AS targets"
    )
    return _grouped(records, slices, F.col("part") + _share(slices, "user"), "user", "part")


def _share(shares: int | Column, account: str) -> Column:
    """By a hash of the id alone, so that a task that is run again sends each row where it went before."""
    return F.pmod(F.xxhash64(account), F.lit(shares))


def _grouped(records: DataFrame, parts: int, number: Column, *keys: str) -> GroupedData:
    """Deals the parts out in turn: hashing them would give some tasks several and others none."""
    tasks = min(parts, MAX_TASKS)
    dealt = records.withColumn("task", (number % tasks).cast("int")).repartitionById(tasks, "task")
    return dealt.groupBy("task", *keys)
