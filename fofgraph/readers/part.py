"""What every reader gives: batches of rows, and an account of how they were found."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import polars as pl

from fofgraph.base.text import printable
from fofgraph.errors import FofgraphError, InputError
from fofgraph.graph.graph import PAIR_KINDS, Kind
from fofgraph.readers.layout import TableLayout
from fofgraph.readers.options import Case, Reading

NO_ROWS = "it has no rows"


@dataclass(frozen=True)
class Request:
    """One input to be read, and what is wanted of it."""

    name: str
    kind: Kind
    reading: Reading

    @property
    def pairs(self) -> bool:
        return self.kind in PAIR_KINDS

    def refusal(self, cause: str) -> InputError:
        return InputError(f"{self.name} {cause}.")

    @contextmanager
    def parsing(self, format_name: str) -> Iterator[None]:
        """Round a library's parser: on damaged input, those raise nearly any kind of error."""
        try:
            yield
        except FofgraphError, UnicodeError:
            raise
        except Exception as error:
            cause = printable(str(error).partition("\n")[0][:120]) or type(error).__name__
            raise self.refusal(
                f"cannot be read as {format_name} ({cause}); save it again, or set --input-format"
            ) from None


@dataclass(frozen=True)
class Part:
    """A batch has `line` and `source`, and perhaps `target`, `time`, `kind` and `fault` (why a row is bad).

    Without `target`, it lists single users.
    """

    format: str
    direction: str  # who follows whom, with a {verb} to fill in
    batches: Iterable[pl.DataFrame]
    unit: str = "line"  # what `line` counts
    undirected: bool | None = None  # what the input says of itself
    case: Case | None = None  # likewise
    layout: TableLayout | None = None
    owner: str | None = None  # of a personal export
    is_delimited: bool = False
    from_file: bool = False

    @property
    def is_export(self) -> bool:
        return self.layout is not None and self.layout.kind is not None


def numbered(frame: pl.DataFrame, first: int = 1) -> pl.DataFrame:
    return frame.with_row_index("line", first)
