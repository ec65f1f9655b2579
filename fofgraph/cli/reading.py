"""The options that apply wherever a file is read."""

from dataclasses import asdict, dataclass
from typing import Annotated

from typer import Option

from fofgraph.cli.options import text_option
from fofgraph.readers.options import INPUT_FORMATS, Case, Reading


@dataclass(frozen=True)
class ReadingOptions:
    undirected: Annotated[bool, Option("--undirected", help="Pairs are friendships.")] = False
    directed: Annotated[bool, Option("--directed", help="Pairs are follows that go one way.")] = False
    reverse: Annotated[bool, Option("--reverse", help="The followed account comes first.")] = False
    case: Annotated[Case | None, Option(help="Whether ids that differ by case are one user.")] = None
    keep: Annotated[list[str] | None, text_option("RULE", "Read only rows like 'status=ok', or `all`.")] = (
        None
    )
    users: Annotated[list[str] | None, text_option("FILE", "A table of profiles, one user a row.")] = None
    table: Annotated[str | None, text_option("NAME", "The table of a database.")] = None
    query: Annotated[str | None, text_option("SQL", "A query to read from a database.")] = None
    force: Annotated[bool, Option("--force", help="Accept an input that looks cut off.")] = False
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
