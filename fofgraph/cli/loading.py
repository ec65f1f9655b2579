"""`load` and `export`."""

from typing import Annotated, Literal

from typer import Argument, Option

from fofgraph import readers
from fofgraph.api import loading as api
from fofgraph.base.text import counted
from fofgraph.cli.options import EnvFile, Out
from fofgraph.cli.progress import TerminalProgress
from fofgraph.cli.reading import ReadingOptions
from fofgraph.cli.sources import SourceOptions
from fofgraph.cli.terminal import as_typed, destination, say, table_lines, write_lines
from fofgraph.output.destination import DATA_FORMATS, choose_format
from fofgraph.stores.opening import open_store


def load(
    files: Annotated[list[str], Argument(metavar="FILE...", help="Files, folders, or - for stdin.")],
    reading: ReadingOptions,
    replace: Annotated[
        bool, Option("--replace", help="Replace a different graph; exclusions and profiles stay.")
    ] = False,
    neo4j: Annotated[bool, Option("--neo4j", help="Set up this home's own Neo4j (needs Java 25).")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Show how it would be read; store nothing.")] = False,
    env_file: EnvFile = None,
) -> None:
    """Load a follows graph into the store."""
    progress = TerminalProgress()
    with open_store(neo4j=neo4j, env_file=env_file, progress=progress) as store:
        dataset = readers.read(files, reading.chosen(), progress)
        if dry_run:
            write_lines(
                [*dataset.summary(as_typed), "", *table_lines(("follower", "follows"), dataset.sample)]
            )
            return
        loaded = api.load(store, dataset, replace=replace, force=reading.force)
    for sentence in dataset.summary(as_typed):
        say(sentence)
    if loaded.dropped:
        say(f"Dropped {counted(loaded.dropped, 'row')} that named an erased user.")
    if loaded.changed and (replace or loaded.kept):
        added, kept = counted(loaded.added, "follow"), counted(loaded.kept, "exclusion")
        say(f"Added {added}, removed {loaded.removed:,}, and kept {kept}.")
    say(f"The graph is {'now' if loaded.changed else 'already'} in {loaded.location}.")


def export(
    source: SourceOptions,
    out: Out = None,
    format: Annotated[
        Literal["csv", "json", "jsonl", "parquet"] | None,
        Option(help="By default, the ending of -o, or csv."),
    ] = None,
) -> None:
    """Write the graph with its exclusions and profiles as one table, which `load` takes back."""
    progress, chosen = TerminalProgress(bars=out is not None), choose_format(out, format, DATA_FORMATS)
    with destination(out, chosen) as place, source.open(progress, out) as graph:
        api.export(graph, place, chosen, progress=progress)


EXAMPLES = {
    "load": (
        "load follows.csv",
        "load friends.txt --undirected --case fold",
        "load follows.csv --users users.csv --neo4j",
    ),
    "export": ("export -o backup.parquet", "export --from graph.gml -o graph.csv"),
}
