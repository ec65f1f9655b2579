"""The shuffle. Spark moves whole Arrow tables as opaque values, so the JVM never handles a single follow.

A piece is a table on its way to a part, which is the work that one task holds at a time. A part's pieces
arrive sorted by topic, then by the part that sent them: a secondary sort, as in the reference.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa
from pyspark.sql import DataFrame

from fofgraph.graph.graph import KINDS
from fofgraph.graph.links import Numbers, run_starts

TOPICS = (*KINDS, "report", "account", "list", "asker", "row")
SCHEMA = "part long, topic int, sender long, place long, table binary"
ARROW_SCHEMA = pa.schema(
    {"part": pa.int64(), "topic": pa.int32(), "sender": pa.int64(), "place": pa.int64(), "table": pa.binary()}
)
ORDER = ("part", "topic", "sender", "place")
_MOST_ROWS = 2**17  # of a piece: Spark takes no value over 2 GB, and an id may have 4 KB
_BATCH_BYTES = 2**20


class Piece(NamedTuple):
    part: int
    topic: str
    table: pa.Table


type Batches = Iterator[pa.RecordBatch]
type Reducer = Callable[[int, Iterator[Piece]], Iterable[Piece]]


def as_arrow(frame: pl.DataFrame) -> pa.Table:
    """Without string views, of which a slice would carry all the text of the whole."""
    return frame.to_arrow(compat_level=pl.CompatLevel.oldest())


def dealt(frame: pl.DataFrame, parts: Numbers, topic: str) -> Iterator[Piece]:
    """Each row to its part, in the order that they have."""
    order = np.argsort(parts, kind="stable")
    table, parts = as_arrow(frame[order]), parts[order]
    starts = run_starts(parts)
    starts[::_MOST_ROWS] = True
    for start, end in pairwise([*np.flatnonzero(starts).tolist(), len(parts)]):
        yield Piece(int(parts[start]), topic, table.slice(start, end - start))


def by_topic(pieces: Iterable[Piece]) -> dict[str, pa.Table]:
    tables = defaultdict(list)
    for piece in pieces:
        tables[piece.topic].append(piece.table)
    return {topic: pa.concat_tables(tables.pop(topic)).combine_chunks() for topic in list(tables)}


def joined(pieces: Iterable[Piece]) -> dict[str, pl.DataFrame]:
    return {topic: pl.DataFrame(table) for topic, table in by_topic(pieces).items()}


def sent(pieces: Iterable[Piece], sender: int) -> Batches:
    """The pieces as Spark's rows."""
    rows, size = [], 0
    for place, (part, topic, table) in enumerate(pieces):
        with pa.ipc.new_stream(sink := pa.BufferOutputStream(), table.schema) as stream:
            stream.write_table(table)
        rows.append((part, TOPICS.index(topic), sender, place, sink.getvalue().to_pybytes()))
        if (size := size + len(rows[-1][-1])) >= _BATCH_BYTES:
            yield _batch(rows)
            rows, size = [], 0
    if rows:
        yield _batch(rows)


def _batch(rows: list[tuple[int, int, int, int, bytes]]) -> pa.RecordBatch:
    return pa.record_batch(list(zip(*rows, strict=True)), ARROW_SCHEMA)


def received(batches: Iterable[pa.RecordBatch]) -> Iterator[Piece]:
    for batch in batches:
        parts, topics = batch["part"].to_pylist(), batch["topic"].to_pylist()
        for part, topic, value in zip(parts, topics, batch["table"], strict=True):
            # As bytes it is a copy, which is aligned and does not keep the whole batch alive.
            yield Piece(part, TOPICS[topic], pa.ipc.open_stream(value.as_py()).read_all())


def by_part(batches: Iterable[pa.RecordBatch]) -> Iterator[tuple[int, Iterator[Piece]]]:
    return groupby(received(batches), attrgetter("part"))


def reduced(reducer: Reducer, batches: Batches) -> Batches:
    """A task: takes its parts in turn, and sends on what the reducer makes of each."""
    for part, pieces in by_part(batches):
        yield from sent(reducer(part, pieces), part)


def shuffled(pieces: DataFrame, tasks: int) -> DataFrame:
    """Deals the parts out in turn: hashing them would give some tasks several and others none."""
    spread = pieces.repartitionById(tasks, (pieces["part"] % tasks).cast("int"))
    return spread.sortWithinPartitions(*ORDER)


def through(pieces: DataFrame, reducer: Reducer, tasks: int) -> DataFrame:
    return shuffled(pieces, tasks).mapInArrow(partial(reduced, reducer), SCHEMA)
