"""Why an account is suggested, or why not."""

from dataclasses import dataclass
from typing import Any

from fofgraph.api.results import Tabular, html_table
from fofgraph.api.sources import Source, opened_source
from fofgraph.base.progress import SILENT, Progress
from fofgraph.graph.explanation import Explanation
from fofgraph.graph.scores import Score
from fofgraph.output.rows import Record
from fofgraph.recommender.names import Name
from fofgraph.recommender.request import Engine, Many, ModelSource, Request


@dataclass(frozen=True, kw_only=True)
class Explained(Explanation, Tabular):
    """An explanation; its rows are the mutuals."""

    def records(self) -> list[Record]:
        named = {mutual: {"name": self.names.get(mutual)} if self.names else {} for mutual, _ in self.mutuals}
        return [mutual._asdict() | named[mutual.mutual] for mutual in self.mutuals]

    def to_dict(self) -> dict[str, Any]:
        """Ready for JSON. `names` is there only where anyone in it has one."""
        whole = vars(self) | {"mutuals": self.records(), "path": list(self.path)}
        return {key: value for key, value in whole.items() if key != "names" or value}

    def _repr_html_(self) -> str:
        return html_table(self.records(), self.summary)


def explain(
    source: Source,
    user: Name,
    candidate: Name,
    *,
    score: Score = "common",
    where: Many[str] = None,
    same: Many[str] = None,
    exclude: Many[Name] = None,
    engine: Engine | None = None,
    model: ModelSource = None,
    exact: bool = False,
    progress: Progress = SILENT,
) -> Explained:
    """The candidate's rank and every mutual's share of the score, or the reason that it is not suggested.

    A private account's follows are never part of the answer. With Neo4j it works from the cache.
    """
    source = opened_source(source, progress)
    engine = None if engine in source.engines else engine
    request = Request.of(
        top=None,
        score=score,
        where=where,
        same=same,
        exclude=exclude,
        engine=engine,
        model=model,
        exact=exact,
    )
    return explained(source, user, candidate, request, progress)


def explained(
    source: Source, user: Name, candidate: Name, request: Request, progress: Progress = SILENT
) -> Explained:
    return Explained(
        **vars(opened_source(source, progress).recommender().explain(user, candidate, request, progress))
    )
