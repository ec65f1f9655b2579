"""Reads JSON Lines, a block at a time."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from fofgraph.readers.cells import TEXT, lines_of
from fofgraph.readers.frames import frame_part
from fofgraph.readers.part import Part
from fofgraph.readers.records import parse_json, records_frame, records_layout
from fofgraph.readers.source import Source


def _parsed_or_none(line: str) -> Any:
    try:
        return parse_json(line)
    except ValueError, RecursionError:
        return None


def is_json_lines(head: bytes) -> bool:
    lines = head.splitlines()
    first, *others = [line for line in lines if line.strip()] or [b""]
    return bool(others) and isinstance(_parsed_or_none(first.decode()), dict | list)


def _plain_records(block: bytes, lines: pl.DataFrame, keys: dict[str, str]) -> pl.DataFrame | None:
    """By Polars, if the values are strings and integers: it would make text of any other, rounded or not."""
    unusual = "|".join(
        rf'"{pl.escape_regex(key.split(".")[0])}"\s*:\s*(?:[\[{{tf]|-?[0-9]+[.eE])' for key in keys.values()
    )
    if lines["text"].str.contains(rf"^[^{{]|\\u[dD0]|{unusual}").any():
        return None
    try:
        table = pl.read_ndjson(block, schema=dict.fromkeys(keys.values(), pl.String))
    except pl.exceptions.PolarsError:
        return None
    return (
        table.select(pl.nth(place).alias(role) for place, role in enumerate(keys))
        if len(table) == len(lines)
        else None
    )


def _json_lines(block: bytes) -> tuple[pl.DataFrame, int]:
    lines = lines_of(block)
    return lines.filter(TEXT.str.contains(r"\S")), len(lines)


def read_json_lines(source: Source) -> Part:
    sample = [*filter(None, map(_parsed_or_none, _json_lines(b"\n" + source.head)[0]["text"].head(1000)))]
    if not sample:
        raise source.request.refusal("does not start with lines of JSON; check it, or set --input-format")
    layout, keys = records_layout(source.request, sample)

    def frames() -> Iterator[pl.DataFrame]:
        lines_before = 0
        for block in source.blocks():
            lines, count = _json_lines(block)
            if (frame := _plain_records(block, lines, keys)) is None:
                records = [_parsed_or_none(line) for line in lines["text"]]
                faults = ["it is not a JSON record" if record is None else None for record in records]
                frame = records_frame(records, keys).with_columns(pl.Series("fault", faults, pl.String))
            yield frame.with_columns(lines["line"] + lines_before)
            lines_before += count

    return frame_part("JSON Lines", source.request, layout, frames(), "line")
