"""Has Spark fetch the lines or the columns of a table, and the readers' own rules read them in its tasks."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import unquote

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from xxhash import xxh64_digest

from fofgraph.engines.spark.paths import exactly
from fofgraph.engines.spark.pieces import Batches, as_arrow
from fofgraph.readers.distributed import Layout, Tidy, profile_rows, tidy_columns, tidy_lines
from fofgraph.readers.options import Reading

_SHOWN = 80  # characters of a bad row
_SAMPLE_ROWS = 100_000


class Rules(NamedTuple):
    tidy: Callable[[pa.RecordBatch], Tidy]
    skip_lines: int = 0  # at the top of each file
    names: Mapping[int, str] = frozendict()  # of the files, by `_hash` of their URIs


class Table(NamedTuple):
    """`rows` has the cells, or the whole line, and then a hash of the `file`, and whether the row is `at_top` of it.

    With the file's name in every row, reading would take twice as long.
    """

    rows: DataFrame
    rules: Rules


class Batch(NamedTuple):
    """Consecutive rows of one file."""

    rules: Rules
    file: str
    cells: pa.RecordBatch
    is_first: bool

    def tidy(self) -> Tidy:
        return self.rules.tidy(self.cells)

    def place(self, row: int) -> str:
        """Names a row by its text, since Spark does not count lines."""
        cells = (column[row].as_py() for column in self.cells.columns)
        texts = (cell.decode(errors="replace") if isinstance(cell, bytes) else cell for cell in cells)
        line = ",".join("" if text is None else str(text) for text in texts)
        return f"row '{line[:_SHOWN]}' of {self.file}"


def rules_for(layout: Layout) -> Rules:
    if layout.text:
        return Rules(lambda cells: tidy_lines(layout, cells.column(0)), layout.text.skip_lines)
    return Rules(partial(tidy_columns, layout))


def from_files(session: SparkSession, files: list[str], layout: Layout) -> Table:
    rows = (session.read.text if layout.text else session.read.format("parquet").load)([*map(exactly, files)])
    about = rows.metadataColumn("_metadata")
    origin = F.xxhash64(about["file_path"]), about["file_block_start"] == 0
    names = {
        _hash(spelling): unquote(uri.removeprefix("file://"))
        for uri in rows.inputFiles()
        for spelling in (uri, re.sub("^file://", "file:", uri))
    }
    rules = rules_for(layout)._replace(names=names)
    if layout.text:  # as bytes, since Spark does not check that they are UTF-8
        rows = rows.select(F.col("value").cast("binary"), *origin).toDF("line", "file", "at_top")
        return Table(rows, rules)
    return Table(_chosen(rows, layout.columns, *origin), rules)


def _hash(text: str) -> int:
    """As Spark's `xxhash64` has it."""
    return int.from_bytes(xxh64_digest(text.encode(), seed=42), signed=True)


def from_frame(follows: DataFrame, layout: Layout) -> Table:
    rules = rules_for(layout)._replace(names={0: "the DataFrame"})
    return Table(_chosen(follows, layout.columns, F.lit(0), F.lit(False)), rules)


def _chosen(rows: DataFrame, places: list[int], file: Column, at_top: Column) -> DataFrame:
    numbers = map(str, range(len(rows.columns)))  # names may repeat
    rows = rows.select("*", file, at_top).toDF(*numbers, "file", "at_top")
    return rows.select(*map(str, places), "file", "at_top")


def profiles_for(follows: Table, reading: Reading) -> Table:
    """A DataFrame stays on the cluster. Anything else is read here, since a column's type depends on all its rows."""
    if isinstance(rows := reading.users, DataFrame):
        names, options = rows.columns, replace(reading, users=None)

        def read(cells: pa.RecordBatch) -> pl.DataFrame:
            return profile_rows(replace(options, users=pa.table(cells).rename_columns(names)))

        return _profiles(rows, read)
    found = profile_rows(reading, _some_users(follows))
    rows = follows.rows.sparkSession.createDataFrame(as_arrow(found))
    return _profiles(rows, lambda cells: pl.DataFrame(cells.rename_columns(["source", "profile"])))


def _profiles(rows: DataFrame, read: Callable[[pa.RecordBatch], pl.DataFrame]) -> Table:
    rules = Rules(
        lambda cells: Tidy({"profile": read(cells)}, pl.DataFrame(), Counter()), 0, {0: "the profiles"}
    )
    return Table(_chosen(rows, [*range(len(rows.columns))], F.lit(0), F.lit(False)), rules)


def _some_users(follows: Table) -> pl.Series:
    """By which to tell which column of the profiles holds the ids."""
    sample = follows.rows.limit(_SAMPLE_ROWS).toArrow().to_batches()
    found = (
        batch.tidy().kinds.get("follow") for batch in batches_of(follows.rules, _SAMPLE_ROWS, iter(sample))
    )
    ids = [rows[end] for rows in found if rows is not None for end in ("source", "target")]
    return pl.concat([pl.Series(dtype=pl.String), *ids]).unique()


def batches_of(rules: Rules, size: int, batches: Batches) -> Iterator[Batch]:
    """Gathers what a task is handed into batches of about `size` rows, without the lines above the data.

    Spark has no line numbers, but it hands over the first lines of a file together and in order.
    """
    seen: Counter[int] = Counter()
    for file, at_top, cells in _gathered(size, batches):
        above = max(rules.skip_lines - seen[file], 0) * at_top
        if above < len(cells):
            name = rules.names.get(file, "the input")
            yield Batch(rules, name, cells.slice(above), at_top and seen[file] <= rules.skip_lines)
        seen[file] += len(cells) * at_top


def _gathered(size: int, batches: Batches) -> Iterator[tuple[int, bool, pa.RecordBatch]]:
    held: list[pa.RecordBatch] = []
    origin, rows = (0, False), 0
    for run in (run for batch in batches for run in _runs(batch)):
        own = run["file"][0].as_py(), run["at_top"][0].as_py()
        if held and (rows >= size or own != origin):
            yield *origin, pa.concat_batches(held)
            held, rows = [], 0
        origin, rows = own, rows + len(run)
        held.append(run.drop_columns(["file", "at_top"]))
    if held:
        yield *origin, pa.concat_batches(held)


def _runs(batch: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
    ends = {end for name in ("file", "at_top") for end in pc.run_end_encode(batch[name]).run_ends.to_pylist()}
    return (batch.slice(start, end - start) for start, end in pairwise([0, *sorted(ends)]))
