"""Turns a table of ids into a graph: numbers the users, and drops repeats and self-links."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fofgraph.model.graph import FLAG_KINDS, NO_TIME, PAIR_KINDS, Graph, Kind
from fofgraph.model.ids import WHOLE_NUMBER, Ids
from fofgraph.model.links import Links, Numbers, pack, run_starts

# By kind: `source`; `target` for the pair kinds; and for follows, perhaps an Int64 `time`.
Tables = dict[Kind, pl.DataFrame]


@dataclass(frozen=True)
class Dropped:
    repeats: int
    self_follows: int


def in_id_order(distinct: pl.Series) -> pl.Series:
    user = pl.col("id")
    digits = pl.when(user.str.contains(f"^(?:{WHOLE_NUMBER})$")).then(user.str.len_bytes())
    return distinct.to_frame("id").sort(digits, user, nulls_last=True)["id"]


def link_follows(
    sources: Numbers, targets: Numbers, times: NDArray[np.int64] | None, users: int, undirected: bool
) -> tuple[Links, NDArray[np.int64] | None]:
    """Distinct follows between different users, each with its earliest time."""
    other = sources != targets
    keys = pack(sources[other], targets[other])
    if undirected:
        keys = np.r_[keys, pack(targets[other], sources[other])]
    if times is None or not len(keys):
        keys.sort()
        return Links.from_keys(keys[run_starts(keys)], users), None
    order = np.argsort(keys)
    keys, times = keys[order], np.tile(times[other], 1 + undirected)[order]
    starts = np.flatnonzero(run_starts(keys))
    # Less one, NO_TIME wraps round to the largest value, so any real time wins.
    return Links.from_keys(keys[starts], users), np.minimum.reduceat(times - 1, starts) + 1


def build_graph(tables: Tables, *, undirected: bool, fold_case: bool) -> tuple[Graph, Dropped]:
    """The graph of validated tables, whose ids are already folded if `fold_case` is set."""
    columns = [table[name] for table in tables.values() for name in ("source", "target") if name in table]
    ordered = in_id_order(pl.concat([pl.Series(dtype=pl.String), *(c.unique() for c in columns)]).unique())
    users, numbering = len(ordered), pl.Enum(ordered)

    def numbers(kind: Kind, column: str) -> NDArray[np.int32]:
        if kind not in tables:
            return np.empty(0, np.int32)
        return tables[kind][column].cast(numbering).to_physical().cast(pl.Int32).to_numpy()

    links = {
        kind: link_follows(numbers(kind, "source"), numbers(kind, "target"), None, users, False)[0]
        for kind in PAIR_KINDS[1:]
    }
    flags = {kind: np.bincount(numbers(kind, "source"), minlength=users) > 0 for kind in FLAG_KINDS}
    sources, targets = numbers("follow", "source"), numbers("follow", "target")
    timed = "follow" in tables and "time" in tables["follow"]
    times = tables["follow"]["time"].fill_null(NO_TIME).to_numpy() if timed else None
    links["follow"], times = link_follows(sources, targets, times, users, undirected)

    ids = Ids.from_series(ordered)
    graph = Graph.of(ids, links, flags, times=times, undirected=undirected, fold_case=fold_case)
    self_follows = int(np.count_nonzero(sources == targets))
    return graph, Dropped(len(sources) - self_follows - len(graph.follows) // (1 + undirected), self_follows)
