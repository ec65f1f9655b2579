"""The `neo4j` engine: runs the very files in `cypher/`."""

from collections.abc import Callable
from typing import Any

from fofgraph.model.ranking import Ranking, Suggestion
from fofgraph.model.schema import query_text

_EVERYONE = 2**31 - 1


def suggest(run: Callable[..., list[list[Any]]], user: str | int, ranking: Ranking) -> list[Suggestion]:
    """`user` is the id as the database has it. An unknown one gives no rows."""
    floor = int(ranking.min_mutuals or 1)
    query = query_text("suggest" if ranking.score == "common" else "suggest_scored")
    rows = run(query, user=user, top=int(ranking.top or _EVERYONE), score=ranking.score, min_mutuals=floor)
    # The common score is the count, so applying the floor after the cut gives the same rows.
    return [
        Suggestion(str(user), rank, candidate, score, mutuals, tuple(via))
        for rank, (candidate, score, mutuals, via) in enumerate(rows, 1)
        if mutuals >= floor
    ]
