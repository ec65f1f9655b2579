"""Reads edge lists and adjacency lists, a block at a time."""

import re
from collections.abc import Iterator

import polars as pl

from fofgraph.model.layout import PADDING, WHITESPACE, TableLayout
from fofgraph.model.reading import SEPARATORS
from fofgraph.readers.cells import TEXT, badly_quoted, is_blank, rows_of, split, unquoted
from fofgraph.readers.columns import described
from fofgraph.readers.frames import roles_in, with_lists
from fofgraph.readers.part import NO_ROWS, Part, numbered, shown
from fofgraph.readers.sniff import Layout, ListLayout, Sniffer
from fofgraph.readers.source import Source

_CELLS = pl.col("cells")
_OPEN_QUOTE = "a quote is not closed"


def layout_of(source: Source) -> Layout | None:
    if b"\0" in source.head[:200].partition(b"\n")[0]:
        raise UnicodeError  # UTF-16, or not text at all
    return Sniffer(source.request, source.head, ".csv" in source.request.name.lower()).layout()


def read_text(source: Source) -> Part:
    layout = layout_of(source)
    if layout is None:
        return Part("text", NO_ROWS, [])
    separator = next(name for name, mark in SEPARATORS.items() if mark == layout.separator)
    batches = _batches(source, layout)
    if isinstance(layout, ListLayout):
        who = (
            "each id in a list {verb} the first on its line"
            if layout.followers
            else "the first id on a line {verb} the rest"
        )
        return Part(f"{separator}-separated adjacency lists", who, batches, is_delimited=True)
    what = "export table" if layout.kind is not None else "table" if layout.names else "table with no header"
    return Part(
        f"a {separator}-separated {what}",
        described(layout),
        batches,
        undirected=layout.undirected,
        layout=layout,
        is_delimited=True,
    )


def _batches(source: Source, layout: Layout) -> Iterator[pl.DataFrame]:
    lines_before = 0
    for block in source.blocks():
        if isinstance(layout, TableLayout) and (regular := _regular_rows(block, layout, lines_before)):
            batches, lines = [regular[0]], regular[1]
        else:
            rows, lines = rows_of(block, layout.separator or ",", layout.comment)
            rows = _data_rows(source, rows.with_columns(pl.col("line") + lines_before), layout)
            quotes = b'"' in block
            batches = (
                _list_rows(rows, layout, quotes)
                if isinstance(layout, ListLayout)
                else [_table_rows(rows, layout, quotes)]
            )
        for batch in batches:
            yield from with_lists(batch, layout) if isinstance(layout, TableLayout) else [batch]
        lines_before += lines


def _data_rows(source: Source, rows: pl.DataFrame, layout: Layout) -> pl.DataFrame:
    rows = rows.filter(pl.col("line") > layout.skip_lines, ~is_blank(TEXT, layout.separator or ","))
    if layout.doubtful and len(doubtful := rows.filter(TEXT.str.contains(layout.doubtful))):
        line, text = doubtful.row(0)
        raise source.request.refusal(
            f"has {shown(text)} on line {line}, which may be a comment or ids; give --comments or --no-comments"
        )
    return rows.filter(~TEXT.str.contains(layout.comment)) if layout.comment else rows


def _regular_rows(block: bytes, layout: TableLayout, lines_before: int) -> tuple[pl.DataFrame, int] | None:
    """The rows and the number of lines, if each line is a full row, which Polars reads far quicker."""
    separator, skip = layout.separator or ",", max(0, layout.skip_lines - lines_before)
    quotes, spaces = b'"' in block, separator == WHITESPACE
    if (
        (spaces and (quotes or b"\t" in block))
        or (quotes and b' "' in block)
        or (skip and b"\r" in block[:1])
    ):
        return None
    try:
        table = pl.read_csv(
            block,
            has_header=False,
            separator=separator,
            quote_char='"' if quotes else None,
            skip_lines=1 + skip,
            schema={str(place): pl.String for place in range(layout.width)},
        )
    except pl.exceptions.PolarsError:
        return None
    first, last = table.to_series(0), table.to_series(-1)
    marked = any(mark in block for mark in (b"#", b"%", b"/", b"`"))
    if (
        first.null_count()
        or (spaces and any(table.null_count().row(0)))
        or (marked and layout.comment and first.str.contains(layout.comment).any())
        or (quotes and len(table) + skip != block.count(b"\n") - block.endswith(b"\n"))
        or (last.null_count() and not _has_all_separators(block, layout, skip, len(table)))
        or (layout.width == 1 and b"\r" in block)
    ):
        return None
    rows = table.select(pl.col(str(place)).alias(role) for role, place in roles_in(layout).items())
    return numbered(rows, lines_before + skip + 1), skip + len(table)


def _has_all_separators(block: bytes, layout: TableLayout, skip: int, rows: int) -> bool:
    """Polars does not tell an empty last cell from a row that is cut short."""
    skipped = re.match(rb"(?:.*\n){%d}" % (1 + skip), block)
    start = skipped.end() if skipped else 0
    return block.count((layout.separator or ",").encode(), start) == rows * (layout.width - 1)


def _table_rows(rows: pl.DataFrame, layout: TableLayout, quotes: bool) -> pl.DataFrame:
    cells = {role: _CELLS.list.get(place, null_on_oob=True) for role, place in roles_in(layout).items()}
    count, spilled = _CELLS.list.len(), _CELLS.list.slice(layout.width).list.join("")
    # The rows of an export table are checked by their kind.
    uneven = (count < (0 if layout.kind is not None else layout.width)) | (
        spilled.str.strip_chars(PADDING + '"') != ""
    )
    hint = "" if layout.names else " (if the rows are lists, give --input-format adjacency)"
    width = pl.format(
        f"it has {{}} where the table has {layout.width}{hint}",
        pl.when(count == 1).then(pl.lit("1 cell")).otherwise(pl.format("{} cells", count)),
    )
    fault = pl.when(uneven).then(width)
    if quotes:
        ids = [cells[role] for role in ("source", "target") if role in cells]
        fault = pl.when(pl.any_horizontal(map(badly_quoted, ids))).then(pl.lit(_OPEN_QUOTE)).otherwise(fault)
        cells = {role: unquoted(cell) for role, cell in cells.items()}
    return rows.with_columns(cells=split(TEXT, layout.separator or ",", quotes)).select(
        "line", **cells, fault=fault
    )


def _list_rows(rows: pl.DataFrame, layout: ListLayout, quotes: bool) -> list[pl.DataFrame]:
    text, separator = TEXT.str.strip_chars_start(" "), layout.separator
    if layout.brackets:
        opening = rf'(?:{layout.lead})"?[\[{{(]?'
        text = text.str.replace(opening, separator).str.replace(r'[\]})]?"?,?\s*$', "")
        text = text.str.replace_all(rf"""(^|[\s{separator}])(?:'|"")(.*?)(?:'|"")""", "$1$2")
    elif layout.lead:
        text = text.str.replace(layout.lead, separator)
    if layout.lead and separator == WHITESPACE:  # the first lines may happen to have no list of two
        text = text.str.replace_all(",", " ", literal=True)
    cells = (
        text.str.replace_all("\t", " ", literal=True).str.strip_chars(" ").str.split(" ")
        if separator == WHITESPACE and not quotes
        else split(text, separator, quotes)
    )
    lists = (
        rows.lazy()
        .select("line", cells=cells)
        .select("line", source=_CELLS.list.first(), target=_CELLS.list.slice(1))
        .collect(engine="streaming")
    )
    pairs = lists.explode("target").filter(pl.col("target").str.strip_chars(" \t") != "")
    users = lists.drop("target").filter(
        ~pl.col("line").is_in(pairs["line"].rle().struct.field("value").implode())
    )
    if layout.followers:
        pairs = pairs.rename({"source": "target", "target": "source"})
    return [_without_quotes(batch) if quotes else batch for batch in (pairs, users)]


def _without_quotes(batch: pl.DataFrame) -> pl.DataFrame:
    ids = pl.exclude("line")
    return batch.with_columns(
        unquoted(ids).name.keep(),
        fault=pl.when(pl.any_horizontal(badly_quoted(ids))).then(pl.lit(_OPEN_QUOTE)),
    )
