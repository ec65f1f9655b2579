"""The `neo4j` engine: runs the very files in `cypher/`."""

from typing import Any, Protocol

from fofgraph.graph.ranking import Ranking, Suggestion
from fofgraph.stores.neo4j.schema import query_text

_EVERYONE = 2**31 - 1


class Database(Protocol):
    def query(self, query: str, /, **parameters: Any) -> list[list[Any]]: ...

    def known_tidy(self) -> bool: ...


def suggest(database: Database, user: str | int, ranking: Ranking) -> list[Suggestion]:
    """`user` is the id as the database has it. An unknown one gives no rows."""
    asked, floor = {"user": user, "top": int(ranking.top or _EVERYONE)}, int(ranking.min_mutuals or 1)
    if ranking.score == "common":
        rows = database.query(query_text("suggest"), **asked)
    else:
        scoring = {"score": ranking.score, "min_mutuals": floor, "tidy": database.known_tidy()}
        rows = database.query(query_text("suggest_scored"), **asked, **scoring)
    # The common score is the count, so applying the floor after the cut gives the same rows.
    return [
        Suggestion(str(user), rank, candidate, score, mutuals, tuple(via))
        for rank, (candidate, score, mutuals, via) in enumerate(rows, 1)
        if mutuals >= floor
    ]
