"""Where a command that only looks gets its graph."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated

from typer import Option

from fofgraph import readers
from fofgraph.api.sources import read
from fofgraph.base.progress import Progress
from fofgraph.cli.options import EnvFile, FromFiles, text_option
from fofgraph.cli.reading import ReadingOptions
from fofgraph.errors import UsageError
from fofgraph.recommender import Recommender
from fofgraph.stores.home import Home
from fofgraph.stores.neo4j.schema import Schema
from fofgraph.stores.opening import open_store
from fofgraph.stores.store import Store
lazy from fofgraph.api.loading import check_outside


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
    def open(self, progress: Progress, *outputs: Path | None) -> Iterator[Store | Recommender]:
        for out in filter(None, outputs):
            self._check_output(out)
        schema = Schema(self.label, self.relationship, self.id_property, self.reading.undirected)
        if self.files:
            if self.offline or self.env_file or schema != Schema(undirected=schema.undirected):
                raise UsageError("--from answers from a file, so the options for Neo4j do not go with it.")
            dataset = read(self.files, progress=progress, **asdict(self.reading))
            if dataset.bad_rows:
                progress.note(dataset.summary()[-1])
            yield dataset.recommender
            return
        if replace(self.reading, undirected=False) != ReadingOptions():
            raise UsageError("The reading options need --from FILE; a store remembers how it was loaded.")
        with open_store(
            env_file=self.env_file, schema=schema, offline=self.offline, progress=progress
        ) as store:
            yield store

    def _check_output(self, out: Path) -> None:
        if out.resolve() != (home := Home.default()).model.resolve():  # which `train -o` may name
            check_outside(home, out)
        if out.is_file():
            inputs = readers.input_files(self.files, self.reading.chosen()) if self.files else []
            if any(out.samefile(file) for file in [*inputs, self.env_file] if file and file.exists()):
                raise UsageError(f"{out} is also the input, and would be overwritten; choose another name.")
