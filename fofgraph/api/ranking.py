"""Hands a graph in memory to the engine that was asked for."""

from collections.abc import Iterator
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from fofgraph.api.request import Engine
from fofgraph.base.progress import SILENT, Progress
from fofgraph.errors import StoreError
from fofgraph.graph.graph import Graph
from fofgraph.graph.ids import Ids
from fofgraph.graph.ranking import VIA_SHOWN, Ranked, Ranking, Suggestion

if TYPE_CHECKING:
    from fofgraph.engines.learned import Model
    from fofgraph.engines.sparse import Suggester

_suggesters: WeakKeyDictionary[Graph, Suggester] = WeakKeyDictionary()


def rows_for(
    graph: Graph, user: int, ranking: Ranking, engine: Engine | None, model: Model | None = None
) -> list[Suggestion]:
    if model is not None:
        return _named(graph, user, rank_one(graph, user, ranking, engine, model))
    if engine == "networkx":
        from fofgraph.engines.networkx import suggest_from_neighbourhood

        return suggest_from_neighbourhood(graph, user, ranking)
    if engine == "mapreduce":
        from fofgraph.engines import mapreduce

        return next(mapreduce.suggest(graph, [graph.ids[user]], ranking))
    if (suggester := _suggesters.get(graph)) is None:
        from fofgraph.engines.sparse import Suggester

        suggester = _suggesters[graph] = Suggester(graph)
    return suggester.suggest(user, ranking)


def rank_one(graph: Graph, user: int, ranking: Ranking, engine: Engine | None, model: Model | None) -> Ranked:
    """One user's candidates as numbers, which spares spelling out a long list."""
    if engine in ("networkx", "mapreduce"):
        return as_block(graph.ids, user, [rows_for(graph, user, ranking, engine)], ranking)
    [block] = compiled_blocks(graph, ranking, model, range(user, user + 1))
    return block


def compiled_blocks(
    graph: Graph,
    ranking: Ranking,
    model: Model | None,
    users: range | None = None,
    threads: int | None = None,
    progress: Progress = SILENT,
) -> Iterator[Ranked]:
    if model is not None:
        from fofgraph.engines.learned import rank_learned

        return rank_learned(graph, model, ranking, users, threads=threads, progress=progress)
    from fofgraph.engines.sparse import rank_users

    return rank_users(graph, ranking, users, threads=threads, progress=progress)


def as_block(ids: Ids, start: int, answers: list[list[Suggestion]], ranking: Ranking) -> Ranked:
    rows = [row for answer in answers for row in answer]
    candidates = [ids.find(row.candidate) for row in rows]
    if None in candidates:
        raise StoreError("The graph gained users while Neo4j was ranking them; leave out --engine.")
    return Ranked(
        start,
        np.cumsum([0, *map(len, answers)], dtype=np.int64),
        np.array(candidates, np.int32),
        np.array([row.score for row in rows], np.int32 if ranking.score == "common" else np.float64),
        np.array([row.mutuals for row in rows], np.int32),
    )


def _named(graph: Graph, user: int, block: Ranked) -> list[Suggestion]:
    ids, rows = graph.ids, []
    columns = zip(block.candidates.tolist(), block.scores.tolist(), block.mutuals.tolist(), strict=True)
    for rank, (candidate, score, mutuals) in enumerate(columns, 1):
        via = tuple(ids[mutual] for mutual in graph.mutuals(user, candidate)[:VIA_SHOWN].tolist())
        rows.append(Suggestion(ids[user], rank, ids[candidate], score, mutuals, via))
    return rows
