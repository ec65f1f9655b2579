"""`suggest`."""

from typing import Annotated, Literal

from typer import Argument, Option

from fofgraph.api import pages
from fofgraph.api import suggesting as api
from fofgraph.api.results import Suggestions
from fofgraph.cli.options import Html, Out, RankingOptions
from fofgraph.cli.progress import TerminalProgress
from fofgraph.cli.sources import SourceOptions
from fofgraph.cli.terminal import destination, say, table_lines, write_lines, write_page
from fofgraph.graph.ranking import Suggestion
from fofgraph.output.destination import DATA_FORMATS, choose_format


def suggest(
    user: Annotated[str, Argument(metavar="USER")],
    ranking: RankingOptions,
    source: SourceOptions,
    out: Out = None,
    format: Annotated[
        Literal["table", "csv", "json", "jsonl", "parquet"] | None,
        Option(help="By default, the ending of -o, or table."),
    ] = None,
    html: Html = None,
) -> None:
    """Suggest whom one user should follow."""
    progress, options = TerminalProgress(), ranking.chosen()
    chosen = choose_format(out, format, ("table", *DATA_FORMATS))
    with source.open(progress, out, html) as graph:
        if ranking.score != "learned":
            options["engine"] = ranking.engine or api.one_shot_engine(graph, user, ranking.cut)
        suggestions = api.suggest(graph, user, **options, progress=progress)
        if html:
            write_page(pages.suggest_page(graph, suggestions), html)
    if suggestions.reason:
        say(suggestions.reason)
    if chosen == "table":
        write_lines(_table(suggestions), out)
    else:
        with destination(out, chosen) as place:
            suggestions.write(place, chosen)


def _table(suggestions: Suggestions) -> list[str]:
    header = ("rank", "candidate", "score", "mutuals", "via")
    rows = [(row.rank, row.candidate, row.score, row.mutuals, _via(row)) for row in suggestions]
    return list(table_lines(header, rows)) if rows else []


def _via(row: Suggestion) -> str:
    more = f" and {row.mutuals - len(row.via):,} more" if row.mutuals > len(row.via) else ""
    return f"{', '.join(row.via)}{more}{' (filled: popular)' if row.filled else ''}".lstrip()


EXAMPLES = {
    "suggest": (
        "suggest ana --top 10",
        "suggest ana --from follows.csv --score adamic-adar --format json",
        "suggest Ana --label Person --relationship KNOWS --id-property name --undirected",
    ),
}
