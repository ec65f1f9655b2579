"""What each step hands on: detection a `TextLayout`, a format a `Table`, and assembly its `Layout`.

Columns count from 0.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

lazy import polars as pl

from fofgraph.graph.graph import Kind
from fofgraph.graph.rules import Rule
from fofgraph.readers.request import Request

type Rows = list[list[str]]

SAMPLE_ROWS = 1000
EXPORT_HEADER = ("kind", "source", "target", "time")


def column(rows: Rows, place: int) -> list[str]:
    """The cells of a column that are not empty."""
    return [row[place] for row in rows if len(row) > place and row[place]]


@dataclass(frozen=True, kw_only=True)
class TextLayout:
    """How lines of text are cut into cells."""

    separator: str
    width: int = 2  # cells in a row; any further ones have to be empty
    names: tuple[str, ...] = ()  # the header's cells, if there is one
    sample: Rows = field(default_factory=list, compare=False)
    skip_lines: int = 0  # the title, comments and header at the top of each file
    comment: str | None = None  # matches the lines that are comments
    doubtful: str | None = None  # matches the lines that can be read in two ways, which stop the reading
    preamble: str = field(default="", compare=False)  # the comments above the first row
    attributes: tuple[str, ...] | None = None  # the keys, where rows end in a NetworkX dictionary

    lists: bool = False  # each line is a user and their list, which come out as two columns
    lead: str | None = None  # the pattern between the two, where that is not the separator
    brackets: bool = False
    followers: bool = False  # the header says that the lists are of followers


@dataclass(frozen=True, kw_only=True)
class Table:
    """What every format is parsed into.

    `read` gives batches of the columns that are asked for, each named by its place. A batch also has `line`,
    and perhaps `fault`, which says why a row could not be taken apart.
    """

    format: str
    read: Callable[[list[int]], Iterable[pl.DataFrame]] = lambda _: ()
    width: int = 0  # none, in an empty input
    names: tuple[str, ...] = ()
    sample: Rows = field(default_factory=list)  # the first rows, as text
    unit: str = "row"  # what `line` counts
    typed: bool = False  # whether text in it is known to be text, and no number or date
    text: TextLayout | None = None

    # What the format itself settles.
    ids: tuple[int, int | None] | None = None  # the follower's column and the followed account's
    direction: str | None = None  # the same in words, with a {verb} to fill in
    undirected: bool | None = None
    holds: Kind | None = None  # in a personal export, as is the next
    owner: str | None = None
    nodes: pl.DataFrame | None = None  # users in the first column, and their attributes


@dataclass(frozen=True, kw_only=True)
class Layout:
    """What the columns of a table mean. It is all that another process needs to read any of its rows."""

    request: Request = field(compare=False)
    source: int
    target: int | None  # None in a table of single ids
    time: int | None = None
    time_format: str | None = None  # strftime; None for numbers and ISO 8601
    kind: int | None = None  # set in an export table
    lists: int | None = None  # the column whose text is lists of ids
    rules: tuple[tuple[int, Rule, str | None], ...] = ()  # each with its column, and that one's time format
    watched: tuple[int, ...] = field(default=(), compare=False)  # columns that may say that rows differ
    names: tuple[str, ...] = ()
    undirected: bool | None = None
    text: TextLayout | None = None
    files: tuple[Path, ...] = ()  # set by `distributed.file_layout`

    @property
    def is_export(self) -> bool:
        return self.kind is not None

    @property
    def roles(self) -> dict[str, int]:
        roles = {"kind": self.kind, "source": self.source, "target": self.target, "time": self.time}
        return {role: place for role, place in roles.items() if place is not None}

    @property
    def columns(self) -> list[int]:
        return sorted({*self.roles.values(), *self.watched, *(place for place, *_ in self.rules)})
