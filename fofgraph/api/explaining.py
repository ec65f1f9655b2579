"""Why an account is suggested, or why not."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fofgraph.api.names import Name, user_number
from fofgraph.api.ranking import rank_one
from fofgraph.api.request import Engine, ModelSource, check_request, check_source, model_for
from fofgraph.api.results import Tabular, html_table, shown
from fofgraph.api.sources import Source, graph_from, opened_source
from fofgraph.base.progress import SILENT, Progress
from fofgraph.base.text import counted
from fofgraph.graph.explanation import Explanation, Mutual, Verdict
from fofgraph.graph.graph import Graph
from fofgraph.graph.paths import shortest_path
from fofgraph.graph.ranking import Ranking
from fofgraph.graph.scores import ONE, WEIGHTED_SCORES, Score, mutual_weights
from fofgraph.output.rows import Record


@dataclass(frozen=True, kw_only=True)
class Explained(Explanation, Tabular):
    """An explanation; its rows are the mutuals."""

    def records(self) -> list[Record]:
        return [mutual._asdict() for mutual in self.mutuals]

    def _repr_html_(self) -> str:
        return html_table(self.records(), self.summary)


def explain(
    source: Source,
    user: Name,
    candidate: Name,
    *,
    score: Score = "common",
    engine: Engine | None = None,
    model: ModelSource = None,
    exact: bool = False,
    progress: Progress = SILENT,
) -> Explained:
    """The candidate's rank and every mutual's share of the score, or the reason that it is not suggested.

    A private account's follows are never part of the answer. With Neo4j it works from the cache.
    """
    source = opened_source(source, progress)
    graph = graph_from(source)
    me, other = (user_number(graph, name, exact=exact, progress=progress) for name in (user, candidate))
    user, candidate = graph.ids[me], graph.ids[other]

    def explained(verdict: Verdict, summary: str, **details: Any) -> Explained:
        return Explained(
            user=user, candidate=candidate, verdict=verdict, summary=summary, scored_by=score, **details
        )

    refusal = f"{candidate} is not suggested to {user}"
    if ruled_out := _exclusion(graph, me, other):
        return explained(ruled_out[0], f"{refusal}: {ruled_out[1]}.")
    ranking = Ranking(None, score)
    check_request(ranking, engine, None)
    check_source(source, engine)
    block = rank_one(graph, me, ranking, engine, model_for(source, score, model))
    places = np.flatnonzero(block.candidates == other).tolist()
    value = block.scores.item(places[0]) if places else None
    mutuals = _shares(graph, me, other, score, value)
    if places:
        summary = (
            f"{candidate} is number {places[0] + 1:,} of {len(block.candidates):,} for {user}, with "
            f"{counted(len(mutuals), 'mutual')} and the {score} score {shown(value)}."
        )
        return explained("suggested", summary, rank=places[0] + 1, score=value, mutuals=mutuals)
    if mutuals:
        return explained("outranked", f"{refusal}: they did not make the model's shortlist.", mutuals=mutuals)
    path = tuple(graph.ids[step] for step in shortest_path(graph, me, other))
    distance = f"they are {len(path) - 1} follows away ({' → '.join(path)})"
    return explained(
        "too far", f"{refusal}: {distance if path else 'no chain of follows leads there'}.", path=path
    )


def _exclusion(graph: Graph, me: int, other: int) -> tuple[Verdict, str] | None:
    user = graph.ids[me]
    checks: list[tuple[bool, Verdict, str]] = [
        (me == other, "self", "they are the same account"),
        (other in graph.follows.of(me), "followed", f"{user} already follows them"),
        (other in graph.blocked.of(me), "blocked", "one has blocked the other"),
        (other in graph.dismissals.of(me), "dismissed", f"{user} has dismissed them"),
        (graph.hidden[other], "hidden", "the account is hidden"),
        (graph.unsuggestable[other], "hidden", "the account is private"),
    ]
    return next(((verdict, cause) for holds, verdict, cause in checks if holds), None)


def _shares(graph: Graph, me: int, other: int, score: Score, value: float | None) -> tuple[Mutual, ...]:
    mutuals = graph.mutuals(me, other)
    if value is None or score == "learned":
        return tuple(Mutual(graph.ids[mutual], None) for mutual in mutuals.tolist())
    if score in WEIGHTED_SCORES:
        shares = mutual_weights(score, graph.following[mutuals], graph.followers[mutuals]) / ONE
    else:
        shares = np.full(len(mutuals), 1 if score == "common" else value / len(mutuals))
    return tuple(Mutual(graph.ids[mutuals[i]], shares[i].item()) for i in np.argsort(-shares, kind="stable"))
