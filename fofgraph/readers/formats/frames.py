"""Tables whose columns have names and types: data frames, streams of them, and Parquet."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import polars as pl
lazy import pyarrow.parquet as pq

from fofgraph.readers.layout import SAMPLE_ROWS, Table
from fofgraph.readers.source import Source
from fofgraph.readers.values import text_of

BATCH_ROWS = 2**20


def as_frame(batch: Any) -> pl.DataFrame:
    """Of Polars or Arrow. The latter's columns are numbered, since two may have one name."""
    if isinstance(batch, pl.DataFrame):
        return batch
    return pl.DataFrame([pl.Series(str(place), column) for place, column in enumerate(batch.columns)])


def numbered(frames: Iterable[Any], places: Sequence[int]) -> Iterator[pl.DataFrame]:
    """The batches of a `Table`, from frames that have just the columns of those places."""
    first = 1
    for frame in map(as_frame, frames):
        named = frame.select(pl.nth(number).alias(str(place)) for number, place in enumerate(places))
        yield named.with_row_index("line", first)
        first += len(frame)


def _table(format_name: str, names: Sequence[str], head: pl.DataFrame, **fields: Any) -> Table:
    """Columns that are only numbered count as having no names."""
    unnamed = all(re.fullmatch(r"(?:column_|_c|_)?[0-9]+", name) for name in names)
    sample = [*map(list, zip(*map(text_of, head.head(SAMPLE_ROWS)), strict=True))]
    return Table(
        format=format_name, width=len(names), names=() if unnamed else (*names,), sample=sample, **fields
    )


def frame_table(
    format_name: str, frame: pl.DataFrame, names: Sequence[str] | None = None, **fields: Any
) -> Table:
    def read(places: list[int]) -> Iterator[pl.DataFrame]:
        return numbered(frame.select(pl.nth(places)).iter_slices(BATCH_ROWS), places)

    return _table(format_name, frame.columns if names is None else names, frame, read=read, **fields)


def stream_table(format_name: str, batches: Iterable[Any]) -> Table:
    """Of Polars or Arrow batches, which can be read once."""
    rest = iter(batches)
    if (first := next(rest, None)) is None:
        return Table(format=format_name)

    def read(places: list[int]) -> Iterator[pl.DataFrame]:
        return numbered((as_frame(batch).select(pl.nth(places)) for batch in chain([first], rest)), places)

    names = first.columns if isinstance(first, pl.DataFrame) else first.column_names
    return _table(format_name, names, as_frame(first), read=read, typed=True)


def read_parquet(source: Source) -> Table:
    with source.request.parsing("Parquet"):
        file = pq.ParquetFile(source.seekable())
        head = next(file.iter_batches(SAMPLE_ROWS), file.schema_arrow.empty_table())
        head.validate(full=True)
        table, names = stream_table("Parquet", [head]), head.column_names

    def frames(places: list[int]) -> Iterator[pl.DataFrame]:
        wanted = None if len(set(names)) < len(names) else [names[place] for place in places]
        with source.request.parsing("Parquet"):
            for batch in file.iter_batches(BATCH_ROWS, columns=wanted):
                batch.validate(full=True)
                yield as_frame(batch.select(wanted or places))

    return replace(table, read=lambda places: numbered(frames(places), places))
