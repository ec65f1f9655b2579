"""Results that iterate, show in a notebook and convert to tables."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from html import escape
from typing import TYPE_CHECKING, Any, overload

from fofgraph.graph.ranking import Suggestion
from fofgraph.graph.scores import Score
from fofgraph.output.destination import DATA_FORMATS, Destination, choose_format, opened
from fofgraph.output.rows import Record, write_records

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

ROWS_SHOWN = 30


class Tabular(ABC):
    """A result that is a table."""

    @abstractmethod
    def records(self) -> list[Record]:
        """The rows, as dictionaries."""

    def to_arrow(self) -> pa.Table:
        import pyarrow as pa

        return pa.Table.from_pylist(self.records())

    def to_pandas(self) -> pd.DataFrame:
        return self.to_arrow().to_pandas()

    def _repr_html_(self) -> str:
        return html_table(self.records())


def html_table(records: Sequence[Record], caption: str | None = None) -> str:
    def row(tag: str, cells: Any) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(shown(cell))}</{tag}>' for cell in cells)}</tr>"

    rows = [row("th", record) for record in records[:1]] + [
        row("td", r.values()) for r in records[:ROWS_SHOWN]
    ]
    if len(records) > ROWS_SHOWN:
        rows.append(row("td", ["…"]))
    return f"<table>{f'<caption>{escape(caption)}</caption>' if caption else ''}{''.join(rows)}</table>"


def shown(value: Any) -> str:
    """A cell as people read it."""
    if isinstance(value, list | tuple):
        return ", ".join(map(shown, value))
    return (
        "" if value is None else f"{value:.4g}" if isinstance(value, float) and value < 1000 else str(value)
    )


class Suggestions(Tabular, Sequence[Suggestion]):
    """One user's suggestions, best first. If there are none, `reason` says why."""

    def __init__(
        self, user: str, rows: list[Suggestion], score: Score, reason: str | None = None, fills: bool = False
    ) -> None:
        self.user = user
        self.score = score
        self.reason = reason
        self._rows = rows
        self._fills = fills

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[Suggestion]:
        return iter(self._rows)

    @overload
    def __getitem__(self, index: int) -> Suggestion: ...
    @overload
    def __getitem__(self, index: slice) -> list[Suggestion]: ...
    def __getitem__(self, index: int | slice) -> Suggestion | list[Suggestion]:
        return self._rows[index]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self._rows == list(other)

    def __repr__(self) -> str:
        return f"Suggestions({self._rows or self.reason!r})"

    def _repr_html_(self) -> str:
        return html_table(self.records(), self.reason)

    @property
    def columns(self) -> tuple[str, ...]:
        """`filled` is among them only if filling was asked for."""
        return Suggestion._fields if self._fills else Suggestion._fields[:-1]

    def records(self) -> list[Record]:
        return [dict(zip(self.columns, row, strict=False)) | {"via": list(row.via)} for row in self._rows]

    def to_arrow(self) -> pa.Table:
        import pyarrow as pa

        text, number = pa.string(), pa.int32()
        score = number if self.score == "common" else pa.float64()
        types = (text, number, text, score, number, pa.list_(text), pa.bool_())
        return pa.Table.from_pylist(self.records(), pa.schema(zip(self.columns, types, strict=False)))

    def write(self, out: Destination, format: str | None = None) -> None:
        """To a path or a binary file, as csv, json, jsonl or parquet."""
        format = choose_format(out, format, DATA_FORMATS)
        with opened(out) as file:
            if format == "parquet":
                from pyarrow.parquet import write_table

                write_table(self.to_arrow(), file)
            else:
                write_records(self.records(), self.columns, file, format)
