"""Each user's best from the best of every slice. A slice's scores are final, so nothing is added up."""

import polars as pl
import pyarrow as pa

from fofgraph.engines.spark.job import Job
from fofgraph.engines.spark.pieces import Batches, as_arrow, by_part, joined
from fofgraph.graph.build import in_id_order


def result_schema(job: Job) -> pa.Schema:
    score = pa.int32() if job.ranking.score == "common" else pa.float64()
    columns = {"user": pa.string(), "rank": pa.int32(), "candidate": pa.string(), "score": score}
    return pa.schema(columns | {"mutuals": pa.int32()} | dict.fromkeys(job.shown, pa.string()))


def merged(job: Job, batches: Batches) -> Batches:
    """The last task, whose rows are the result."""
    schema = result_schema(job)
    for _, pieces in by_part(batches):
        for rows in _best(joined(pieces)["row"], job.ranking.top).iter_slices(2**16):
            yield from as_arrow(rows.select(schema.names)).cast(schema).to_batches()


def _best(rows: pl.DataFrame, top: int | None) -> pl.DataFrame:
    candidates = in_id_order(rows["candidate"].unique())
    order = pl.col("candidate").replace_strict(candidates, pl.int_range(len(candidates), eager=True))
    rows = rows.sort("place", -pl.col("score"), order)
    rows = rows.with_columns(rank=pl.int_range(1, pl.len() + 1).over("place"))
    return rows.filter(pl.col("rank") <= top) if top else rows
