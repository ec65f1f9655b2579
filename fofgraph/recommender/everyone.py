"""Hands a whole graph to the engine that was asked for."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import batched, count
from typing import cast

import numpy as np

from fofgraph.base.progress import Progress
from fofgraph.engines.popular import BlockFiller
from fofgraph.errors import Option, StoreError
from fofgraph.graph.eligibility import NEWCOMER, Eligibility, Viewer
from fofgraph.graph.events import Event
from fofgraph.graph.graph import Graph
from fofgraph.graph.ids import Ids
from fofgraph.graph.live import LiveGraph
from fofgraph.graph.live.folding import fold
from fofgraph.graph.live.planning import plan
from fofgraph.graph.ranking import Ranked, Ranking, Suggestion
from fofgraph.recommender.request import Request
lazy from fofgraph.engines import mapreduce
lazy from fofgraph.engines.learned import Model
lazy from fofgraph.engines.learned.ranker import rank_users as rank_learned
lazy from fofgraph.engines.networkx import suggest_from_neighbourhood
lazy from fofgraph.engines.sparse.bulk import rank_users

_USERS_A_BLOCK = 256  # for the engines that answer one user at a time


def rank_everyone(
    graph: Graph,
    request: Request,
    threads: int | None,
    progress: Progress,
    answers: Iterator[list[Suggestion]] | None = None,
) -> Iterator[Ranked]:
    """`request` is what `Recommender.checked` gave. `answers` are each user's rows, from a store's own engine."""
    ranking = request.ranking
    if not graph.users:
        blocks = iter([_as_block(graph.ids, 0, (), ranking)])
    elif ranking.score == "learned":
        blocks = rank_learned(
            graph, cast("Model", request.model), ranking, threads=threads, progress=progress
        )
    elif request.engine in (None, "sparse"):
        blocks = rank_users(graph, ranking, threads=threads, progress=progress)
    else:
        blocks = _in_blocks(graph, answers or _user_by_user(graph, request), ranking, progress)
    return map(BlockFiller(graph, ranking).filled, blocks) if request.fill else blocks


def _user_by_user(graph: Graph, request: Request) -> Iterator[list[Suggestion]]:
    if request.engine == "mapreduce":
        return mapreduce.suggest(graph, graph.ids, request.ranking)
    rules = Eligibility(live := LiveGraph(graph), request.ranking.filters)
    return (
        suggest_from_neighbourhood(live, rules.viewer(number), rules, request.ranking, user)
        for number, user in enumerate(graph.ids)
    )


def _in_blocks(
    graph: Graph, answers: Iterator[list[Suggestion]], ranking: Ranking, progress: Progress
) -> Iterator[Ranked]:
    with progress.step("Ranking", graph.users) as advance:
        for start, some in zip(count(0, _USERS_A_BLOCK), batched(answers, _USERS_A_BLOCK, strict=False)):
            advance(len(some))
            yield _as_block(graph.ids, start, some, ranking)


def _as_block(ids: Ids, start: int, answers: tuple[list[Suggestion], ...], ranking: Ranking) -> Ranked:
    rows = [row for answer in answers for row in answer]
    candidates = [ids.find(row.candidate) for row in rows]
    if None in candidates:
        raise StoreError(
            t"The graph gained users while Neo4j was ranking them; leave out {Option('engine')}.",
            code="graph_changed",
        )
    return Ranked(
        start,
        np.cumsum([0, *map(len, answers)], dtype=np.int64),
        np.array(candidates, np.int32),
        np.array([row.score for row in rows], np.int32 if ranking.score == "common" else np.float64),
        np.array([row.mutuals for row in rows], np.int32),
    )


def by_reference(live: LiveGraph, viewer: Viewer, ranking: Ranking, name: str | None) -> list[Suggestion]:
    """One user's rows from the reference, which knows only whole graphs and their users."""
    graph, ids = fold(live.base, live.history)[0], live.ids
    if viewer.number == NEWCOMER:
        user = next(each for each in map(str, count()) if graph.ids.find(each) is None)
        events = [
            Event("add", "user", user),
            *(Event("add", "follow", user, ids[n]) for n in viewer.followed.tolist()),
        ]
        graph = replace(graph, erased=frozenset())
        graph = fold(graph, plan(LiveGraph(graph), [events])[0])[0]
    else:
        user = ids[viewer.number]
    [rows] = mapreduce.suggest(graph, [user], ranking)
    return [row._replace(user=name) for row in rows]
