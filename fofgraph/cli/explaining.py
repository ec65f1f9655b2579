"""`explain`."""

import json
from dataclasses import asdict
from typing import Annotated

from typer import Argument

from fofgraph.api import explaining as api
from fofgraph.api.pages import explain_page
from fofgraph.api.suggesting import one_shot_engine
from fofgraph.cli.options import Html, ModelOption, ReportFormat, ScoreOption
from fofgraph.cli.progress import TerminalProgress
from fofgraph.cli.sources import SourceOptions
from fofgraph.cli.terminal import table_lines, write_lines, write_page


def explain(
    user: Annotated[str, Argument(metavar="USER")],
    candidate: Annotated[str, Argument(metavar="CANDIDATE")],
    source: SourceOptions,
    score: ScoreOption = "common",
    model: ModelOption = None,
    format: ReportFormat = "table",
    html: Html = None,
) -> None:
    """Say why a candidate is suggested to a user, or why not."""
    progress = TerminalProgress()
    with source.open(progress, html) as graph:
        engine = None if score == "learned" else one_shot_engine(graph, user, top=None)
        why = api.explain(graph, user, candidate, score=score, engine=engine, model=model, progress=progress)
    if html:
        write_page(explain_page(why), html)
    if format == "json":
        write_lines([json.dumps(asdict(why) | {"mutuals": why.records()})])
    else:
        write_lines(
            [why.summary, *(["", *table_lines(("mutual", "share"), why.mutuals)] if why.mutuals else [])]
        )


EXAMPLES = {"explain": ("explain ana zoe", "explain ana zoe --score adamic-adar --html why.html")}
