"""`suggest-all`."""

import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from fofgraph.api import everyone
from fofgraph.base.text import counted
from fofgraph.cli.options import RankingOptions, Threads, text_option
from fofgraph.cli.progress import TerminalProgress
from fofgraph.cli.sources import SourceOptions
from fofgraph.cli.terminal import destination, say, table_lines, write_lines
from fofgraph.errors import UsageError
from fofgraph.graph.ranking import Ranking
from fofgraph.output.destination import choose_format
from fofgraph.recommender.request import filters_of
lazy from fofgraph.api.spark import write_suggestions_on_spark


@dataclass(frozen=True)
class SparkOptions:
    master: Annotated[str | None, text_option("URL", "The Spark master; by default, this machine.")] = None
    task_memory: Annotated[
        str | None,
        text_option("SIZE", "For the graph in one Spark task, such as 8GB; by default, from the executors'."),
    ] = None
    overwrite: Annotated[bool, Option("--overwrite", help="Let Spark replace the output folder.")] = False


def suggest_all(
    ranking: RankingOptions,
    source: SourceOptions,
    spark: SparkOptions,
    out: Annotated[
        str | None, text_option("PATH", "Write here instead of to stdout.", "-o", "--output")
    ] = None,
    format: Annotated[
        Literal["csv", "json", "jsonl", "parquet", "lists", "table"] | None,
        Option(help="By default, the ending of -o, or csv."),
    ] = None,
    write_back: Annotated[bool, Option("--write-back", help="Store SHOULD_FOLLOW in Neo4j.")] = False,
    threads: Threads = None,
) -> None:
    """Suggest whom every user should follow."""
    if ranking.engine == "spark":
        _on_spark(source, ranking, out, format, write_back, spark)
        return
    if spark.master or spark.task_memory:
        raise UsageError("--master and --task-memory go with --engine spark.", code="wrong_engine")
    path = Path(out) if out else None
    chosen = choose_format(path, format, (*everyone.FORMATS, "table"))
    progress = TerminalProgress(bars=bool(out or write_back) or not sys.stdout.isatty())
    with source.open(progress, path) as graph:
        suggestions = everyone.suggest_all(graph, **ranking.chosen(), threads=threads, progress=progress)
        if write_back:
            rows = counted(suggestions.write_back(), "suggestion")
            say(f"Stored {rows} as SHOULD_FOLLOW; cypher/written_back.cypher reads them.")
        if out or format or not write_back:
            _write_all(suggestions, path, chosen)


def _write_all(suggestions: everyone.AllSuggestions, out: Path | None, format: str) -> None:
    if format == "table":
        frames = (frame for frame in suggestions.frames() if len(frame))
        write_lines((line for frame in frames for line in table_lines(frame.columns, frame.rows())), out)
    else:
        with destination(out, format) as place:
            suggestions.write(place, format)
    if out and str(out) != "-":
        say(f"Wrote the suggestions for {counted(suggestions.graph.users, 'user')} to {out}.")


def _on_spark(
    source: SourceOptions,
    ranking: RankingOptions,
    out: str | None,
    format: str | None,
    write_back: bool,
    spark: SparkOptions,
) -> None:
    if not (source.files and out):
        raise UsageError(
            "--engine spark needs --from PATH and -o PATH; `fofgraph export` turns a store into a file.",
            code="wrong_engine",
        )
    for flag, given in {"--write-back": write_back, "--fill": ranking.fill, "--show": ranking.show}.items():
        if given:
            raise UsageError(
                f"--engine spark does not take {flag}; leave out one of the two.", code="wrong_engine"
            )
    write_suggestions_on_spark(
        source.files,
        out,
        ranking=Ranking(
            ranking.cut, ranking.score, ranking.min_mutuals, filters_of(**asdict(ranking.filters))
        ),
        reading=source.reading.chosen(),
        format=format,
        progress=TerminalProgress(),
        **asdict(spark),
    )
    say(f"Wrote the suggestions to {out}.")


EXAMPLES = {
    "suggest-all": (
        "suggest-all -o suggestions.parquet",
        "suggest-all --write-back",
        "suggest-all --engine spark --from follows/ -o suggestions/",
    ),
}
