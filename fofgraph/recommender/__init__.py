"""The owner of a graph, of what is derived from it, and of the model. Every interface asks it."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Self

import numpy as np

from fofgraph.base.progress import SILENT, Progress
from fofgraph.engines.popular import without
from fofgraph.errors import Command, FofgraphError, Option, UsageError
from fofgraph.graph.eligibility import Eligibility, Viewer
from fofgraph.graph.explanation import Explanation
from fofgraph.graph.graph import Graph
from fofgraph.graph.live import LiveGraph
from fofgraph.graph.ranking import VIA_SHOWN, Ranking, Suggestion
from fofgraph.graph.values import NAME, Profile
from fofgraph.recommender import names
from fofgraph.recommender.derived import Derived, Models
from fofgraph.recommender.names import Name
from fofgraph.recommender.request import Answer, Request, check_columns
lazy from fofgraph.engines.networkx import suggest_from_neighbourhood
lazy from fofgraph.recommender.everyone import by_reference
lazy from fofgraph.recommender.explaining import explanation

# Past this many two-hop paths, filling a NetworkX graph takes longer than loading the compiled kernel.
NETWORKX_PATHS = 200_000
_SUMMED_IN_PYTHON = 64  # so few numbers take less time than two calls of NumPy
_PATHS_A_ROW = 5  # what naming a suggestion costs there


def needs_neo4j(option: Option) -> UsageError:
    own = Command("load FILE --neo4j", "fofgraph.open_store(neo4j=True)")
    return UsageError(
        t"{option} needs Neo4j as the store, and not a file or a cache: set NEO4J_URI or use {own}.",
        code="needs_neo4j",
    )


class Recommender:
    """Threads may share it. Each answer comes from one whole state of the graph."""

    engines: tuple[str, ...] = ()

    def __init__(self, live: LiveGraph, models: Models) -> None:
        self.live, self.models, self._derived = live, models, Derived(live)
        self._warm_with: list[object] = []  # the model or None, once it is warm

    def recommender(self) -> Self:
        """So that it can stand where a store does."""
        return self

    def graph(self) -> Graph:
        return self.live.folded()

    def warm(self) -> None:
        """Loads the kernels and builds the indexes, so that the first answers are as quick as any.

        A later call puts the latest edits in place, and costs little unless another model has been trained.
        """
        with self.live.lock:
            self.live.follows.layout()
        model = None
        with suppress(FofgraphError):  # most homes have none
            model = self.models.get(None)
        if self._warm_with == [model]:
            return
        if self.live.users:  # the kernels may have to be compiled, and no edit should wait for that
            Recommender(LiveGraph(Graph.empty()), self.models).warm()
        with self.live.lock:
            self.live.base.ids.index()
            rules = self._derived.rules()
            self._derived.popularity()
            self._derived.suggester.suggest(rules.newcomer([]), rules, Ranking(), None)
            with suppress(FofgraphError):  # it may have been trained on another kind of graph
                if model:
                    self._derived.learned(model).prepare()
        self._warm_with = [model]

    def match(self, name: Name, exact: bool = False, progress: Progress = SILENT) -> str | None:
        """The id of the user whom a typed name means, or None."""
        with self.live.lock:
            number = names.match(self.live, name, exact, progress)
            return None if number is None else self.live.ids[number]

    def find(self, name: Name, exact: bool = False, progress: Progress = SILENT) -> str:
        with self.live.lock:
            return self.live.ids[self._number(name, exact, progress)]

    def paths(self, user: str) -> int:
        """The user's two-hop paths, which an answer's time grows with. 0 for an unknown id."""
        with self.live.lock:
            if (number := self.live.ids.find(user)) is None:
                return 0
            followed, following = self.live.follows.of(number), self.live.following
            if len(followed) <= _SUMMED_IN_PYTHON:
                return sum(map(following.data.__getitem__, followed.data))
            return int(following.take(followed).sum())

    def suggest(
        self,
        user: Name | None,
        request: Request,
        follows: Sequence[Name] | None = None,
        progress: Progress = SILENT,
    ) -> Answer:
        """For `user`, or for somebody who `follows` these accounts."""
        live = self.live
        with live.lock:
            name, viewer, rules = self._viewer(user, request, follows, progress)
            rows = self._rows(name, viewer, rules, request)
            if request.fill and len(rows) < (top := request.ranking.top or 0):
                rows += self._filling(name, viewer, rules, request, rows, top)
            if not live.profiles.columns:
                return Answer(name, rows, len(viewer.followed))
            named = NAME in live.profiles.columns
            ids = {each for row in rows for each in (row.candidate, *row.via * named)} | {name or ""}
            return Answer(name, rows, len(viewer.followed), named, self._profiles(ids, (NAME, *request.show)))

    def explain(
        self, user: Name, candidate: Name, request: Request, progress: Progress = SILENT
    ) -> Explanation:
        with self.live.lock:
            name, viewer, rules = self._viewer(user, request, None, progress)
            other = self._number(candidate, request.exact, progress)
            why = explanation(
                self.live,
                rules,
                viewer,
                other,
                request.ranking.score,
                lambda: self._ranked(name, viewer, rules, request),
            )
            ids = [why.user, why.candidate, *why.path, *(mutual for mutual, _ in why.mutuals)]
            profiles = self._profiles(ids, [NAME])
            return replace(
                why, names={each: str(profile[NAME]) for each, profile in profiles.items() if profile}
            )

    def mutuals(
        self, user: str | None, candidates: Sequence[str], follows: Sequence[Name] | None = None
    ) -> dict[str, list[str]]:
        """Every mutual of each candidate."""
        with self.live.lock:
            _, viewer, rules = self._viewer(user, Request(Ranking(), fill="popular"), follows, SILENT)
            found = rules.mutuals_of(viewer, [self._number(each, True, SILENT) for each in candidates])
            return {
                each: [self.live.ids[n] for n in some] for each, some in zip(candidates, found, strict=True)
            }

    def profiles(self, ids: Iterable[str], columns: Sequence[str]) -> dict[str, Profile]:
        with self.live.lock:
            return self._profiles(ids, columns)

    def checked(self, request: Request, progress: Progress = SILENT) -> Request:
        """The request for everyone's suggestions, with the excluded as their stored ids. Raises what it can early."""
        with self.live.lock:
            self._rules(request)
            ranking = self._as_stored(request, progress)
        model = self.models.get(request.model) if request.ranking.score == "learned" else None
        return replace(request, ranking=ranking, model=model)

    def _number(self, name: Name, exact: bool, progress: Progress) -> int:
        if (number := names.match(self.live, name, exact, progress)) is None:
            raise names.unknown(self.live, self._derived.rules(), name, exact)
        return number

    def _profiles(self, ids: Iterable[str], columns: Sequence[str]) -> dict[str, Profile]:
        live, found = self.live, {}
        columns = [column for column in columns if column in live.profiles.columns]
        for user in ids if columns else ():
            if (number := live.ids.find(user)) is not None:
                found[user] = {
                    c: value for c in columns if (value := live.profiles.value(number, c)) is not None
                }
        return found

    def _rules(self, request: Request) -> Eligibility:
        if request.columns:
            check_columns(request.columns, self.live.profiles.columns)
        filters = request.ranking.filters
        return self._derived.rules(filters._replace(exclude=()) if filters.exclude else filters)

    def _excluded(self, request: Request, progress: Progress) -> list[int]:
        found = (
            names.match(self.live, each, request.exact, progress) for each in request.ranking.filters.exclude
        )
        return [number for number in found if number is not None]

    def _as_stored(self, request: Request, progress: Progress) -> Ranking:
        exclude = tuple(self.live.ids[number] for number in self._excluded(request, progress))
        return replace(request.ranking, filters=request.ranking.filters._replace(exclude=exclude))

    def _viewer(
        self, user: Name | None, request: Request, follows: Sequence[Name] | None, progress: Progress
    ) -> tuple[str | None, Viewer, Eligibility]:
        if request.engine == "neo4j":
            raise needs_neo4j(Option("engine", "neo4j"))
        rules, exact = self._rules(request), request.exact
        excluded = self._excluded(request, progress) if request.ranking.filters.exclude else ()
        if user is None:
            return (
                None,
                rules.newcomer([self._number(each, exact, progress) for each in follows or ()], excluded),
                rules,
            )
        if (number := names.match(self.live, user, exact, progress)) is not None:
            return self.live.ids[number], rules.viewer(number, excluded), rules
        if not request.fill:
            raise names.unknown(self.live, self._derived.rules(), user, exact)
        progress.note(f"There is no user {str(user)!r}, so they get the most followed accounts.")
        return str(user), rules.newcomer([], excluded), rules

    def _engine(self, viewer: Viewer, request: Request) -> str:
        if request.ranking.score == "learned":
            return "learned"
        if request.engine or not request.once:
            return request.engine or "sparse"
        paths = int(self.live.following[viewer.followed].sum())
        small = paths + _PATHS_A_ROW * min(request.ranking.top or paths, paths) <= NETWORKX_PATHS
        return "networkx" if small else "sparse"

    def _rows(
        self, name: str | None, viewer: Viewer, rules: Eligibility, request: Request
    ) -> list[Suggestion]:
        match self._engine(viewer, request):
            case "sparse":
                return self._derived.suggester.suggest(viewer, rules, request.ranking, name)
            case "networkx":
                return suggest_from_neighbourhood(self.live, viewer, rules, request.ranking, name)
            case "mapreduce":
                return by_reference(self.live, viewer, self._as_stored(request, SILENT), name)
        return self._derived.learned(self.models.get(request.model)).suggest(
            viewer, rules, request.ranking, name
        )

    def _ranked(
        self, name: str | None, viewer: Viewer, rules: Eligibility, request: Request
    ) -> tuple[Any, Any]:
        """The candidates' numbers and their scores."""
        match self._engine(viewer, request):
            case "sparse":
                return self._derived.suggester.rank(viewer, rules, request.ranking)
            case "learned":
                ranker = self._derived.learned(self.models.get(request.model))
                return ranker.rank_one(viewer, rules, request.ranking)[:2]
        rows = self._rows(name, viewer, rules, request)
        return np.array([self.live.ids.find(row.candidate) for row in rows]), np.array(
            [row.score for row in rows]
        )

    def _filling(
        self,
        name: str | None,
        viewer: Viewer,
        rules: Eligibility,
        request: Request,
        rows: list[Suggestion],
        top: int,
    ) -> list[Suggestion]:
        listed = [self._number(row.candidate, True, SILENT) for row in rows]
        accounts = self._derived.popularity().best(rules, without(viewer, listed), top - len(rows))
        ids, zero = self.live.ids, 0 if request.ranking.score == "common" else 0.0
        found = zip(accounts, rules.mutuals_of(viewer, accounts), strict=True)
        return [
            Suggestion(
                name, rank, ids[account], zero, len(mutuals), tuple(ids[n] for n in mutuals[:VIA_SHOWN]), True
            )
            for rank, (account, mutuals) in enumerate(found, len(rows) + 1)
        ]
