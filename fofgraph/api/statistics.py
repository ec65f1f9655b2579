"""The shape of a graph."""

import time
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fofgraph.api.results import Tabular, html_table
from fofgraph.api.sources import Source, graph_from, opened_source
from fofgraph.base.progress import SILENT, Progress
from fofgraph.graph.graph import Graph
from fofgraph.graph.links import pack_unordered
from fofgraph.output.rows import Record
from fofgraph.stores.store import Store

HUBS_SHOWN = 5


class Hub(NamedTuple):
    user: str
    followers: int
    following: int


class DegreeBand(NamedTuple):
    """How many users follow, and how many are followed by, from `low` to `high` accounts."""

    low: int
    high: int
    following: int
    followers: int


@dataclass(frozen=True, kw_only=True)
class Stats(Tabular):
    """As a table, it is one row of the plain figures."""

    store: str  # "snapshot", "neo4j", or "none" for a file or table
    location: str | None
    users: int
    follows: int
    undirected: bool
    case: str
    blocks: int
    dismissals: int
    avoids: int
    hidden: int
    private: int
    erased: int
    profiles: int  # users who have one
    columns: tuple[str, ...]
    last_sync: str | None  # when the last good sync began to read
    sync_age_seconds: float | None
    reciprocity: float  # the share of follows that are returned
    two_hop_paths: int  # what the time of `suggest_all` grows with
    hubs: tuple[Hub, ...]
    degrees: tuple[DegreeBand, ...]

    def to_dict(self) -> dict[str, Any]:
        nested = {name: [row._asdict() for row in getattr(self, name)] for name in ("hubs", "degrees")}
        return asdict(self) | nested | {"columns": list(self.columns)}

    def records(self) -> list[Record]:
        return [{name: value for name, value in self.to_dict().items() if not isinstance(value, list)}]

    def _repr_html_(self) -> str:
        whole = self.to_dict()
        return html_table(self.records()) + html_table(whole["hubs"]) + html_table(whole["degrees"])


def stats(source: Source, *, progress: Progress = SILENT) -> Stats:
    """Counts, reciprocity, the biggest hubs, the degree distribution and the number of two-hop paths."""
    source = opened_source(source, progress)
    graph = graph_from(source)
    counts, stored = graph.counts(), source if isinstance(source, Store) else None
    biggest = np.argsort(-graph.followers, kind="stable")[:HUBS_SHOWN].tolist()
    synced = stored.last_sync() if stored else None
    return Stats(
        store=stored.kind if stored else "none",
        location=stored.location if stored else None,
        users=graph.users,
        follows=counts["follow"],
        undirected=graph.undirected,
        case="fold" if graph.fold_case else "keep",
        blocks=counts["block"],
        dismissals=counts["dismiss"],
        avoids=counts["avoid"],
        erased=len(graph.erased),
        profiles=counts["profile"],
        columns=graph.profiles.columns,
        last_sync=synced.isoformat(timespec="seconds") if synced else None,
        sync_age_seconds=round(time.time() - synced.timestamp(), 1) if synced else None,
        hidden=counts["hidden"],
        private=counts["private"],
        reciprocity=_reciprocity(graph),
        two_hop_paths=int(graph.following.astype(np.int64) @ graph.followers),
        hubs=tuple(Hub(graph.ids[n], graph.followers.item(n), graph.following.item(n)) for n in biggest),
        degrees=_degree_bands(graph),
    )


def _reciprocity(graph: Graph) -> float:
    pairs = pack_unordered(graph.follows.sources(), graph.follows.targets)
    pairs.sort()
    return 2 * int(np.count_nonzero(pairs[1:] == pairs[:-1])) / max(len(pairs), 1)


def _degree_bands(graph: Graph) -> tuple[DegreeBand, ...]:
    """For 0, 1, 2 to 3, 4 to 7 and so on."""
    bands = int(max(graph.following.max(initial=0), graph.followers.max(initial=0))).bit_length() + 1

    def users_in_band(degrees: NDArray[np.int32]) -> list[int]:
        users: list[int] = np.bincount(np.frexp(degrees)[1], minlength=bands).tolist()
        return users

    sizes = zip(users_in_band(graph.following), users_in_band(graph.followers), strict=True)
    return tuple(DegreeBand(2**band // 2, 2**band - 1, *users) for band, users in enumerate(sizes))
