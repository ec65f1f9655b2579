"""A whole store as one table: kind, source, target, time."""

import json
from collections.abc import Iterator
from itertools import batched
from typing import Any

import numpy as np
import polars as pl

from fofgraph.base.polars_threads import require_threads
from fofgraph.graph.graph import NO_TIME, Graph
from fofgraph.graph.links import Links
from fofgraph.graph.values import plain

_SCHEMA = pl.Schema({"kind": pl.String, "source": pl.String, "target": pl.String, "time": pl.Int64})
_ROWS_A_FRAME = 1_000_000


def export_frames(graph: Graph) -> Iterator[pl.DataFrame]:
    """The settings and exclusions come first, so that a table which is cut off has lost follows alone."""
    require_threads()
    ids, counts = graph.ids.to_series(), graph.counts()
    lone = np.flatnonzero((graph.following == 0) & (graph.followers == 0))
    settings = {"undirected": str(graph.undirected).lower(), "case": "fold" if graph.fold_case else "keep"}
    rows = 1 + len(settings) + len(graph.erased) + sum((counts | {"user": len(lone)}).values())
    yield _frame("setting", source=["rows", *settings], target=[str(rows), *settings.values()])
    yield _frame("erased", source=sorted(graph.erased))
    yield from _pairs("block", graph.blocks, ids, ids)
    yield from _pairs("dismiss", graph.dismissals, ids, ids)
    yield from _pairs("avoid", graph.profiles.avoids, ids, graph.profiles.texts.to_series())
    for kind, flagged in graph.flags.items():
        yield _frame(kind, source=ids.filter(flagged))
    for users in batched(
        np.flatnonzero(graph.profiles.described()).tolist(), _ROWS_A_FRAME // 10, strict=False
    ):
        profiles = (
            {column: plain(value) for column, value in graph.profiles.of(user).items()} for user in users
        )
        yield _frame(
            "profile",
            source=ids.gather(list(users)),
            target=[json.dumps(p, ensure_ascii=False) for p in profiles],
        )
    yield from _pairs("follow", graph.follows, ids, ids, graph.times)
    yield _frame("user", source=ids.gather(lone))


def _frame(kind: str, **columns: Any) -> pl.DataFrame:
    frame = pl.DataFrame(columns, schema={name: _SCHEMA[name] for name in columns})
    return frame.with_columns(kind=pl.lit(kind)).match_to_schema(_SCHEMA, missing_columns="insert")


def _pairs(
    kind: str, links: Links, ids: pl.Series, targets: pl.Series, times: Any = None
) -> Iterator[pl.DataFrame]:
    sources = links.sources()
    for start in range(0, len(links), _ROWS_A_FRAME):
        part = slice(start, start + _ROWS_A_FRAME)
        timed = {} if times is None else {"time": pl.Series(times[part]).replace(NO_TIME, None)}
        yield _frame(
            kind, source=ids.gather(sources[part]), target=targets.gather(links.targets[part]), **timed
        )
