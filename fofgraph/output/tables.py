"""Writes tables of any length, a block at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from io import BytesIO
from itertools import chain
from typing import BinaryIO

import numpy as np
import polars as pl
import pyarrow as pa
lazy import pyarrow.parquet as pq

from fofgraph.base.text import FORMULA_START, HANDLE_OR_NUMBER, printable, spreadsheet_safe
from fofgraph.errors import Option, OutputError
from fofgraph.graph.graph import Graph
from fofgraph.graph.profiles import BOOLEAN, DATE, FLOAT, INTEGER, MISSING, TEXT, Profiles
from fofgraph.graph.ranking import Ranked
from fofgraph.graph.values import NAME, plain

ROW_GROUP = 2**18

_BREAKS_A_LIST = r"[\t,\n\v\f\r\x1c-\x1e\x85\u2028\u2029]"


def suggestion_frames(
    graph: Graph, blocks: Iterable[Ranked], show: Sequence[str] = ()
) -> Iterator[pl.DataFrame]:
    """The rows of each block, with ids for numbers, and the candidates' names and shown columns."""
    ids, wanted = graph.ids.to_series(), [NAME] * (NAME in graph.profiles.columns) + list(show)
    described = {column: profile_column(graph.profiles, column) for column in wanted}
    for ranked in blocks:
        columns = {
            "user": ids.gather(ranked.owners()),
            "rank": ranked.ranks(),
            "candidate": ids.gather(ranked.candidates),
            "score": ranked.scores,
            "mutuals": ranked.mutuals,
        }
        columns |= {} if ranked.filled is None else {"filled": ranked.filled}
        yield pl.DataFrame(
            columns | {name: values.gather(ranked.candidates) for name, values in described.items()}
        )


def profile_column(profiles: Profiles, column: str) -> pl.Series:
    """By user. A column of mixed types is text."""
    types, cells = profiles.column(column)
    values, present = (
        pl.Series(cells).scatter(np.flatnonzero(types == MISSING), None),
        set(np.unique(types[types != MISSING]).tolist()),
    )
    if present == {TEXT}:
        return profiles.texts.to_series().gather(values)
    if present == {DATE}:
        return pl.from_epoch(values, "s").dt.replace_time_zone("UTC")
    if present in ({INTEGER}, {BOOLEAN}):
        return values.cast(pl.Boolean if present == {BOOLEAN} else pl.Int64)
    given = [plain(profiles.value(user, column)) for user in range(len(types))]
    return pl.Series(given, dtype=pl.Float64 if present <= {INTEGER, FLOAT} else pl.String, strict=False)


def write_frames(frames: Iterable[pl.DataFrame], file: BinaryIO, format: str) -> None:
    """Writes one or more frames, which have the same columns, as one csv, json, jsonl or parquet table."""
    _WRITERS[format](iter(frames), file)


def write_lists(ids: pl.Series, blocks: Iterable[Ranked], file: BinaryIO) -> None:
    """Writes `user<TAB>a,b,c`, a line for every user."""
    if len(awkward := ids.filter(ids.str.contains(_BREAKS_A_LIST))):
        raise OutputError(
            t"The id '{printable(awkward[0])}' has a tab, comma or line break, which {Option('format', 'lists')} "
            t"cannot hold; use csv, json, jsonl or parquet.",
            code="unfit_id",
        )
    for ranked in blocks:
        offsets = pl.Series(ranked.offsets).to_arrow()
        lists = pl.Series(pa.LargeListArray.from_arrays(offsets, ids.gather(ranked.candidates).to_arrow()))
        lines = pl.DataFrame({"user": ids.slice(ranked.start, len(lists)), "list": lists.list.join(",")})
        file.write(_encoded(lines.write_csv, separator="\t", include_header=False, quote_style="never"))


def _encoded(write: Callable[..., object], **options: object) -> bytes:
    """What Polars would write. Handed the file itself, it would hide the kind of an OSError."""
    buffer = BytesIO()
    write(buffer, **options)
    return buffer.getvalue()


def _guarded(column: pl.Series) -> pl.Series:
    # Polars and Python disagree on which other characters are letters, so Polars passes only ASCII handles.
    suspects = column.filter(column.str.contains(FORMULA_START))
    suspects = suspects.filter(~suspects.str.contains(f"(?-u){HANDLE_OR_NUMBER}")).unique()
    return column.replace({cell: spreadsheet_safe(cell) for cell in suspects}) if len(suspects) else column


def _write_csv(frames: Iterator[pl.DataFrame], file: BinaryIO) -> None:
    for number, frame in enumerate(frames):
        guarded = frame.with_columns(_guarded(column) for column in frame if column.dtype == pl.String)
        guarded = guarded.rename(spreadsheet_safe)
        file.write(_encoded(guarded.write_csv, include_header=number == 0))


def _write_jsonl(frames: Iterator[pl.DataFrame], file: BinaryIO) -> None:
    for frame in frames:
        file.write(_encoded(frame.write_ndjson))


def _write_json(frames: Iterator[pl.DataFrame], file: BinaryIO) -> None:
    file.write(b"[")
    for number, frame in enumerate(filter(len, frames)):
        file.write(b"," if number else b"")
        file.write(_encoded(frame.write_json)[1:-1])
    file.write(b"]\n")


def _write_parquet(frames: Iterator[pl.DataFrame], file: BinaryIO) -> None:
    groups = _row_groups(frames)
    first = next(groups)
    # Ids are too many for a dictionary to pay: building one would take most of the time.
    numbers = [field.name for field in first.schema if field.type != pa.large_string()]
    # The rows are in the order of no other column of text, so its least and greatest would help no reader.
    options = {"use_dictionary": numbers, "write_statistics": [*first.schema.names[:1], *numbers]}
    with pq.ParquetWriter(
        file, first.schema, compression="zstd", write_batch_size=2**14, **options
    ) as writer:
        for group in chain([first], groups):
            writer.write_table(group)


def _row_groups(frames: Iterator[pl.DataFrame]) -> Iterator[pa.Table]:
    """Joins small frames, since each row group costs its readers time and the writer memory."""
    waiting, rows = [], 0
    for frame in frames:
        waiting.append(frame.to_arrow())
        rows += len(frame)
        if rows >= ROW_GROUP:
            yield pa.concat_tables(waiting)
            waiting, rows = [], 0
    if waiting:
        yield pa.concat_tables(waiting)


_WRITERS = {"csv": _write_csv, "json": _write_json, "jsonl": _write_jsonl, "parquet": _write_parquet}
