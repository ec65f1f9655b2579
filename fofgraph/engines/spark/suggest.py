"""From a checked table of links and flags to the table of suggestions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import pyarrow as pa
from pyspark.sql import DataFrame, GroupedData, Window
from pyspark.sql import functions as F

from fofgraph.engines.spark.labels import LABEL_BYTES, label_links
from fofgraph.engines.spark.routing import to_blocks, to_slices
from fofgraph.engines.spark.sizing import Plan, Size, plan_blocks
from fofgraph.graph.graph import FLAG_KINDS, PAIR_KINDS
from fofgraph.graph.ids import WHOLE_NUMBER
from fofgraph.graph.ranking import Ranking


@dataclass(frozen=True)
class SparkGraph:
    rows: DataFrame  # `kind, source, target`, with repeats and self-links
    size: Size
    undirected: bool
    flagged: bool  # whether anyone is hidden or private


def suggest_all(
    graph: SparkGraph, ranking: Ranking, blocks: int | None = None, memory: int | None = None
) -> DataFrame:
    """Lazy, and with nothing cached. `memory` is the bytes that a block may take."""
    links = _links(graph)
    degrees = ranking.score != "common"
    labelled = degrees or graph.flagged
    size = replace(graph.size, id_bytes=graph.size.id_bytes + labelled * LABEL_BYTES)
    plan = Plan(blocks) if blocks else plan_blocks(links, size, memory)

    if plan.sliced is None:
        links = links.selectExpr("*", "int(NULL) AS slices", "boolean(NULL) AS wanted")
    else:
        links = links.distinct().join(plan.sliced.hint("merge"), "source", "left")
    if labelled:
        links = label_links(links, graph.rows.where(F.col("kind").isin(*FLAG_KINDS)), degrees=degrees)

    shared = to_blocks(links.where("slices IS NULL OR (wanted AND kind = 'follow')"), plan.blocks)
    rows = _ranked(shared, ranking, labelled, graph.undirected)
    if plan.slices:
        in_slices = _ranked(to_slices(links, plan.slices), ranking, labelled, graph.undirected)
        rows = rows.union(_merged(in_slices, ranking))
    return rows


def _links(graph: SparkGraph) -> DataFrame:
    """Links between different users. A block is under both of them, and so is a friendship."""
    links = graph.rows.where(F.col("kind").isin(*PAIR_KINDS)).where("source != target")
    mirrored = "kind != 'dismiss'" if graph.undirected else "kind = 'block'"
    sides = links.withColumn("back", F.expr(f"explode(if({mirrored}, array(false, true), array(false)))"))
    return sides.selectExpr(
        "kind", "if(back, target, source) AS source", "if(back, source, target) AS target"
    )


def _ranked(parts: GroupedData, ranking: Ranking, labelled: bool, undirected: bool) -> DataFrame:
    def rank(records: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        from fofgraph.engines.spark.block import rank_block  # only executors need Numba

        yield from rank_block(records, ranking, labelled=labelled, undirected=undirected)

    score = "int" if ranking.score == "common" else "double"
    return parts.applyInArrow(rank, f"user string, rank int, candidate string, score {score}, mutuals int")


def _merged(in_slices: DataFrame, ranking: Ranking) -> DataFrame:
    """Each user's best from the best of their slices. Spark orders text by UTF-8 byte, so by code point."""
    digits = F.when(F.col("candidate").rlike(rf"\A(?:{WHOLE_NUMBER})\z"), F.length("candidate"))
    order = Window.partitionBy("user").orderBy(F.desc("score"), digits.asc_nulls_last(), "candidate")
    ranked = in_slices.withColumn("rank", F.row_number().over(order))
    return ranked if ranking.top is None else ranked.where(F.col("rank") <= int(ranking.top))
