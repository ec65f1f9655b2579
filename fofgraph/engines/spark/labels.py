"""Writes what ranking has to know about an account in front of its id, so that it travels with every list.

A label is `following,followers,hidden,private,id`. The default score without flags needs none.
"""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from fofgraph.graph.graph import FLAG_KINDS

LABEL_BYTES = 12  # about what a label adds to an id
_FACTS = ("following", "followers", *FLAG_KINDS)


def label_links(links: DataFrame, flags: DataFrame, *, degrees: bool) -> DataFrame:
    """`links` with a label for each id. Without `degrees` those are 0, which compresses to nothing."""
    facts = flags.selectExpr("source AS id", "kind AS fact")
    if degrees:
        links = links.distinct()
        ends = "stack(2, source, 'following', target, 'followers') AS (id, fact)"
        facts = facts.union(links.where("kind = 'follow'").selectExpr(ends))
    totals = [F.count_if(F.col("fact") == fact) for fact in _FACTS]
    prefixes = facts.groupBy("id").agg(F.concat_ws(",", *totals).alias("prefix"))
    for end in ("target", "source"):
        label = F.concat_ws(",", F.coalesce("prefix", F.lit("0,0,0,0")), end)
        # A merge join streams a celebrity's followers, and broadcasts nothing.
        known = prefixes.withColumnRenamed("id", end).hint("merge")
        links = links.join(known, end, "left").withColumn(end, label).drop("prefix")
    return links


def read_labels(labels: pa.Array) -> tuple[pa.Array, dict[str, NDArray[Any]]]:
    """The ids, and each fact by its name in `Network`."""
    parts = pc.split_pattern(labels, ",", max_splits=len(_FACTS))
    *counts, ids = (pc.list_element(parts, place) for place in range(len(_FACTS) + 1))
    facts = {fact: column.cast(pa.int32()).to_numpy() for fact, column in zip(_FACTS, counts, strict=True)}
    return ids, facts | {flag: facts[flag] > 0 for flag in FLAG_KINDS}
