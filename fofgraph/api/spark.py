"""Every user's suggestions on Spark, from a DataFrame or from files."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from typing import TYPE_CHECKING

from fofgraph.base.progress import SILENT, Progress
from fofgraph.errors import SetupError, UsageError
from fofgraph.graph.ranking import Ranking
from fofgraph.graph.scores import FORMULA_SCORES, Score
from fofgraph.output.destination import named_format
from fofgraph.readers.options import Case, Reading

if TYPE_CHECKING:
    from pyspark.sql import DataFrame


FORMATS = ("parquet", "csv", "jsonl")
_OTHER_ENDINGS = ("json", "tsv", "txt", "xlsx", "gz")  # which would promise what the folder does not hold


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
    from fofgraph.api.spark_input import layout_of_frame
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
    cells = frame_cells(follows, layout_of_frame(follows, reading), from_file=False)
    return suggest_all(checked_graph(cells, reading, progress), ranking, blocks)


def write_suggestions_on_spark(
    paths: Sequence[str],
    out: str,
    *,
    ranking: Ranking,
    reading: Reading,
    format: str | None = None,
    master: str | None = None,
    overwrite: bool = False,
    progress: Progress = SILENT,
) -> None:
    """Writes the suggestions for Parquet or delimited files as the folder `out`. Any path may be a URI.

    It uses the process's Spark session if there is one, and otherwise starts and stops its own.
    """
    ranking, format, java = _formula_only(ranking), _output_format(out, format), _find_spark()
    from fofgraph.api.spark_input import file_cells, layout_of_files, remote_cells
    from fofgraph.engines.spark.checks import checked_graph
    from fofgraph.engines.spark.failures import explained
    from fofgraph.engines.spark.paths import is_remote
    from fofgraph.engines.spark.session import open_session
    from fofgraph.engines.spark.suggest import suggest_all
    from fofgraph.engines.spark.writing import Destination, check_local_output

    check_local_output(out, paths, overwrite)
    reading = replace(reading, time_column="none")
    layout = None if any(map(is_remote, paths)) else layout_of_files(paths, reading)
    files = list(map(str, layout.files if layout else ()))
    with explained(), open_session(master, java=java, progress=progress) as session:
        destination = Destination(session, out, [*paths, *files], overwrite)
        with progress.step("Checking the rows"):
            cells = file_cells(session, files, layout) if layout else remote_cells(session, paths, reading)
            rows = suggest_all(checked_graph(cells, reading, progress), ranking)
        with progress.step("Ranking on Spark"):
            destination.write(rows, format)


def _formula_only(ranking: Ranking) -> Ranking:
    if ranking.score not in FORMULA_SCORES:
        raise UsageError(
            f"Spark cannot rank by the {ranking.score} score; choose --score from {', '.join(FORMULA_SCORES)}, "
            "or leave out --engine spark."
        )
    return ranking


def _output_format(out: str, format: str | None) -> str:
    ending = named_format(out)
    format = format or (ending if ending in (*FORMATS, *_OTHER_ENDINGS) else "parquet")
    if format not in FORMATS or out == "-":
        raise UsageError(
            f"Spark writes a folder of {', '.join(FORMATS)} files; give -o a path and --format one of those."
        )
    return format


def _find_spark() -> str:
    """The Java to run it on."""
    from fofgraph.stores.neo4j.server.java import find_java, usual_javas

    if not find_spec("pyspark"):
        raise SetupError('PySpark is not installed; run `pip install ".[spark]"` in a clone of fofgraph.')
    return find_java(usual_javas(), program="Spark")
