"""The learned score: walks find candidates, and boosted trees rank them."""

from collections.abc import Iterator

import numpy as np

from fofgraph.base.progress import SILENT, Progress
from fofgraph.engines.learned.model import Model
from fofgraph.graph.graph import Graph
from fofgraph.graph.ranking import Ranked, Ranking
lazy from fofgraph.engines.learned.ranker import rank_each

__all__ = ["Model", "rank_learned"]


def rank_learned(
    graph: Graph,
    model: Model,
    ranking: Ranking,
    users: range | None = None,
    *,
    threads: int | None = None,
    progress: Progress = SILENT,
) -> Iterator[Ranked]:
    """Consecutive blocks that cover `users`. A model that cannot serve is refused before the first."""
    model.check_fits(graph.undirected, graph.times is not None)
    span = range(graph.users)[slice(None) if users is None else slice(users.start, users.stop)]
    return rank_each(
        graph, model, ranking, np.arange(span.start, span.stop, dtype=np.int32), threads, progress
    )
