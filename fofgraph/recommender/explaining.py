"""Why an account is suggested, or why not."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from fofgraph.base.text import counted, shown
from fofgraph.graph.eligibility import Eligibility, Viewer
from fofgraph.graph.explanation import Explanation, Mutual
from fofgraph.graph.live import LiveGraph
from fofgraph.graph.paths import shortest_path
from fofgraph.graph.scores import ONE, WEIGHTED_SCORES, Score, mutual_weights


def explanation(
    graph: LiveGraph,
    rules: Eligibility,
    viewer: Viewer,
    other: int,
    score: Score,
    rank: Callable[[], tuple[Any, Any]],
) -> Explanation:
    """`rank` gives the numbers and scores of all of the viewer's candidates."""
    user, candidate = graph.ids[viewer.number], graph.ids[other]
    explained = partial(Explanation, user=user, candidate=candidate, scored_by=score)
    refusal = f"{candidate} is not suggested to {user}"
    if objection := rules.objection(viewer, other, user):
        return explained(verdict=objection[0], summary=f"{refusal}: {objection[1]}.")
    candidates, scores = rank()
    places = np.flatnonzero(candidates == other).tolist()
    value = scores.item(places[0]) if places else None
    mutuals = _shares(graph, rules, viewer, other, score, value)
    if places:
        summary = (
            f"{candidate} is number {places[0] + 1:,} of {len(candidates):,} for {user}, with "
            f"{counted(len(mutuals), 'mutual')} and the {score} score {shown(value)}."
        )
        return explained(
            verdict="suggested", summary=summary, rank=places[0] + 1, score=value, mutuals=mutuals
        )
    if mutuals:
        summary = f"{refusal}: they did not make the model's shortlist."
        return explained(verdict="outranked", summary=summary, mutuals=mutuals)
    path = tuple(graph.ids[step] for step in shortest_path(graph, rules, viewer, other))
    cause = (
        f"they are {len(path) - 1} follows away ({' → '.join(path)})"
        if path
        else "no chain of follows leads there"
    )
    return explained(verdict="too far", summary=f"{refusal}: {cause}.", path=path)


def _shares(
    graph: LiveGraph, rules: Eligibility, viewer: Viewer, other: int, score: Score, value: float | None
) -> tuple[Mutual, ...]:
    [mutuals] = rules.mutuals_of(viewer, [other])
    if value is None or score == "learned":
        return tuple(Mutual(graph.ids[mutual], None) for mutual in mutuals)
    if score in WEIGHTED_SCORES:
        shares = mutual_weights(score, *rules.degrees(viewer, np.array(mutuals))) / ONE
    else:
        shares = np.full(len(mutuals), 1 if score == "common" else value / len(mutuals))
    return tuple(Mutual(graph.ids[mutuals[i]], shares[i].item()) for i in np.argsort(-shares, kind="stable"))
