"""`sync`."""

import json
import time
from collections.abc import Callable
from dataclasses import asdict, replace
from datetime import datetime
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fofgraph.api import syncing as api
from fofgraph.cli.options import EnvFile, ReportFormat, text_option
from fofgraph.cli.progress import TerminalProgress
from fofgraph.cli.reading import ReadingOptions
from fofgraph.cli.terminal import say, write_lines
from fofgraph.errors import FofgraphError, UsageError
from fofgraph.readers.databases.queries import PRESETS, chosen_queries, preset_queries
from fofgraph.stores.opening import open_store

_LONGEST_PAUSE = 31 * 86_400


def sync(
    reading: ReadingOptions,
    source: Annotated[
        str | None, Argument(metavar="SOURCE", help="A postgresql:// URL, a SQLite file or any other file.")
    ] = None,
    preset: Annotated[str | None, text_option("NAME", f"An app's queries: {', '.join(PRESETS)}.")] = None,
    queries: Annotated[Path | None, text_option("FILE", "TOML with a query for each kind.")] = None,
    print_preset: Annotated[bool, Option("--print", help="Print the preset as a queries file.")] = False,
    every: Annotated[float | None, text_option("SECONDS", "Keep going, and start a sync this often.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Say what would change; store nothing.")] = False,
    format: ReportFormat = "table",
    env_file: EnvFile = None,
) -> None:
    """Make the store mirror a database or a file."""
    if print_preset:
        if preset is None:
            raise UsageError("--print needs --preset.", code="missing_option")
        write_lines(preset_queries(preset).splitlines())
        return
    if source is None:
        raise UsageError("Give the SOURCE: a postgresql:// URL or a file.", code="missing_source")
    if every is not None and not 0 < every <= _LONGEST_PAUSE:
        raise UsageError(f"--every takes seconds, above 0 and up to {_LONGEST_PAUSE:,}.", code="bad_option")
    if every is not None and source == "-":
        raise UsageError("--every cannot read stdin again; give a file.", code="conflicting_options")
    chosen, options = chosen_queries(preset, queries), reading.chosen()

    def once(stamp: str = "") -> None:
        nonlocal options
        with open_store(env_file=env_file, progress=TerminalProgress()) as store:
            synced = api.sync(store, source, queries=chosen, dry_run=dry_run, **asdict(options))
        options = replace(options, force=False)  # it was given for what the source held at the time
        _report(synced, format, stamp)

    if every is None:
        once()
    else:
        _repeat(once, every)


def _report(synced: api.Synced, format: str, stamp: str) -> None:
    if format == "json":
        write_lines([json.dumps(asdict(synced))])
    elif synced.dry_run:
        write_lines(synced.summary())
    else:
        say(stamp + " ".join(synced.summary()))


def _repeat(once: Callable[[str], None], every: float) -> None:
    while True:
        due, stamp = time.monotonic() + every, f"{datetime.now():%F %T} "
        try:
            once(stamp)
        except UsageError:
            raise
        except FofgraphError as error:
            say(t"{stamp}Error: {error.message}")
        time.sleep(max(due - time.monotonic(), 0))


EXAMPLES = {
    "sync": (
        "sync postgresql://fofgraph@localhost/mastodon_production --preset mastodon --every 60",
        "sync --preset mastodon --print > queries.toml",
        "sync app.db --queries queries.toml --dry-run",
    )
}
