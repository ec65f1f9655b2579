"""Suggestions for everyone."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

lazy import polars as pl
lazy import pyarrow as pa

from fofgraph.api.results import ROWS_SHOWN, Tabular, html_table
from fofgraph.api.sources import Source, opened_source
from fofgraph.base.polars_threads import require_threads
from fofgraph.base.progress import SILENT, Progress
from fofgraph.errors import Option
from fofgraph.graph.graph import Graph
from fofgraph.graph.ranking import Ranked
from fofgraph.graph.scores import Score
from fofgraph.output.destination import DATA_FORMATS, Destination, choose_format, opened
from fofgraph.output.rows import Record
from fofgraph.recommender import Recommender, needs_neo4j
from fofgraph.recommender.everyone import rank_everyone
from fofgraph.recommender.names import Name
from fofgraph.recommender.request import Engine, Fill, Many, ModelSource, Request
from fofgraph.stores.store import Store
lazy from fofgraph.output.tables import suggestion_frames, write_frames, write_lists

FORMATS = (*DATA_FORMATS, "lists")


@dataclass(frozen=True, repr=False)
class AllSuggestions(Tabular):
    """Everyone's suggestions, in id order. They are computed as they are read, anew each time."""

    graph: Graph
    score: Score
    _source: Store | Recommender
    _request: Request
    _threads: int | None
    _progress: Progress

    def _rank(self, graph: Graph) -> Iterator[Ranked]:
        one_by_one = replace(self._request, fill=None, show=(), exact=True)
        answers = (
            (self._source.suggest(user, one_by_one, None, SILENT).rows for user in graph.ids)
            if self._request.engine == "neo4j"
            else None
        )
        return rank_everyone(graph, self._request, self._threads, self._progress, answers)

    def frames(self) -> Iterator[pl.DataFrame]:
        """The rows, in Polars frames of a bounded size."""
        return suggestion_frames(self.graph, self._rank(self.graph), self._request.show)

    def __iter__(self) -> Iterator[Record]:
        return (row for frame in self.frames() for row in frame.iter_rows(named=True))

    def records(self) -> list[Record]:
        return list(self)

    def to_arrow(self) -> pa.Table:
        require_threads()
        return pl.concat(self.frames()).to_arrow()

    def write(self, out: Destination, format: str | None = None) -> None:
        """Streams to a path or a binary file, as csv, json, jsonl, parquet or lists."""
        format = choose_format(out, format, FORMATS)
        if format != "json":  # which Polars writes on the calling thread
            require_threads()
        with opened(out) as file:
            if format == "lists":
                write_lists(self.graph.ids.to_series(), self._rank(self.graph), file)
            else:
                write_frames(self.frames(), file, format)

    def write_back(self) -> int:
        """Ranks the database as it now is, and stores that in place of the last run. Returns the rows written."""
        if not isinstance(self._source, Store):
            raise needs_neo4j(Option("write_back"))
        require_threads()
        return self._source.write_back(self._rank, self.score)

    def __repr__(self) -> str:
        return f"<suggestions for {self.graph.users:,} users>"

    def _repr_html_(self) -> str:
        return html_table(list(islice(self, ROWS_SHOWN + 1)), f"Suggestions for {self.graph.users:,} users")


def suggest_all(
    source: Source,
    *,
    top: int | None = 10,
    score: Score = "common",
    min_mutuals: int | None = None,
    where: Many[str] = None,
    same: Many[str] = None,
    exclude: Many[Name] = None,
    show: Many[str] = None,
    fill: Fill | None = None,
    engine: Engine | None = None,
    model: ModelSource = None,
    threads: int | None = None,
    progress: Progress = SILENT,
) -> AllSuggestions:
    """Whom each user should follow. The options are those of `suggest`; the engine is `sparse` by default."""
    request = Request.of(
        top=top,
        score=score,
        min_mutuals=min_mutuals,
        where=where,
        same=same,
        exclude=exclude,
        show=show,
        fill=fill,
        engine=engine,
        model=model,
    )
    source = opened_source(source, progress)
    if engine == "neo4j" and engine not in source.engines:
        raise needs_neo4j(Option("engine", engine))
    recommender = source.recommender()
    return AllSuggestions(
        recommender.graph(), score, source, recommender.checked(request, progress), threads, progress
    )
