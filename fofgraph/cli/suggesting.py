"""`suggest`."""

from typing import Annotated, Literal

from typer import Argument, Option

from fofgraph.api import suggesting as api
from fofgraph.api.results import Suggestions
from fofgraph.cli.options import Html, Out, RankingOptions, text_option
from fofgraph.cli.progress import TerminalProgress
from fofgraph.cli.sources import SourceOptions
from fofgraph.cli.terminal import destination, say, table_lines, write_lines, write_page
from fofgraph.graph.ranking import Suggestion
from fofgraph.graph.values import NAME
from fofgraph.output.destination import DATA_FORMATS, choose_format
from fofgraph.recommender.request import Request
lazy from fofgraph.api.pages import suggest_page


def suggest(
    ranking: RankingOptions,
    source: SourceOptions,
    user: Annotated[str | None, Argument(metavar="USER", show_default=False)] = None,
    follows: Annotated[
        list[str] | None, text_option("A,B,C", "In place of USER: whom a newcomer follows.")
    ] = None,
    out: Out = None,
    format: Annotated[
        Literal["table", "csv", "json", "jsonl", "parquet"] | None,
        Option(help="By default, the ending of -o, or table."),
    ] = None,
    html: Html = None,
) -> None:
    """Suggest whom one user should follow."""
    progress, request = TerminalProgress(), Request.of(**ranking.chosen(), once=True)
    chosen = choose_format(out, format, ("table", *DATA_FORMATS))
    followed = (
        None
        if follows is None
        else tuple(each for some in follows for each in some.split(",") if each.strip())
    )
    with source.open(progress, out, html) as graph:
        suggestions = api.answer(graph, user, request, followed, progress)
        if html:
            write_page(suggest_page(graph, suggestions), html)
    if reason := suggestions.answer.reason(request):
        say(reason)
    if chosen == "table":
        write_lines(_table(suggestions), out)
    else:
        with destination(out, chosen) as place:
            suggestions.write(place, chosen)


def _table(suggestions: Suggestions) -> list[str]:
    described = list(dict.fromkeys([NAME] * suggestions.answer.named + list(suggestions.request.show)))
    rows = [
        (row.rank, row.candidate, *map(record.get, described), row.score, row.mutuals, _via(row))
        for row, record in zip(suggestions, suggestions.records(), strict=True)
    ]
    return (
        list(table_lines(("rank", "candidate", *described, "score", "mutuals", "via"), rows)) if rows else []
    )


def _via(row: Suggestion) -> str:
    via = ", ".join(name or mutual for mutual, name in zip(row.via, row.via_names, strict=True))
    more = f" and {row.mutuals - len(row.via):,} more" if row.mutuals > len(row.via) else ""
    return f"{via}{more}{' (filled: popular)' if row.filled else ''}".lstrip()


EXAMPLES = {
    "suggest": (
        "suggest ana --top 10",
        "suggest ana --where 'last_seen>=2026-01-01' --same language --show city",
        "suggest --follows ana,ben",
        "suggest ana --from follows.csv --score adamic-adar --format json",
        "suggest Ana --label Person --relationship KNOWS --id-property name --undirected",
    ),
}
