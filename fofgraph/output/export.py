"""A whole store as one table: kind, source, target, time."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fofgraph.graph.graph import NO_TIME, Graph

_SCHEMA = pl.Schema({"kind": pl.String, "source": pl.String, "target": pl.String, "time": pl.Int64})
_ROWS_A_FRAME = 1_000_000


def export_frames(graph: Graph) -> Iterator[pl.DataFrame]:
    ids = graph.ids.to_series()
    yield pl.DataFrame([("setting", *pair, None) for pair in _settings(graph, ids)], _SCHEMA, orient="row")
    for kind, links in graph.links.items():
        times = graph.times if kind == "follow" else None
        yield from _frames(kind, ids, {"source": links.sources(), "target": links.targets}, times)
    flags = graph.flags
    flags["user"] = (graph.following == 0) & (graph.followers == 0)
    for kind, flagged in flags.items():
        yield from _frames(kind, ids, {"source": np.flatnonzero(flagged).astype(np.int32)}, None)


def _settings(graph: Graph, ids: pl.Series) -> Iterator[tuple[str, str]]:
    """Only those without which the table would load as another graph, or not at all."""
    if graph.undirected:
        yield "undirected", "true"
    if graph.fold_case:
        yield "case", "fold"
    elif ids.str.to_lowercase().n_unique() < len(ids):
        yield "case", "keep"


def _frames(
    kind: str, ids: pl.Series, ends: dict[str, NDArray[np.int32]], times: NDArray[np.int64] | None
) -> Iterator[pl.DataFrame]:
    for start in range(0, len(ends["source"]), _ROWS_A_FRAME):
        part = slice(start, start + _ROWS_A_FRAME)
        frame = pl.DataFrame({name: ids.gather(numbers[part]) for name, numbers in ends.items()})
        if times is not None:
            frame = frame.with_columns(time=pl.Series(times[part]).replace(NO_TIME, None))
        yield frame.with_columns(kind=pl.lit(kind)).match_to_schema(_SCHEMA, missing_columns="insert")
