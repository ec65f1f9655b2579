"""Every user's suggestions on Spark, from a DataFrame or from files."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fofgraph.errors import UsageError
from fofgraph.model.layout import TableLayout
from fofgraph.model.progress import SILENT, Progress
from fofgraph.model.ranking import Ranking
from fofgraph.model.reading import Case, Reading
from fofgraph.model.scores import FORMULA_SCORES, Score

if TYPE_CHECKING:
    from pyspark.sql import DataFrame


def suggest_all_on_spark(
    follows: DataFrame,
    *,
    top: int | None = 10,
    score: Score = "common",
    min_mutuals: int | None = None,
    undirected: bool = False,
    reverse: bool = False,
    case: Case | None = None,
    source_column: str | None = None,
    target_column: str | None = None,
    skip_bad_rows: bool = False,
    blocks: int | None = None,
    progress: Progress = SILENT,
) -> DataFrame:
    """The rows `user, rank, candidate, score, mutuals` for a DataFrame of follows or an export table.

    The rows are checked at once; the result is lazy and in no order. `follows` is read several times
    and never cached. Giving `blocks` skips the sizing, and with it the care for memory.
    """
    from fofgraph.engines.spark.cells import frame_cells
    from fofgraph.engines.spark.checks import checked_graph
    from fofgraph.engines.spark.suggest import suggest_all

    ranking = _formula_only(Ranking(top, score, min_mutuals))
    if blocks is not None and not (isinstance(blocks, int) and 1 <= blocks < 2**31):
        raise UsageError(f"blocks takes a whole number from 1 up, not {blocks!r}.")
    reading = Reading(
        undirected=undirected,
        reverse=reverse,
        case=case,
        source_column=source_column,
        target_column=target_column,
        skip_bad_rows=skip_bad_rows,
    )
    layout = _frame_layout(follows, reading)
    return suggest_all(
        checked_graph(frame_cells(follows, layout), layout, reading, progress), ranking, blocks
    )


def _formula_only(ranking: Ranking) -> Ranking:
    if ranking.score not in FORMULA_SCORES:
        raise UsageError(
            f"Spark cannot rank by the {ranking.score} score; choose --score from {', '.join(FORMULA_SCORES)}, "
            "or leave out --engine spark."
        )
    return ranking


def _frame_layout(follows: DataFrame, reading: Reading) -> TableLayout:
    names = follows.columns
    kind = names.index("kind") if "kind" in names else None
    source, target = reading.source_column or "source", reading.target_column or "target"
    return TableLayout(source=names.index(source), target=names.index(target), width=len(names), kind=kind)
