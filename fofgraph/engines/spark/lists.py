"""Gathers the links of a bucket's users into lists, and sends every slice what it needs of them."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import polars as pl
import pyarrow as pa

from fofgraph.engines.spark.job import Job
from fofgraph.engines.spark.numbering import accounts_of
from fofgraph.engines.spark.pieces import Piece, as_arrow, dealt, joined
from fofgraph.engines.spark.plan import Plan
from fofgraph.graph.graph import PAIR_KINDS, Graph
from fofgraph.graph.links import Numbers, run_starts

_NO_LINKS = pl.DataFrame(schema={"source": pl.String, "number": pl.Int32})


def listed(job: Job, bucket: int, pieces: Iterator[Piece]) -> Iterator[Piece]:
    plan, tables = job.plan, joined(pieces)
    accounts = tables["account"] if "account" in tables else accounts_of(job, Graph.empty())
    lists = {
        kind: tables.pop(kind, _NO_LINKS).group_by(id="source").agg(pl.col("number").alias(kind))
        for kind in PAIR_KINDS
    }
    users = lists.pop("follow").sort("id")  # so that each has the same place whenever this is run
    for more in (*lists.values(), accounts):
        users = users.join(more, "id", "left", maintain_order="left")
    users = users.with_columns(following=pl.col("follow").list.len().cast(pl.Int32))

    candidates = accounts.filter("suggestable", pl.col("followers") > 0)
    candidates = candidates.drop("suggestable", "silent", "avoid", strict=False)
    yield from _to_every_group(plan, dealt(candidates, _slice_of(plan, candidates["number"]), "account"))
    yield from _to_every_group(plan, _lists_by_slice(plan, users))

    askers = users.drop("followers", "suggestable", "silent", *job.shown).with_row_index("place")
    together = pl.col("place").cast(pl.Int64) // plan.merged_together
    askers = askers.with_columns(merge=together * len(plan.buckets) + bucket)
    for table in _in_pieces(plan, askers, *PAIR_KINDS):
        for slice_ in range(len(plan.slices)):
            yield Piece(plan.part(slice_, bucket % plan.groups), "asker", table)


def _lists_by_slice(plan: Plan, users: pl.DataFrame) -> Iterator[Piece]:
    """The part of each mutual's list that points into each slice, by ascending number of the mutual."""
    mutuals = users.filter(~pl.col("silent"), pl.col("followers") > 0)
    links = mutuals.select("number", "following", "followers", "follow").explode("follow")
    links = links.with_columns(slice=_slice_of(plan, links["follow"]))
    lists = links.group_by("slice", "number").agg(pl.col("following", "followers").first(), "follow")
    del links
    for (slice_,), own in lists.partition_by("slice", as_dict=True, include_key=False).items():
        yield from (Piece(slice_, "list", table) for table in _in_pieces(plan, own.sort("number"), "follow"))


def _slice_of(plan: Plan, numbers: pl.Series) -> Numbers:
    return (plan.slice_edges.astype(np.int32).searchsorted(numbers.to_numpy(), "right") - 1).astype(np.uint16)


def _to_every_group(plan: Plan, to_slices: Iterator[Piece]) -> Iterator[Piece]:
    for piece in to_slices:
        yield from (piece._replace(part=plan.part(piece.part, group)) for group in range(plan.groups))


def _in_pieces(plan: Plan, rows: pl.DataFrame, *lists: str) -> Iterator[pa.Table]:
    """Each has up to `plan.piece_links` links before those of its last row."""
    lengths = rows.select(pl.sum_horizontal(pl.col(lists).list.len()).cast(pl.Int64)).to_series().to_numpy()
    starts = np.flatnonzero(run_starts((lengths.cumsum() - lengths) // plan.piece_links))
    table = as_arrow(rows)
    return (table.slice(start, end - start) for start, end in pairwise([*starts.tolist(), len(rows)]))
