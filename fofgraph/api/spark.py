"""Every user's suggestions on Spark, from a DataFrame or from files."""

from __future__ import annotations

import codecs
import re
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from fofgraph.errors import InputError, SetupError, UsageError
from fofgraph.model.layout import TableLayout
from fofgraph.model.progress import SILENT, Progress
from fofgraph.model.ranking import Ranking
from fofgraph.model.reading import Case, Reading
from fofgraph.model.scores import FORMULA_SCORES, Score
from fofgraph.model.text import printable

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

    from fofgraph.engines.spark.checks import Cells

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
    cells = frame_cells(follows, _frame_layout(follows, reading), from_file=False)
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
    from fofgraph.engines.spark.checks import checked_graph
    from fofgraph.engines.spark.failures import explained
    from fofgraph.engines.spark.paths import is_remote
    from fofgraph.engines.spark.session import open_session
    from fofgraph.engines.spark.suggest import suggest_all
    from fofgraph.engines.spark.writing import Destination, check_local_output

    check_local_output(out, paths, overwrite)
    reading = replace(reading, time_column="none")
    layout = None if any(map(is_remote, paths)) else _layout(paths, reading)
    files = list(map(str, layout.files if layout else ()))
    with explained(), open_session(master, java=java, progress=progress) as session:
        destination = Destination(session, out, [*paths, *files], overwrite)
        with progress.step("Checking the rows"):
            cells = _file_cells(session, files, layout) if layout else _remote_cells(session, paths, reading)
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
    ending = Path(out).suffix.lower().removeprefix(".").replace("ndjson", "jsonl")
    format = format or (ending if ending in (*FORMATS, *_OTHER_ENDINGS) else "parquet")
    if format not in FORMATS or out == "-":
        raise UsageError(
            f"Spark writes a folder of {', '.join(FORMATS)} files; give -o a path and --format one of those."
        )
    return format


def _find_spark() -> str:
    """The Java to run it on."""
    from fofgraph.stores.server.java import find_java, usual_javas

    if not find_spec("pyspark"):
        raise SetupError('PySpark is not installed; run `pip install ".[spark]"` in a clone of fofgraph.')
    return find_java(usual_javas(), program="Spark")


def _frame_layout(follows: DataFrame, reading: Reading) -> TableLayout:
    import polars as pl

    from fofgraph.engines.spark.cells import head_of
    from fofgraph.readers.frames import frame_layout
    from fofgraph.readers.part import Request

    request = Request("The DataFrame", "follow", replace(reading, time_column="none"))
    schema = {str(place): pl.String for place in range(len(follows.columns))}
    layout = frame_layout(request, follows.columns, pl.DataFrame(head_of(follows), schema, orient="row"))
    if layout.lists:
        raise request.refusal("holds lists of ids; explode them, so that there is one follow to a row")
    if reading.reverse and layout.kind is not None:
        raise request.refusal("is an export table, which says who follows whom; leave out --reverse")
    if reading.reverse and layout.target is not None:
        return replace(layout, source=layout.target, target=layout.source)
    return layout


def _layout(paths: Sequence[str | Path], reading: Reading) -> TableLayout:
    from fofgraph.engines.spark.checks import CONVERT
    from fofgraph.readers import table_layout

    layout = table_layout(paths, reading)
    if layout is None or codecs.lookup(reading.encoding or "utf-8").name not in (
        "utf-8",
        "utf-8-sig",
        "ascii",
    ):
        raise InputError(
            "Spark reads files of Parquet or delimited UTF-8 that have the same columns and one follow to a "
            f"row, and this input is something else, or empty; {CONVERT}."
        )
    for file in layout.files:
        if (name := file.resolve().name).startswith(("_", ".")):
            raise InputError(f"Spark takes {printable(name)} for a hidden file; rename it.")
    return layout


def _file_cells(session: SparkSession, files: Sequence[str], layout: TableLayout) -> Cells:
    from fofgraph.engines.spark.cells import frame_cells
    from fofgraph.engines.spark.delimited import line_cells
    from fofgraph.engines.spark.paths import exactly

    if layout.separator is None:
        return frame_cells(session.read.parquet(*map(exactly, files)), layout, from_file=True)
    return line_cells(session.read.text(list(map(exactly, files))), layout)


def _remote_cells(session: SparkSession, paths: Sequence[str], reading: Reading) -> Cells:
    """Spark fetches the head of each file, and the readers work out the layout from copies of those."""
    from fofgraph.engines.spark.paths import exactly, files_under, first_lines

    if not (files := files_under(session, paths)):
        raise InputError(f"There are no files in {printable(', '.join(paths))}; check --from.")
    if first_lines(session, files[-1]).startswith(b"PAR1"):
        return _file_cells(session, files, _frame_layout(session.read.parquet(*map(exactly, files)), reading))
    with tempfile.TemporaryDirectory() as folder:
        copies = {Path(folder, str(place), Path(file).name): file for place, file in enumerate(files)}
        for copy, file in copies.items():
            copy.parent.mkdir()
            copy.write_bytes(first_lines(session, file))
        try:
            layout = _layout([folder], reading)
        except InputError as error:
            raise InputError(re.sub(rf"{re.escape(folder)}\W\d+\W", "", str(error))) from None
    return _file_cells(session, [copies[copy] for copy in layout.files], layout)
