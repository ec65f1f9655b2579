"""Where a command that only looks gets its graph."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from typer import Option

from fofgraph.base.progress import Progress
from fofgraph.cli.options import EnvFile, FromFiles, text_option
from fofgraph.cli.reading import ReadingOptions
from fofgraph.errors import UsageError
from fofgraph.graph.graph import Graph
from fofgraph.readers import read
from fofgraph.stores.neo4j.schema import Schema
from fofgraph.stores.opening import open_store
from fofgraph.stores.store import Store


@dataclass(frozen=True)
class SourceOptions:
    """Where a command that only looks gets its graph."""

    reading: ReadingOptions
    files: FromFiles = None
    offline: Annotated[bool, Option("--offline", help="Answer from the cache of Neo4j.")] = False
    env_file: EnvFile = None
    label: Annotated[str, text_option("NAME", "Users' label in a Neo4j graph of your own.")] = Schema.label
    relationship: Annotated[str, text_option("TYPE", "Its relationship type.")] = Schema.relationship
    id_property: Annotated[str, text_option("NAME", "Its property that names a user.")] = Schema.id_property

    @contextmanager
    def open(self, progress: Progress, *outputs: Path | None) -> Iterator[Store | Graph]:
        inputs = {Path(file).resolve() for file in self.files or () if file != "-"}
        if clash := next((out for out in outputs if out and out.resolve() in inputs), None):
            raise UsageError(f"{clash} is also the input, and would be overwritten; choose another name.")
        schema = Schema(self.label, self.relationship, self.id_property, self.reading.undirected)
        if self.files:
            if self.offline or self.env_file or schema != Schema(undirected=schema.undirected):
                raise UsageError("--from answers from a file, so the options for Neo4j do not go with it.")
            dataset = read(self.files, self.reading.chosen(), progress)
            if dataset.bad_rows:
                progress.note(dataset.summary()[-1])
            yield dataset.graph
            return
        if replace(self.reading, undirected=False) != ReadingOptions():
            raise UsageError("The reading options need --from FILE; a store remembers how it was loaded.")
        with open_store(
            env_file=self.env_file, schema=schema, offline=self.offline, progress=progress
        ) as store:
            yield store
