"""Reads edge lists and adjacency lists, a block at a time."""

import re
from collections.abc import Iterator

import polars as pl

from fofgraph.base.text import cited
from fofgraph.graph.ids import PADDING
from fofgraph.readers.cells import TEXT, is_blank, rows_of, split, without_quotes
from fofgraph.readers.frames import roles_in, with_lists
from fofgraph.readers.layout import ANY_COMMENT, LATE_LIST, SPREADSHEET_ERROR, WHITESPACE, TableLayout
from fofgraph.readers.lists import ListLayout, list_rows
from fofgraph.readers.options import SEPARATORS
from fofgraph.readers.part import NO_ROWS, Part, Request, numbered
from fofgraph.readers.sniff import TRAILING_COMMENT, Layout, sniff
from fofgraph.readers.source import Source
from fofgraph.readers.table import described

_DOUBTS = {
    SPREADSHEET_ERROR: "starts with an id that a spreadsheet has ruined; mend it, or give --comments to skip it",
    ANY_COMMENT: "may be a comment or ids; give --comments or --no-comments",
    TRAILING_COMMENT: "may end in a comment; put that on a line of its own, or give --no-comments",
    "": "may be a list or an id with a comma; give --input-format adjacency or --input-format edges",
}


def read_text(source: Source) -> Part:
    source.check_line(len(source.head.partition(b"\n")[0].partition(b"\r")[0]))
    layout = sniff(source.request, source.head)
    if layout is None:
        return Part("text", NO_ROWS, [])
    separator = next(name for name, mark in SEPARATORS.items() if mark == layout.separator)
    batches = source.ahead(_batches(source, layout))
    if isinstance(layout, ListLayout):
        direction = (
            "the others on a line, each, {verb} the first"
            if layout.followers
            else "the first id on a line {verb} the others"
        )
        return Part(f"{separator}-separated adjacency lists", direction, batches, is_delimited=True)
    what = "export table" if layout.kind is not None else "table" if layout.names else "table with no header"
    name = f"a {separator}-separated {what}"
    return Part(
        name, described(layout), batches, undirected=layout.undirected, layout=layout, is_delimited=True
    )


def _batches(source: Source, layout: Layout) -> Iterator[pl.DataFrame]:
    lines_before = 0
    for block in source.blocks():
        quotes = b'"' in block
        if isinstance(layout, TableLayout) and (
            regular := _regular_rows(block, layout, lines_before, quotes)
        ):
            batch, lines = regular
            yield from with_lists(batch, layout)
        else:
            rows, lines = rows_of(block, layout.separator or ",", layout.comment)
            rows = _data_rows(source.request, rows.with_columns(pl.col("line") + lines_before), layout)
            yield from _any_rows(rows, layout, quotes)
        lines_before += lines


def _data_rows(request: Request, rows: pl.DataFrame, layout: Layout) -> pl.DataFrame:
    rows = rows.filter(pl.col("line") > layout.skip_lines, ~is_blank(TEXT, layout.separator or ","))
    if layout.doubtful and len(doubtful := rows.filter(TEXT.str.contains(layout.doubtful))):
        line, text = doubtful.row(0)
        choice = next(choice for start, choice in _DOUBTS.items() if re.match(start, text))
        raise request.refusal(f"has {cited(text)} on line {line}, which {choice}")
    return rows.filter(~TEXT.str.contains(layout.comment)) if layout.comment else rows


def _any_rows(rows: pl.DataFrame, layout: Layout, quotes: bool) -> list[pl.DataFrame]:
    if isinstance(layout, ListLayout):
        return [without_quotes(batch) if quotes else batch for batch in list_rows(rows, layout, quotes)]
    cells = pl.col("cells")
    wanted = {role: cells.list.get(place, null_on_oob=True) for role, place in roles_in(layout).items()}
    cut = rows.lazy().select("line", cells=split(TEXT, layout.separator or ",", quotes))
    batch = cut.select("line", **wanted, fault=_width_fault(cells, layout)).collect()
    return with_lists(without_quotes(batch) if quotes else batch, layout)


def _width_fault(cells: pl.Expr, layout: TableLayout) -> pl.Expr:
    count = cells.list.len()
    spills = cells.list.slice(layout.width).list.join("").str.strip_chars(PADDING + '"') != ""
    least = 0 if layout.kind is not None else layout.width  # in an export table, the kind says what is needed
    found = pl.when(count == 1).then(pl.lit("1 cell")).otherwise(pl.format("{} cells", count))
    hint = "" if layout.names else " (if the rows are lists, give --input-format adjacency)"
    return pl.when((count < least) | spills).then(pl.format(f"it has {{}}, not {layout.width}{hint}", found))


def _regular_rows(
    block: bytes, layout: TableLayout, lines_before: int, quotes: bool
) -> tuple[pl.DataFrame, int] | None:
    """The rows and the number of lines, if each line is a full row, which Polars reads far quicker."""
    skip = max(0, layout.skip_lines - lines_before)
    if _needs_care(block, layout, quotes):
        return None
    try:
        table = pl.read_csv(
            block,
            has_header=False,
            separator=layout.separator or ",",
            quote_char='"' if quotes else None,
            skip_lines=1 + skip,
            schema={str(place): pl.String for place in range(layout.width)},
        )
    except pl.exceptions.PolarsError:
        return None
    if not _is_row_per_line(block, layout, table, skip, quotes):
        return None
    rows = table.select(pl.nth(place).alias(role) for role, place in roles_in(layout).items())
    return numbered(rows, lines_before + skip + 1), skip + len(table)


def _needs_care(block: bytes, layout: TableLayout, quotes: bool) -> bool:
    if layout.width == 1 or (LATE_LIST in (layout.doubtful or "") and b"," in block):
        return True
    if layout.separator == WHITESPACE:
        return quotes or b"\t" in block or b"\xa0" in block
    return quotes and b' "' in block


def _is_row_per_line(block: bytes, layout: TableLayout, table: pl.DataFrame, skip: int, quotes: bool) -> bool:
    first, nulls = table.to_series(0), table.null_count().row(0)
    if not len(table) or nulls[0] or (layout.separator == WHITESPACE and any(nulls)):
        return False
    # Comment marks and spaces all sort before the digits.
    if (first < "0").any() and first.str.contains(rf"^\s*$|{layout.comment or '^$'}").any():
        return False
    if quotes and len(table) + skip != block.count(b"\n") - block.endswith(b"\n"):
        return False
    if not nulls[-1]:
        return True
    # Polars does not tell an empty last cell from a row that is cut short.
    body = block.split(b"\n", 1 + skip)[-1]
    return body.count((layout.separator or ",").encode()) == len(table) * (layout.width - 1)
