"""Reads events from a file or a pipe, in batches."""

import codecs
import os
import select
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from io import BufferedReader
from itertools import batched, compress, count
from pathlib import Path
from typing import Any, cast

import orjson

from fofgraph.errors import InputError
from fofgraph.graph.events import Event, checked_events
from fofgraph.readers.options import Reading
lazy from fofgraph.readers import read_event_table

MAX_LINE_BYTES = 2**23
_READ_BYTES = 2**18
_PAUSE_SECONDS = 0.02  # after this much silence on a pipe, what has come is a batch


def event_batches(path: str | os.PathLike[str], size: int, reading: Reading) -> Iterator[list[Event]]:
    try:
        with (
            nullcontext(cast(BufferedReader, sys.stdin.buffer))
            if path == "-"
            else Path(path).open("rb") as file
        ):
            start = file.peek().removeprefix(codecs.BOM_UTF8).lstrip()[:1]
            if start == b"[":
                yield checked_events(_parsed(1, file.read()))
                return
            if start in (b"{", b"") or os.fspath(path).lower().endswith((".jsonl", ".ndjson")):
                for lines, texts in _lines_in_batches(file, size):
                    yield checked_events(_all_parsed(lines, texts), lines, "line")
                return
            pipe = file if path == "-" or not file.seekable() else None
            for rows in batched(read_event_table(path, reading, pipe), size, strict=False):
                yield checked_events((row for _, row in rows), (line for line, _ in rows), "line")
    except OSError as error:
        raise InputError(
            f"Cannot read {path} ({error.strerror}); check the name.", code="cannot_read"
        ) from None


def _all_parsed(lines: list[int], texts: list[bytes]) -> list[Any]:
    try:
        return list(map(orjson.loads, texts))
    except orjson.JSONDecodeError:
        return list(map(_parsed, lines, texts, strict=True))


def _parsed(line: int, text: bytes) -> Any:
    try:
        return orjson.loads(text.removeprefix(codecs.BOM_UTF8))
    except orjson.JSONDecodeError as error:
        line += error.lineno - 1
        message = f"Line {line:,} is not JSON ({error.msg}). Nothing of its batch was applied."
        raise InputError(message, code="bad_event", line=line, field=None) from None


def _lines_in_batches(file: BufferedReader, size: int) -> Iterator[tuple[list[int], list[bytes]]]:
    """The numbers and the texts of lines that are not blank. A batch ends early when a pipe falls silent."""
    numbers, waiting = list[int](), list[bytes]()
    rest, number = b"", 1
    while True:
        *lines, rest = (rest + ((block := file.read1(_READ_BYTES)) or b"\n")).split(b"\n")
        filled = list(map(bytes.strip, lines))
        numbers += compress(count(number), filled)
        waiting += compress(lines, filled)
        number += len(lines)
        if len(rest) > MAX_LINE_BYTES:
            raise InputError(
                f"Line {number:,} is over the limit of {MAX_LINE_BYTES:,} bytes.",
                code="bad_event",
                line=number,
            )
        pause = not block or not select.select([file], [], [], _PAUSE_SECONDS)[0]
        while len(waiting) >= size or (waiting and pause):
            yield numbers[:size], waiting[:size]
            del numbers[:size], waiting[:size]
        if not block:
            return
