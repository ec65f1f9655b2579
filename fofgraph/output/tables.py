"""Writes tables of any length, a block at a time."""

from collections.abc import Callable, Iterable, Iterator
from io import BytesIO
from itertools import chain
from typing import BinaryIO

import polars as pl
import pyarrow as pa

from fofgraph.base.text import FORMULA_START, HANDLE_OR_NUMBER, printable, spreadsheet_safe
from fofgraph.errors import OutputError
from fofgraph.graph.ranking import Ranked

ROW_GROUP = 2**18

_BREAKS_A_LIST = r"[\t,\n\v\f\r\x1c-\x1e\x85\u2028\u2029]"


def suggestion_frame(ids: pl.Series, ranked: Ranked) -> pl.DataFrame:
    """The rows of a block, with ids for numbers."""
    columns = {
        "user": ids.gather(ranked.owners()),
        "rank": ranked.ranks(),
        "candidate": ids.gather(ranked.candidates),
        "score": ranked.scores,
        "mutuals": ranked.mutuals,
    }
    return pl.DataFrame(columns if ranked.filled is None else columns | {"filled": ranked.filled})


def write_frames(frames: Iterable[pl.DataFrame], file: BinaryIO, format: str) -> None:
    """Writes one or more frames, which have the same columns, as one csv, json, jsonl or parquet table."""
    _WRITERS[format](iter(frames), file)


def write_lists(ids: pl.Series, blocks: Iterable[Ranked], file: BinaryIO) -> None:
    """Writes `user<TAB>a,b,c`, a line for every user."""
    if len(awkward := ids.filter(ids.str.contains(_BREAKS_A_LIST))):
        raise OutputError(
            f"The id '{printable(awkward[0])}' has a tab, comma or line break, which --format lists cannot "
            "hold; use --format csv, json, jsonl or parquet."
        )
    for ranked in blocks:
        offsets = pl.Series(ranked.offsets).to_arrow()
        lists = pl.Series(pa.LargeListArray.from_arrays(offsets, ids.gather(ranked.candidates).to_arrow()))
        lines = pl.DataFrame({"user": ids.slice(ranked.start, len(lists)), "list": lists.list.join(",")})
        file.write(_encoded(lines.write_csv, separator="\t", include_header=False, quote_style="never"))


def _encoded(write: Callable[..., object], **options: object) -> memoryview:
    """What Polars would write. Handed the file itself, it would hide the kind of an OSError."""
    buffer = BytesIO()
    write(buffer, **options)
    return buffer.getbuffer()


def _guarded(column: pl.Series) -> pl.Series:
    # Polars and Python disagree on which other characters are letters, so Polars passes only ASCII handles.
    suspects = column.filter(column.str.contains(FORMULA_START))
    suspects = suspects.filter(~suspects.str.contains(f"(?-u){HANDLE_OR_NUMBER}")).unique()
    return column.replace({cell: spreadsheet_safe(cell) for cell in suspects}) if len(suspects) else column


def _write_csv(frames: Iterator[pl.DataFrame], file: BinaryIO) -> None:
    for number, frame in enumerate(frames):
        guarded = frame.with_columns(_guarded(column) for column in frame if column.dtype == pl.String)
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
    import pyarrow.parquet as pq

    groups = _row_groups(frames)
    first = next(groups)
    # Ids are too many for a dictionary to pay: building one would take most of the time.
    numbers = [field.name for field in first.schema if field.type != pa.large_string()]
    with pq.ParquetWriter(file, first.schema, compression="zstd", use_dictionary=numbers) as writer:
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
