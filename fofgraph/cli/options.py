"""Options that several commands share."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from fofgraph.errors import UsageError
from fofgraph.graph.scores import Score
from fofgraph.recommender.request import Engine, Fill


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
class FilterOptions:
    where: Annotated[
        list[str] | None, text_option("RULE", "Only candidates whose profile is like 'age>=18'.")
    ] = None
    same: Annotated[list[str] | None, text_option("COLUMN", "Only candidates who have the user's value.")] = (
        None
    )
    exclude: Annotated[list[str] | None, text_option("ID", "Leave this account out.")] = None


@dataclass(frozen=True)
class RankingOptions:
    filters: FilterOptions
    top: Annotated[str, Option(metavar="N|all", help="How many to suggest.")] = "10"
    score: ScoreOption = "common"
    min_mutuals: Annotated[int | None, text_option("N", "Leave out candidates with fewer mutuals.")] = None
    fill: Annotated[Fill | None, Option(help="Pad short lists with the most followed accounts.")] = None
    engine: Annotated[Engine | None, Option(help="By default, the quickest for the job.")] = None
    model: ModelOption = None
    show: Annotated[
        list[str] | None, text_option("COLUMN", "Add this column of the candidates' profiles.")
    ] = None

    @property
    def cut(self) -> int | None:
        if self.top.lower() == "all":
            return None
        if not self.top.isdecimal():
            raise UsageError(f"--top takes a whole number or `all`, not {self.top!r}.")
        return int(self.top)

    def chosen(self) -> dict[str, Any]:
        options = {name: value for name, value in vars(self).items() if name != "filters"}
        return options | asdict(self.filters) | {"top": self.cut}


def examples(*commands: str) -> str:
    return "\b\nExamples:\n" + "\n".join(f"  fofgraph {command}" for command in commands)
