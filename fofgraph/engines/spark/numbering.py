"""Brings each link to the bucket of its target, which numbers its accounts and knows all about them.

A number depends only on the ids in its cell, so a task that is run again gives the same ones.
"""

from collections.abc import Iterator, Set

import numpy as np
import polars as pl
import pyarrow as pa

from fofgraph.engines.spark.cells import cells_of
from fofgraph.engines.spark.inputs import Batch
from fofgraph.engines.spark.job import Job
from fofgraph.engines.spark.pieces import Piece, by_topic, dealt
from fofgraph.engines.spark.plan import Plan
from fofgraph.graph.build import build_graph
from fofgraph.graph.eligibility import Eligibility
from fofgraph.graph.erasure import erased_among
from fofgraph.graph.graph import KINDS, PAIR_KINDS, Graph
from fofgraph.graph.ids import Ids
from fofgraph.graph.links import Links, Numbers
from fofgraph.graph.profiles import TEXT
from fofgraph.graph.values import GROUP

CHANGED = "The input changed while it was being read"


def routed(job: Job, erased: Set[str], batches: Iterator[Batch]) -> Iterator[Piece]:
    """For rows that were just read. A block is under both of its users, and so is a friendship."""
    for kind, rows in (each for batch in batches for each in batch.tidy().kinds.items() if each[0] in KINDS):
        ends = id_columns(kind)
        if erased:
            ids = pl.concat([rows[end] for end in ends]).unique()
            gone = ids.filter(erased_among(Ids.from_series(ids), erased))
            rows = rows.filter(~pl.any_horizontal(pl.col(ends).is_in(gone.implode())))
        if job.settings.fold_case:
            rows = rows.with_columns(folded(rows[end]) for end in ends)
        if kind in PAIR_KINDS:
            rows = rows.filter(pl.col("source") != pl.col("target"))
        rows = rows.drop("time", strict=False)
        if kind == "block" or (kind == "follow" and job.settings.undirected):
            rows = pl.concat([rows, rows.select(source="target", target="source")])
        yield from dealt(rows, job.plan.buckets.of(cells_of(rows[ends[-1]])), kind)


def id_columns(kind: str) -> list[str]:
    return ["source", "target"] if kind in PAIR_KINDS else ["source"]


def folded(ids: pl.Series) -> pl.Series:
    """In Python, whose Unicode tables fold ids everywhere else."""
    distinct = ids.unique()
    return ids.replace(distinct, pl.Series([user.lower() for user in distinct.to_list()], dtype=pl.String))


def numbered(job: Job, bucket: int, pieces: Iterator[Piece]) -> Iterator[Piece]:
    """Sends each link on to its source's bucket, with a number for its target. The accounts stay here."""
    given = by_topic(pieces)
    links = {kind: [*map(_coded, given.pop(kind).columns)] for kind in PAIR_KINDS if kind in given}
    tables = {kind: pl.DataFrame(given[kind]) for kind in KINDS if kind in given}
    named = [targets.to_frame("source") for _, (targets, _) in links.values()]
    tables["user"] = pl.concat([tables.get("user", pl.DataFrame(schema={"source": pl.String})), *named])
    graph = build_graph(tables, undirected=job.settings.undirected, fold_case=False)[0]
    accounts = accounts_of(job, graph)

    for kind, ((sources, source_codes), (targets, target_codes)) in links.items():
        places = targets.replace_strict(accounts["id"], pl.int_range(len(accounts), eager=True)).to_numpy()
        distinct = Links.from_pairs(source_codes, places[target_codes], len(sources))
        if kind == "follow":
            followers = np.bincount(distinct.targets, minlength=len(accounts))
            accounts = accounts.with_columns(followers=followers.astype(np.int32))
        owners = distinct.sources()
        rows = pl.DataFrame(
            {"source": sources.gather(owners), "number": accounts["number"].gather(distinct.targets)}
        )
        yield from dealt(rows, job.plan.buckets.of(cells_of(sources))[owners], kind)
    yield from dealt(accounts, np.full(len(accounts), bucket), "account")


def _coded(ids: pa.ChunkedArray) -> tuple[pl.Series, Numbers]:
    """The distinct ids, and the place of each among them. It takes half the memory of a join."""
    coded = ids.combine_chunks().dictionary_encode()
    return pl.Series(coded.dictionary), coded.indices.to_numpy()


def accounts_of(job: Job, graph: Graph) -> pl.DataFrame:
    """`graph` has a bucket's users with their flags and profiles, and no links."""
    ids, rules = graph.ids.to_series(), Eligibility(graph, job.ranking.filters)
    texts, avoids = graph.profiles.texts.to_series(), graph.profiles.avoids
    columns = {
        "id": ids,
        "number": _numbers(job.plan, ids),
        "followers": graph.followers,
        "suggestable": ~rules.unsuggestable,
        "silent": rules.silent,
        **{f"compared {name}": _values(graph, texts, name, tagged=True) for name in job.compared},
        **{name: _values(graph, texts, name, tagged=False) for name in job.shown},
    }
    accounts = pl.DataFrame(columns)
    if GROUP not in job.compared:
        return accounts
    avoided = pl.DataFrame(
        {"id": ids.gather(avoids.sources()), "avoid": f"{TEXT}:" + texts.gather(avoids.targets)}
    )
    return accounts.join(avoided.group_by("id").agg("avoid"), "id", "left")


def _numbers(plan: Plan, ids: pl.Series) -> pl.Series:
    """Each cell's users get consecutive numbers, in the order of `ids`."""
    cells = cells_of(ids).astype(np.int64)
    places = pl.DataFrame({"cell": cells}).select(pl.int_range(pl.len()).over("cell")).to_series()
    numbers = plan.first_numbers[cells] + places.to_numpy()
    if (numbers >= plan.first_numbers[cells + 1]).any():
        raise RuntimeError(CHANGED)
    return pl.Series(numbers, dtype=pl.Int32)


def _values(graph: Graph, texts: pl.Series, column: str, *, tagged: bool) -> pl.Series:
    """As text that means the same in every bucket. Tagged with its type, it is equal only for equal values."""
    types, cells = (pl.Series(values) for values in graph.profiles.column(column))
    text = texts.gather(cells.set(types != TEXT, None)).zip_with(types == TEXT, cells.cast(pl.String))
    return (types.cast(pl.String) + ":" + text if tagged else text).set(types == 0, None)
