"""Results that iterate, show in a notebook and convert to tables."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from html import escape
from typing import Any, overload

lazy import pandas as pd
lazy import pyarrow as pa
lazy import pyarrow.parquet as pq

from fofgraph.base.text import shown
from fofgraph.errors import worded
from fofgraph.graph.ranking import Suggestion
from fofgraph.graph.values import NAME, Profile
from fofgraph.output.destination import DATA_FORMATS, Destination, choose_format, opened
from fofgraph.output.rows import Record, write_records
from fofgraph.recommender.names import Name
from fofgraph.recommender.request import Answer, Request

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


class Described(Suggestion):
    """A suggestion from a graph with profiles."""

    answer: Answer

    @classmethod
    def of(cls, row: Suggestion, answer: Answer) -> Suggestion:
        described = cls(*row)
        described.answer = answer
        return described

    @property
    def profile(self) -> Profile:
        """The candidate's name and the columns that were to be shown."""
        return self.answer.profiles.get(self.candidate, {})

    @property
    def name(self) -> str | None:
        return self.answer.value(self.candidate, NAME)  # type: ignore[no-any-return]

    @property
    def via_names(self) -> tuple[str | None, ...]:
        return tuple(self.answer.value(mutual, NAME) for mutual in self.via)


class Suggestions(Tabular, Sequence[Suggestion]):
    """One user's suggestions, best first. If there are none, `reason` says why."""

    def __init__(self, answer: Answer, request: Request, follows: Sequence[Name] | None = None) -> None:
        self.answer, self.request, self.follows = answer, request, follows
        self.user, self.score = answer.user, request.ranking.score
        self._rows = [Described.of(row, answer) for row in answer.rows] if answer.profiles else answer.rows

    @cached_property
    def reason(self) -> str | None:
        return (reason := self.answer.reason(self.request)) and worded(reason)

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
        [example] = self.answer._replace(rows=[Suggestion("", 1, "", 0, 0, ())]).records(self.request)
        return tuple(example)

    def records(self) -> list[Record]:
        return self.answer.records(self.request)

    def to_arrow(self) -> pa.Table:
        text, number, records = pa.string(), pa.int32(), self.records()
        types = {"user": text, "rank": number, "candidate": text, "mutuals": number, "filled": pa.bool_()}
        types |= {"score": number if self.score == "common" else pa.float64(), NAME: text}
        types |= {"via": pa.list_(text), "via_names": pa.list_(text)}

        def column(name: str) -> pa.Array:
            if name in types:
                return pa.array([record[name] for record in records], types[name])
            values = [self.answer.value(row.candidate, name) for row in self]
            mixed = (
                len({float if type(value) is int else type(value) for value in values if value is not None})
                > 1
            )
            return pa.array([None if r[name] is None else str(r[name]) for r in records] if mixed else values)

        return pa.table({name: column(name) for name in self.columns})

    def write(self, out: Destination, format: str | None = None) -> None:
        """To a path or a binary file, as csv, json, jsonl or parquet."""
        format = choose_format(out, format, DATA_FORMATS)
        with opened(out) as file:
            if format == "parquet":
                pq.write_table(self.to_arrow(), file)
            else:
                write_records(self.records(), self.columns, file, format)
