"""Options that several commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from fofgraph.api.request import Engine, Fill
from fofgraph.errors import UsageError
from fofgraph.model.graph import Graph
from fofgraph.model.progress import Progress
from fofgraph.model.reading import INPUT_FORMATS, Case, Reading
from fofgraph.model.schema import Schema
from fofgraph.model.scores import Score
from fofgraph.readers import read
from fofgraph.stores.opening import open_store
from fofgraph.stores.store import Store


def text_option(metavar: str, help: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=help, show_default=False)


EnvFile = Annotated[
    Path | None, text_option("FILE", "A file that sets NEO4J_URI and the login, such as Aura's.")
]
Out = Annotated[Path | None, text_option("FILE", "Write here instead of to stdout.", "-o", "--output")]
Threads = Annotated[int | None, Option(min=1, metavar="N", help="By default, one for each core.")]
ScoreOption = Annotated[Score, Option(help="What to rank by.")]
ModelOption = Annotated[Path | None, text_option("FILE", "The learned score's model, if not the home's.")]
ReportFormat = Annotated[Literal["table", "json"], Option(help="For people or for programs.")]
Html = Annotated[Path | None, text_option("FILE", "Also write a web page with a drawing.")]
FromFiles = Annotated[list[str] | None, text_option("FILE", "Read this file, and touch no store.", "--from")]


@dataclass(frozen=True)
class ReadingOptions:
    undirected: Annotated[bool, Option("--undirected", help="Pairs are friendships.")] = False
    reverse: Annotated[bool, Option("--reverse", help="The followed account comes first.")] = False
    case: Annotated[Case | None, Option(help="Whether ids that differ by case are one user.")] = None
    input_format: Annotated[str | None, text_option("NAME", f"One of {', '.join(INPUT_FORMATS)}.")] = None
    source_column: Annotated[str | None, text_option("NAME|N", "The follower's column.")] = None
    target_column: Annotated[str | None, text_option("NAME|N", "The followed account's column.")] = None
    time_column: Annotated[str | None, text_option("NAME|N", "When the follow began, or `none`.")] = None
    time_format: Annotated[str | None, text_option("FORMAT", "How dates are written, such as %d/%m/%Y.")] = (
        None
    )
    separator: Annotated[str | None, text_option("NAME", "tab, semicolon, pipe, comma or space.")] = None
    header: Annotated[bool | None, Option(help="Whether the first row names the columns.")] = None
    comments: Annotated[bool | None, Option(help="Whether # and % start comments.")] = None
    skip_lines: Annotated[int, text_option("N", "Lines to ignore at the top of each file.")] = 0
    sheet: Annotated[str | None, text_option("NAME", "The sheet of a workbook.")] = None
    encoding: Annotated[str | None, text_option("NAME", "If the text is not UTF-8.")] = None
    skip_bad_rows: Annotated[bool, Option("--skip-bad-rows", help="Count bad rows and go on.")] = False

    def chosen(self) -> Reading:
        return Reading(**asdict(self))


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


@dataclass(frozen=True)
class RankingOptions:
    top: Annotated[str, Option(metavar="N|all", help="How many to suggest.")] = "10"
    score: ScoreOption = "common"
    min_mutuals: Annotated[int | None, text_option("N", "Leave out candidates with fewer mutuals.")] = None
    fill: Annotated[Fill | None, Option(help="Pad short lists with the most followed accounts.")] = None
    engine: Annotated[Engine | None, Option(help="By default, the quickest for the job.")] = None
    model: ModelOption = None

    @property
    def cut(self) -> int | None:
        if self.top.lower() == "all":
            return None
        if not self.top.isdecimal():
            raise UsageError(f"--top takes a whole number or `all`, not {self.top!r}.")
        return int(self.top)

    def chosen(self) -> dict[str, Any]:
        return asdict(self) | {"top": self.cut}


def examples(*commands: str) -> str:
    return "\b\nExamples:\n" + "\n".join(f"  fofgraph {command}" for command in commands)
