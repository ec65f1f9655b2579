"""Parses JSON Lines, a block at a time."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import polars as pl

from fofgraph.errors import Option
from fofgraph.readers.detect.cells import TEXT, lines_of
from fofgraph.readers.formats.records import columns_of, flat, keys_in, parse_json, records_table
from fofgraph.readers.layout import Table
from fofgraph.readers.source import Source


def _record(line: str) -> dict[str, Any] | None:
    try:
        return flat(parse_json(line))
    except ValueError, RecursionError:
        return None


def _lines(block: bytes) -> tuple[pl.DataFrame, int]:
    lines = lines_of(block)
    return lines.filter(TEXT.str.contains(r"\S")), len(lines)


def _by_polars(block: bytes, lines: pl.DataFrame, keys: dict[str, str]) -> pl.DataFrame | None:
    """If the values are strings and integers: Polars would make text of any other, rounded or not."""
    unusual = "|".join(
        rf'"{pl.escape_regex(key.split(".")[0])}"\s*:\s*(?:[\[{{tf]|-?[0-9]+[.eE])' for key in keys.values()
    )
    if lines["text"].str.contains(rf"^[^{{]|\\u[dD0]|{unusual}").any():
        return None
    try:
        table = pl.read_ndjson(block, schema=dict.fromkeys(keys.values(), pl.String))
    except pl.exceptions.PolarsError:
        return None
    return table.rename({key: name for name, key in keys.items()}) if len(table) == len(lines) else None


def read_json_lines(source: Source) -> Table:
    if not (sample := [*filter(None, map(_record, _lines(b"\n" + source.head)[0]["text"]))]):
        raise source.request.refusal(
            "damaged_file", t"does not start with lines of JSON; check it, or set {Option('input_format')}"
        )
    every_key = keys_in(sample)

    def read(places: list[int]) -> Iterator[pl.DataFrame]:
        keys, lines_before = {str(place): every_key[place] for place in places}, 0
        for block in source.blocks():
            lines, count = _lines(block)
            if (frame := _by_polars(block, lines, keys)) is None:
                records = [*map(_record, lines["text"])]
                faults = ["it is not a JSON record" if record is None else None for record in records]
                columns = columns_of([record or {} for record in records], keys)
                frame = pl.DataFrame([*columns, pl.Series("fault", faults, pl.String)])
            yield frame.with_columns(lines["line"] + lines_before)
            lines_before += count

    return replace(records_table("JSON Lines", sample, unit="line"), read=read)
