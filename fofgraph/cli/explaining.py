"""`explain`."""

import json
from dataclasses import asdict
from typing import Annotated

from typer import Argument

from fofgraph.api import explaining as api
from fofgraph.api.pages import explain_page
from fofgraph.cli.options import FilterOptions, Html, ModelOption, ReportFormat, ScoreOption
from fofgraph.cli.progress import TerminalProgress
from fofgraph.cli.sources import SourceOptions
from fofgraph.cli.terminal import table_lines, write_lines, write_page
from fofgraph.recommender.request import Request


def explain(
    user: Annotated[str, Argument(metavar="USER")],
    candidate: Annotated[str, Argument(metavar="CANDIDATE")],
    filters: FilterOptions,
    source: SourceOptions,
    score: ScoreOption = "common",
    model: ModelOption = None,
    format: ReportFormat = "table",
    html: Html = None,
) -> None:
    """Say why a candidate is suggested to a user, or why not."""
    progress = TerminalProgress()
    request = Request.of(top=None, score=score, model=model, once=True, **asdict(filters))
    with source.open(progress, html) as graph:
        why = api.explained(graph, user, candidate, request, progress)
    if html:
        write_page(explain_page(why), html)
    if format == "json":
        write_lines([json.dumps(why.to_dict())])
    else:
        rows = why.records()
        write_lines(
            [
                why.summary,
                *(["", *table_lines(list(rows[0]), [list(r.values()) for r in rows])] if rows else []),
            ]
        )


EXAMPLES = {"explain": ("explain ana zoe", "explain ana zoe --score adamic-adar --html why.html")}
