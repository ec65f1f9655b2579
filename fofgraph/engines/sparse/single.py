"""Suggestions for one user at a time, with the mutuals to name."""

from collections import defaultdict
from dataclasses import fields
from itertools import count
from typing import NamedTuple

from fofgraph.engines.sparse.hubs import NO_HUBS
from fofgraph.engines.sparse.kernel import limits, rank
from fofgraph.engines.sparse.layout import Rows, Scratch, Tables
from fofgraph.engines.sparse.naming import NAMES_PER_ROW, Namer
from fofgraph.errors import UsageError
from fofgraph.graph.graph import Graph, Network
from fofgraph.graph.ranking import Ranking, Suggestion
from fofgraph.graph.scores import Score


class _Buffers(NamedTuple):
    """What one call needs to itself."""

    tables: Tables
    scratch: Scratch
    rows: Rows
    namer: Namer


class Suggester:
    """Answers from a graph that stays open. Any thread may call it, and it keeps no hold on the `Graph`."""

    def __init__(self, graph: Graph) -> None:
        self._network = Network(**{field.name: getattr(graph, field.name) for field in fields(Network)})
        self._ids = graph.ids
        self._users = graph.users
        self._tables: dict[Score, Tables] = {}
        self._idle: dict[Score, list[_Buffers]] = defaultdict(list)

    def suggest(self, user: int, ranking: Ranking) -> list[Suggestion]:
        if not 0 <= user < self._users:
            raise UsageError(f"The graph has no user number {user}.")
        tables, scratch, rows, namer = buffers = self._take(ranking.score)
        size = rank(tables, scratch, rows, int(user), *limits(ranking, self._users))
        names = namer.names(tables, scratch, rows) if size else []
        scores, mutuals = rows.scores(size, ranking.score).tolist(), rows.mutuals[:size].tolist()
        self._idle[ranking.score].append(buffers)  # not after an interruption, which may have left marks
        name, make = self._ids[user], tuple.__new__  # `Suggestion(...)` would take twice as long
        by_row = zip(*[iter(names)] * NAMES_PER_ROW, strict=False)
        return [
            make(Suggestion, (name, place, named[0], score, common, named[1 : 1 + common], False))
            for place, named, score, common in zip(count(1), by_row, scores, mutuals)
        ]

    def _take(self, score: Score) -> _Buffers:
        try:
            return self._idle[score].pop()
        except IndexError:
            if score not in self._tables:
                self._tables[score] = Tables.of(self._network, score, NO_HUBS)
            tables = self._tables[score]
            scratch = Scratch.of(tables, self._network.unsuggestable)
            return _Buffers(tables, scratch, Rows.room_for(1, self._users, score), Namer(self._ids))
