"""`evaluate` and `train`."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from fofgraph.api import learning as api
from fofgraph.cli.options import Out, ReportFormat, Threads, text_option
from fofgraph.cli.progress import TerminalProgress
from fofgraph.cli.sources import SourceOptions
from fofgraph.cli.terminal import say, table_lines, write_lines
from fofgraph.errors import OutputError, UsageError
from fofgraph.evaluation.metrics import Estimate
from fofgraph.evaluation.plot import TITLES, blank_figure, image_format
from fofgraph.evaluation.splits import Method, SplitBy
from fofgraph.graph.scores import SCORES
from fofgraph.output.destination import choose_format

Split = Annotated[
    SplitBy | None, Option(help="Which follows to hold out; by default, by time where there are times.")
]
Seed = Annotated[int, Option(metavar="N", help="The same seed gives the same result.")]


def evaluate(
    source: SourceOptions,
    top: Annotated[int, Option(metavar="N", help="The length of the lists that are measured.")] = Method.top,
    score: Annotated[
        list[str] | None, text_option("NAME", f"Only this, beside the baselines: {', '.join(SCORES)}.")
    ] = None,
    hide: Annotated[float, Option(metavar="SHARE", help="The share of follows to hold out.")] = Method.hide,
    split: Split = None,
    users: Annotated[str, Option(metavar="N|all", help="How many users to test.")] = str(Method.users),
    seed: Seed = Method.seed,
    threads: Threads = None,
    format: Annotated[
        Literal["table", "json"] | None, Option(help="By default, the ending of -o, or table.")
    ] = None,
    out: Out = None,
    plot: Annotated[Path | None, text_option("FILE", "Also draw a chart, as png, svg or pdf.")] = None,
) -> None:
    """Hold out some follows, and measure how well each score finds them."""
    if not (users.isdecimal() or users == "all"):
        raise UsageError(
            f"--users takes a whole number or `all`, not {users!r}.",
            code="bad_option",
            option="users",
            value=users,
        )
    chosen = choose_format(out, format, ("table", "json"))
    if plot:
        image_format(plot)
        blank_figure()
    _check_folders(out, plot)
    _share_the_cores()
    method: dict[str, Any] = {"top": top, "scores": score, "hide": hide, "split": split, "seed": seed}
    progress, tested = TerminalProgress(), None if users == "all" else int(users)
    with source.open(progress, out, plot) as graph:
        result = api.evaluate(graph, **method, users=tested, threads=threads, progress=progress)
    write_lines([json.dumps(result.to_dict())] if chosen == "json" else _report(result), out)
    if plot:
        result.plot(plot)
        say(f"Wrote {plot}.")


def train(
    source: SourceOptions,
    out: Annotated[
        Path | None, text_option("FILE", "Save the model here, not in the home.", "-o", "--output")
    ] = None,
    split: Split = None,
    seed: Seed = Method.seed,
    threads: Threads = None,
    format: ReportFormat = "table",
) -> None:
    """Train the model behind --score learned, and report its gain over counting."""
    if source.files and out is None:
        raise UsageError(
            "--from touches no store, so name a file for the model with -o.",
            code="missing_option",
            option="out",
        )
    _check_folders(out)
    _share_the_cores()
    progress = TerminalProgress()
    with source.open(progress, out) as graph:
        result = api.train(graph, out, split=split, seed=seed, threads=threads, progress=progress)
    write_lines([json.dumps(result.to_dict())] if format == "json" else _report(result.trial))
    say(_verdict(result))
    flags = "--score learned --model" if out else "--score learned"
    say(f"Trained again on every follow, and saved {result.path} for {flags}.")


def _share_the_cores() -> None:
    """LightGBM's idle threads spin by default, which makes training many times slower on a busy machine."""
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")


def _check_folders(*outputs: Path | None) -> None:
    """Before the wait, rather than after it."""
    for path in filter(None, outputs):
        if not path.parent.is_dir():
            raise OutputError(
                f"Cannot write {path}, as its folder does not exist; make it, or name another.",
                code="no_folder",
                path=str(path),
            )


def _verdict(result: api.Training) -> str:
    if (gain := result.expected_gain) is None:
        return "The graph has too few follows to say whether learned does better than common."
    claim = f"{gain:.2f}x the recall of common"
    if gain <= 1:
        return f"There is no clear gain: it may be as little as {claim}. `fofgraph evaluate` compares the other scores."
    if result.trial.split == "time":
        return f"On the follows to come, expect about {claim}, or more."
    return (
        f"On follows that are missing at random, expect about {claim}, or more. "
        "Follows made later may show no gain at all: only a split by time can tell."
    )


def _report(result: api.Evaluation) -> Iterator[str]:
    header = ("score", *TITLES.values(), "coverage", "recall / common")
    rows = [
        (
            row.score,
            *(_ranged(getattr(row, metric), 3) for metric in TITLES),
            f"{row.coverage:.3f}",
            _ranged(row.gain, 2),
        )
        for row in result.scores.values()
    ]
    yield from table_lines(header, rows)
    yield ""
    yield result.caption


def _ranged(estimate: Estimate | None, digits: int) -> str:
    if estimate is None:
        return "-"
    value, low, high = estimate
    return f"{value:.{digits}f} ±{max(high - value, value - low):.{digits}f}"


EXAMPLES = {
    "evaluate": ("evaluate", "evaluate --from follows.csv --top 20 --format json --plot scores.png"),
    "train": ("train", "train --from follows.csv -o model.txt"),
}
