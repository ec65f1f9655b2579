"""Where the ids are in a table, and what makes a row valid, for every reader of tables.

Patterns are in the syntax that Python, Polars and Java share.
"""

from dataclasses import dataclass, replace
from pathlib import Path

from fofgraph.readers.options import Case

MAX_LINE_BYTES = 64 * 2**20

SPREADSHEET_ERROR = r"#(?:N/A|NAME\?|REF!|VALUE!|NUM!|DIV/0!)"
# What a spreadsheet or a float leaves of an id: 9.06E+17, a rounded 906000000000000000.0, #NAME?, a date.
RUINED_ID = (
    r"^(?:[0-9](?:[.,][0-9]+[eE]\+?|[eE]\+)[0-9]+|[0-9]{16,}\.0+"
    rf"|{SPREADSHEET_ERROR}|[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}} 00:00:00)$"
)
MISSING_ID = r"^(?:\\N)?$"  # \N is a null in database dumps

WHITESPACE = " "  # as a separator: any run of spaces and tabs
# Between spaces, a date with its time and a NetworkX attribute dictionary are one cell each.
UNQUOTED_SPACED_CELL = r"""[0-9]{4}-[0-9]{2}-[0-9]{2} [0-9]{2}:[^ \t]*|\{['"}].*|[^ \t]+"""

# Lines that no row can be taken for: "# text", "%%", "// text", Markdown's fence, psql's count, MySQL's border.
PLAIN_COMMENT = r"^[ \t]*(?:(?:[#%]|//)(?: |$)|##|%%|```|\([0-9]+ rows?\)$|\+--[-+]*\+$)"
ANY_COMMENT = rf"^[ \t]*[#%]|{PLAIN_COMMENT}"
# A comma where the first rows had none, between tabs or spaces: an id, or the first list of two?
LATE_LIST = r"^[ \t]*[^#%/ \t].*,"


@dataclass(frozen=True, kw_only=True)
class TableLayout:
    """All that it takes to read a table's rows. Columns count from 0.

    A row is bad if an id is missing, ruined, holds a NUL or is too long, or if it has another width.
    Rows of empty cells, and repeats of the header, are not rows.
    """

    source: int  # the follower
    target: int | None  # None in a table of single ids
    width: int  # cells in a row; any further ones have to be empty
    names: tuple[str, ...] = ()  # the header's cells, if there is one
    time: int | None = None
    time_format: str | None = None  # strftime; None for numbers and ISO 8601
    lists: bool = False  # one of the two columns holds lists of ids; never so from `table_layout`
    kind: int | None = None  # set in an export table
    undirected: bool | None = None  # what the file says of itself, if anything
    case: Case | None = None  # likewise

    files: tuple[Path, ...] = ()  # from `table_layout`, which also applies --reverse, --undirected and --case
    separator: str | None = None  # None for Parquet; a cell may be in double quotes, doubled inside
    skip_lines: int = 0  # before the data, in each file: the title, comments and header
    comment: str | None = None  # matches the lines that are comments
    doubtful: str | None = None  # matches other lines that can be read two ways, which stop the reading

    def reversed(self) -> TableLayout:
        return self if self.target is None else replace(self, source=self.target, target=self.source)
