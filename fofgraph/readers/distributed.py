"""The same rules for a reader that runs elsewhere: a layout from the heads of files, and what its tasks call."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple, cast

import polars as pl

from fofgraph.base.progress import SILENT
from fofgraph.base.text import cited, printable
from fofgraph.readers.assembly import rows
from fofgraph.readers.assembly.assembler import Assembler
from fofgraph.readers.assembly.checks import (
    FORMATTED_NUMBER,
    NUMBER_FORMATTING,
    TOTAL_WORDS,
    check_case,
    check_numbers,
    check_totals,
)
from fofgraph.readers.assembly.columns import layout_of
from fofgraph.readers.assembly.ids import all_valid
from fofgraph.readers.assembly.rows import FAULT, Counts, bad_row
from fofgraph.readers.detect.cells import TEXT, split
from fofgraph.readers.detect.format import format_of
from fofgraph.readers.formats.delimited import OPEN_QUOTE, parse_block, read_delimited
from fofgraph.readers.formats.frames import numbered, read_parquet, stream_table
from fofgraph.readers.formats.graph_tables import is_folded
from fofgraph.readers.layout import Layout, TextLayout
from fofgraph.readers.options import Case, Reading
from fofgraph.readers.paths import inputs_in
from fofgraph.readers.request import Request
from fofgraph.readers.source import opened
from fofgraph.readers.steps import add_users

__all__ = [
    "FORMATTED_NUMBER",
    "NUMBER_FORMATTING",
    "TOTAL_WORDS",
    "Layout",
    "Tidy",
    "bad_row",
    "check_case",
    "check_numbers",
    "check_totals",
    "conclude",
    "file_layout",
    "frame_layout",
    "profile_rows",
    "tidy_columns",
    "tidy_lines",
]

type Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]


class Tidy(NamedTuple):
    kinds: dict[str, pl.DataFrame]  # the good rows, with their ids as text
    bad: pl.DataFrame  # `line`, counted from 1 in the batch, and `fault`
    counts: Counts  # to be summed over all batches, for `conclude`


def file_layout(paths: Paths, reading: Reading) -> Layout | None:
    """None unless the files are delimited text or Parquet, all alike, whose rows can each be read alone."""
    layouts, files = [], []
    for found in inputs_in([paths] if isinstance(paths, str | os.PathLike) else paths):
        if found.owner or not (found.path and found.path.is_file()):
            return None
        request = Request(printable(str(found.path)), "follow", replace(reading, users=None))
        with opened(request, found, SILENT) as source:
            if (format_name := format_of(source)) not in ("edges", "adjacency", "parquet"):
                return None
            table = read_parquet(source) if format_name == "parquet" else read_delimited(source)
        if is_folded(request, table):
            return None
        if table.width:
            layouts.append(layout_of(request, table))
            files.append(found.path)
    if len(set(layouts)) != 1:
        return None
    watched = sorted({place for layout in layouts for place in layout.watched})
    return replace(layouts[0], files=tuple(files), watched=tuple(watched))


def frame_layout(name: str, head: Any, reading: Reading) -> Layout:
    """Of a data frame, from its first rows as an Arrow table."""
    return layout_of(Request(name, "follow", replace(reading, users=None)), stream_table("a table", [head]))


def tidy_lines(layout: Layout, lines: Any) -> Tidy:
    """`lines` are an Arrow or Polars array of text or bytes, from below `layout.text.skip_lines`."""
    request, text = layout.request, replace(cast(TextLayout, layout.text), skip_lines=0)
    lines = pl.Series(lines)
    try:
        lines = lines.cast(pl.String).fill_null("")
    except pl.exceptions.PolarsError:
        raise request.refusal(
            "bad_encoding", "is not UTF-8 text, which is all that Spark reads; convert it"
        ) from None
    block = ("\n" + lines.str.strip_chars_end("\r").str.join("\n").item() + "\n").encode()
    if b'"' in block:
        is_open = split(TEXT, text.separator).list.eval(pl.element().str.contains(OPEN_QUOTE)).list.any()
        odd = lines.to_frame("text").filter(TEXT.str.count_matches('"', literal=True) % 2 == 1)
        odd = odd.filter(is_open & ~TEXT.str.contains(text.comment or "^$"))
        if len(odd):
            raise request.refusal(
                "open_quote",
                f"has the line {cited(odd.item(0, 0))}, past which a quote runs, and Spark reads by the line; "
                "mend it, or convert the file to Parquet",
            )
    return _tidy(layout, parse_block(request, block, text, layout.columns)[0])


def tidy_columns(layout: Layout, batch: Any) -> Tidy:
    """`batch` is an Arrow batch of `layout.columns`, in that order."""
    return _tidy(layout, next(numbered([batch], layout.columns)))


def _tidy(layout: Layout, batch: pl.DataFrame) -> Tidy:
    counts: Counts = Counter()
    kinds, bad = {}, [pl.DataFrame(schema={"line": pl.UInt32, "fault": pl.String})]
    for kind, found in rows.rows_by_kind(layout, batch, counts).items():
        roles = [role for role in ("source", "target") if role in found]
        found = found.with_columns(pl.col(roles).cast(pl.String))
        if not all(all_valid(layout, found[role]) for role in roles):
            found = rows.checked(layout, found, roles)
        if "fault" in found:
            bad.append(found.filter(FAULT.is_not_null()).select(pl.col("line").cast(pl.UInt32), "fault"))
            found = found.filter(FAULT.is_null())
        if len(found):
            kinds[kind] = found.drop("line", "fault", strict=False)
    return Tidy(kinds, pl.concat(bad).unique("line", keep="first").sort("line"), counts)


def conclude(layout: Layout, counts: Counts, reading: Reading) -> tuple[bool, Case | None]:
    """Whether the rows are friendships, and how to treat case. Refuses rows that differ, and a cut-off export."""
    undirected, case = rows.conclude(layout, counts)
    return reading.undirected or (bool(undirected) and not reading.directed), reading.case or case


def profile_rows(reading: Reading, known: pl.Series | None = None) -> pl.DataFrame:
    """`source` and `profile`, as JSON, of `reading.users`. Some `known` users help to find the column of ids."""
    assembler = Assembler(reading, as_graph=False)
    assembler.collector.other_users = known
    add_users(assembler, reading, SILENT)
    return assembler.collector.profiles()
