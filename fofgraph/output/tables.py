"""Writes tables of any length, a block at a time."""

from collections.abc import Callable, Iterable, Iterator
from io import BytesIO
from itertools import chain
from typing import BinaryIO

import numpy as np
import polars as pl

from fofgraph.errors import OutputError
from fofgraph.model.ranking import Ranked
from fofgraph.model.text import FORMULA_START, HANDLE_OR_NUMBER, printable


def suggestion_frame(ids: pl.Series, ranked: Ranked) -> pl.DataFrame:
    """The rows of a block, with ids for numbers."""
    lengths = np.diff(ranked.offsets)
    firsts = np.repeat(ranked.offsets[:-1], lengths)
    columns = {
        "user": ids.gather(np.repeat(np.arange(len(lengths), dtype=np.uint32) + ranked.start, lengths)),
        "rank": (np.arange(1, len(firsts) + 1) - firsts).astype(np.int32),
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
    if len(awkward := ids.filter(ids.str.contains("[\t,\r\n]"))):
        raise OutputError(
            f"The id '{printable(awkward[0])}' has a tab, comma or line break, which --format lists cannot "
            "hold; use --format csv, json, jsonl or parquet."
        )
    for ranked in blocks:
        names, offsets = ids.gather(ranked.candidates).to_list(), ranked.offsets.tolist()
        users = ids.slice(ranked.start, len(ranked.users))
        lines = (f"{user}\t{','.join(names[offsets[i] : offsets[i + 1]])}\n" for i, user in enumerate(users))
        file.write("".join(lines).encode())


def _encoded(write: Callable[..., object], **options: object) -> memoryview:
    """What Polars would write. Handed the file itself, it would hide the kind of an OSError."""
    buffer = BytesIO()
    write(buffer, **options)
    return buffer.getbuffer()


def _spreadsheet_safe(column: pl.Series) -> pl.Series:
    risky = column.str.contains(FORMULA_START) & ~column.str.contains(HANDLE_OR_NUMBER)
    return ("'" + column).zip_with(risky, column).alias(column.name) if risky.any() else column


def _write_csv(frames: Iterator[pl.DataFrame], file: BinaryIO) -> None:
    for number, frame in enumerate(frames):
        guarded = frame.with_columns(map(_spreadsheet_safe, frame.select(pl.col(pl.String))))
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

    tables = (frame.to_arrow() for frame in frames)
    first = next(tables)
    with pq.ParquetWriter(file, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


_WRITERS = {"csv": _write_csv, "json": _write_json, "jsonl": _write_jsonl, "parquet": _write_parquet}
