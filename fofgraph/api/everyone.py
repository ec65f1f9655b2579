"""Suggestions for everyone."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

from fofgraph.api.ranking import as_block, compiled_blocks
from fofgraph.api.request import Engine, Fill, ModelSource, check_request, check_source, model_for
from fofgraph.api.results import ROWS_SHOWN, Tabular, html_table
from fofgraph.api.sources import Source, graph_from, needing_neo4j, opened_source
from fofgraph.api.suggesting import suggest
from fofgraph.base.progress import SILENT, Progress
from fofgraph.engines.popular import fill_block
from fofgraph.graph.graph import Graph
from fofgraph.graph.ranking import Ranked, Ranking
from fofgraph.graph.scores import Score
from fofgraph.output.destination import DATA_FORMATS, Destination, choose_format, opened
from fofgraph.output.rows import Record
from fofgraph.stores.store import Store

if TYPE_CHECKING:
    import polars as pl
    import pyarrow as pa

FORMATS = (*DATA_FORMATS, "lists")
_USERS_A_BLOCK = 256  # for the engines that answer one user at a time

Ranker = Callable[[Graph], Iterator[Ranked]]


@dataclass(frozen=True, repr=False)
class AllSuggestions(Tabular):
    """Everyone's suggestions, in id order. They are computed as they are read, anew each time."""

    graph: Graph
    score: Score
    _source: Store | Graph
    _rank: Ranker

    def frames(self) -> Iterator[pl.DataFrame]:
        """The rows, in Polars frames of a bounded size."""
        from fofgraph.output.tables import suggestion_frame

        ids = self.graph.ids.to_series()
        return (suggestion_frame(ids, block) for block in self._rank(self.graph))

    def __iter__(self) -> Iterator[Record]:
        return (row for frame in self.frames() for row in frame.iter_rows(named=True))

    def records(self) -> list[Record]:
        return list(self)

    def to_arrow(self) -> pa.Table:
        import polars as pl

        return pl.concat(self.frames()).to_arrow()

    def write(self, out: Destination, format: str | None = None) -> None:
        """Streams to a path or a binary file, as csv, json, jsonl, parquet or lists."""
        from fofgraph.output.tables import write_frames, write_lists

        format = choose_format(out, format, FORMATS)
        with opened(out) as file:
            if format == "lists":
                write_lists(self.graph.ids.to_series(), self._rank(self.graph), file)
            else:
                write_frames(self.frames(), file, format)

    def write_back(self) -> int:
        """Ranks the database as it now is, and stores that in place of the last run. Returns the rows written."""
        return needing_neo4j("--write-back", self._source).write_back(self._rank, self.score)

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
    fill: Fill | None = None,
    engine: Engine | None = None,
    model: ModelSource = None,
    threads: int | None = None,
    progress: Progress = SILENT,
) -> AllSuggestions:
    """Whom each user should follow. The options are those of `suggest`; the engine is `sparse` by default."""
    ranking = Ranking(top, score, min_mutuals)
    check_request(ranking, engine, fill)
    source = opened_source(source, progress)
    rank = _ranker(source, ranking, fill, engine, model, threads, progress)
    return AllSuggestions(graph_from(source), ranking.score, source, rank)


def _ranker(
    source: Store | Graph,
    ranking: Ranking,
    fill: Fill | None,
    engine: Engine | None,
    model: ModelSource,
    threads: int | None,
    progress: Progress,
) -> Ranker:
    check_source(source, engine)
    trained = model_for(source, ranking.score, model)

    def rank(graph: Graph) -> Iterator[Ranked]:
        if not graph.users:
            return iter([as_block(graph.ids, 0, [], ranking)])
        if engine in (None, "sparse"):
            return compiled_blocks(graph, ranking, trained, threads=threads, progress=progress)
        return _user_by_user(source if engine == "neo4j" else graph, graph, ranking, engine, progress)

    if not (fill and (top := ranking.top)):
        return rank
    return lambda graph: (fill_block(graph, block, top, bool(ranking.min_mutuals)) for block in rank(graph))


def _user_by_user(
    source: Store | Graph, graph: Graph, ranking: Ranking, engine: Engine | None, progress: Progress
) -> Iterator[Ranked]:
    from fofgraph.engines import mapreduce

    answers = (
        mapreduce.suggest(graph, graph.ids, ranking)
        if engine == "mapreduce"
        else (list(suggest(source, user, **vars(ranking), engine=engine, exact=True)) for user in graph.ids)
    )
    with progress.step("Ranking", graph.users) as advance:
        for start in range(0, graph.users, _USERS_A_BLOCK):
            block = as_block(graph.ids, start, list(islice(answers, _USERS_A_BLOCK)), ranking)
            advance(len(block.users))
            yield block
