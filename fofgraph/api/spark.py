"""Every user's suggestions on Spark, from a DataFrame or from files."""

import re
from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

lazy from pyspark.sql import DataFrame

from fofgraph.base.progress import SILENT, Progress
from fofgraph.errors import Option, SetupError, UsageError
from fofgraph.graph.ranking import Ranking
from fofgraph.graph.scores import FORMULA_SCORES, Score
from fofgraph.output.destination import named_format
from fofgraph.readers.options import Case, Reading
from fofgraph.recommender.names import Name
from fofgraph.recommender.request import Many, filters_of
lazy from fofgraph.api.spark_input import layout_of_files, layout_of_frame, remote_files
lazy from fofgraph.api.spark_job import suggestions
lazy from fofgraph.engines.spark.failures import explained
lazy from fofgraph.engines.spark.inputs import from_files, from_frame
lazy from fofgraph.engines.spark.paths import is_remote
lazy from fofgraph.engines.spark.session import open_session
lazy from fofgraph.engines.spark.writing import Destination, check_local_output
lazy from fofgraph.readers import input_files
lazy from fofgraph.stores.neo4j.server.java import java_home

FORMATS = ("parquet", "csv", "jsonl")
_OTHER_ENDINGS = ("json", "tsv", "txt", "xlsx", "gz")  # which would promise what the folder does not hold
_SIZE = re.compile(r"(\d{1,15}(?:\.\d+)?) ?(?:([kmgt])(i?))?b?", re.IGNORECASE | re.ASCII)
_LEAST_MEMORY = 1000


def suggest_all_on_spark(
    follows: DataFrame,
    *,
    top: int | None = 10,
    score: Score = "common",
    min_mutuals: int | None = None,
    where: Many[str] = None,
    same: Many[str] = None,
    exclude: Many[Name] = None,
    users: Any = None,
    keep: str | Sequence[str] | None = None,
    undirected: bool = False,
    directed: bool = False,
    reverse: bool = False,
    case: Case | None = None,
    source_column: str | None = None,
    target_column: str | None = None,
    skip_bad_rows: bool = False,
    force: bool = False,
    task_memory: int | str | None = None,
    progress: Progress = SILENT,
) -> DataFrame:
    """The rows `user, rank, candidate, score, mutuals` for a DataFrame of follows or an export table.

    The rows are checked at once; the result is lazy and in no order. `follows` is read twice and never cached.
    `users` has the profiles: a DataFrame, or whatever `read` takes. `task_memory` is bytes, or a size like "8GB".
    """
    ranking = _formula_only(Ranking(top, score, min_mutuals, filters_of(where, same, exclude)))
    memory = _bytes_in(task_memory)
    reading = Reading(
        users=users,
        keep=keep,
        undirected=undirected,
        directed=directed,
        reverse=reverse,
        case=case,
        source_column=source_column,
        target_column=target_column,
        time_column="none",
        skip_bad_rows=skip_bad_rows,
        force=force,
    )
    layout = layout_of_frame("The DataFrame", follows, reading)
    return suggestions(from_frame(follows, layout), layout, reading, ranking, memory, progress)


def write_suggestions_on_spark(
    paths: Sequence[str],
    out: str,
    *,
    ranking: Ranking,
    reading: Reading,
    format: str | None = None,
    master: str | None = None,
    overwrite: bool = False,
    task_memory: int | str | None = None,
    progress: Progress = SILENT,
) -> None:
    """Writes the suggestions for Parquet or delimited files as the folder `out`. Any path may be a URI.

    It uses the process's Spark session if there is one, and otherwise starts and stops its own.
    """
    ranking, format, memory = _formula_only(ranking), _output_format(out, format), _bytes_in(task_memory)
    java, reading = _find_spark(), replace(reading, time_column="none")
    profiles = list(map(str, input_files(reading.users))) if reading.users else []
    check_local_output(out, [*paths, *profiles], overwrite)
    layout = None if any(map(is_remote, paths)) else layout_of_files(paths, reading)
    files = list(map(str, layout.files if layout else ()))
    with explained(), open_session(master, java_home=java, progress=progress) as session:
        destination = Destination(session, out, [*paths, *files, *profiles], overwrite)
        if layout is None:
            files, layout = remote_files(session, paths, reading)
        rows = suggestions(from_files(session, files, layout), layout, reading, ranking, memory, progress)
        with progress.step("Ranking on Spark"):
            destination.write(rows, format)


def _formula_only(ranking: Ranking) -> Ranking:
    if ranking.score not in FORMULA_SCORES:
        raise UsageError(
            t"Spark cannot rank by the {ranking.score} score; choose {Option('score')} from "
            t"{', '.join(FORMULA_SCORES)}, or use another engine.",
            code="wrong_engine",
        )
    return ranking


def _bytes_in(size: int | str | None) -> int | None:
    """A GB is 10^9 bytes, and a GiB 2^30."""
    if size is None:
        return None
    if match := _SIZE.fullmatch(str(size).strip()):
        power = " kmgt".index((match[2] or " ").lower())
        if (found := int(float(match[1]) * (1024 if match[3] else 1000) ** power)) in range(
            _LEAST_MEMORY, 2**50
        ):
            return found
    raise UsageError(
        t"{Option('task_memory')} takes a size from 1KB to 1000TB, such as 10MB or 8GB, not {size!r:.40}.",
        code="out_of_range",
        option="task_memory",
    )


def _output_format(out: str, format: str | None) -> str:
    ending = named_format(out)
    format = format or (ending if ending in (*FORMATS, *_OTHER_ENDINGS) else "parquet")
    if format not in FORMATS or out == "-":
        raise UsageError(
            t"Spark writes a folder of {', '.join(FORMATS)} files; give {Option('out')} a path "
            t"and {Option('format')} one of those.",
            code="unknown_format",
        )
    return format


def _find_spark() -> Path:
    """The home of the Java to run it on."""
    if not find_spec("pyspark"):
        raise SetupError(
            'PySpark is not installed; run `pip install ".[spark]"` in a clone of fofgraph.',
            code="extra_missing",
        )
    return java_home("Spark")
