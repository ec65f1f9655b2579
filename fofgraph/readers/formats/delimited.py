"""Parses edge lists, adjacency lists and other delimited text, a block at a time."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import polars as pl

from fofgraph.base.text import cited
from fofgraph.errors import Option
from fofgraph.graph.ids import PADDING, SPREADSHEET_ERROR
from fofgraph.readers.detect.cells import ANY_COMMENT, TEXT, WHITESPACE, is_blank, rows_of, split, unquoted
from fofgraph.readers.detect.text import ATTRIBUTES, KONECT, LATE_LIST, TRAILING_COMMENT, text_layout
from fofgraph.readers.layout import EXPORT_HEADER, Table, TextLayout
from fofgraph.readers.options import SEPARATORS
from fofgraph.readers.request import AS_EDGES, AS_LISTS, Request
from fofgraph.readers.source import Source

OPEN_QUOTE = r'^ *"[^"]*(?:""[^"]*)*$'

_COMMENTS, _NO_COMMENTS = Option("comments", True), Option("comments", False)
_DOUBTS = {
    SPREADSHEET_ERROR: t"starts with an id that a spreadsheet has ruined; mend it, or give {_COMMENTS} to skip it",
    ANY_COMMENT: t"may be a comment or ids; give {_COMMENTS} or {_NO_COMMENTS}",
    TRAILING_COMMENT: t"may end in a comment; put that on a line of its own, or give {_NO_COMMENTS}",
    "": t"may be a list or an id with a comma; give {AS_LISTS} or {AS_EDGES}",
}
_CELLS = pl.col("cells")


def read_delimited(source: Source) -> Table:
    source.check_line(len(source.head.partition(b"\n")[0].partition(b"\r")[0]))
    if (text := text_layout(source.request, source.head)) is None:
        return Table(format="text")
    separator = next(name for name, mark in SEPARATORS.items() if mark == text.separator)
    table = Table(
        format=f"a {separator}-separated table{'' if text.names else ' with no header'}",
        read=lambda places: source.ahead(_batches(source, text, places)),
        width=text.width,
        names=text.names,
        sample=text.sample,
        unit="line",
        text=text,
        undirected=_says_undirected(text.preamble),
    )
    if text.lists:
        direction = (
            "the others on a line, each, {verb} the first"
            if text.followers
            else "the first id on a line {verb} the others"
        )
        ids = (1, 0) if text.followers else (0, 1)
        return replace(table, format=f"{separator}-separated adjacency lists", ids=ids, direction=direction)
    if text.attributes is not None:
        head = parse_block(source.request, b"\n" + source.head, text, [*range(text.width)])[0]
        sample = [*map(list, head.drop("line", "fault", strict=False).fill_null("").rows())]
        return replace(table, names=("source", "target", *text.attributes), sample=sample, ids=(0, 1))
    return _as_konect(source.request, table, text.preamble) if re.match(KONECT, text.preamble) else table


def _says_undirected(preamble: str) -> bool | None:
    """SNAP's "Directed graph (each unordered pair of nodes is saved once)" stands above friendships too."""
    said = re.search(r"(?im)^[#%] *(?:(undirected|sym)|directed(?!.*unordered)|asym)\b", preamble)
    return bool(said[1]) if said else None


def _as_konect(request: Request, table: Table, preamble: str) -> Table:
    if re.match("% *bip", preamble) and not request.reading.keeps_all:
        raise request.refusal(
            "not_people", "links two kinds of thing (bip), not people to people; choose another network"
        )
    # In a dynamic network, a weight of -1 takes back an earlier link.
    third = "change" if "dynamic" in preamble.partition("\n")[0] else "weight"
    names = ("source", "target", third, "time") if table.width <= 4 else ()
    return replace(table, ids=(0, 1), names=table.names or names[: table.width])


def _batches(source: Source, text: TextLayout, places: list[int]) -> Iterator[pl.DataFrame]:
    stated = [row[2] for row in text.sample[:1] if row[:2] == ["setting", "rows"] and len(row) > 2]
    last_line = text.skip_lines + int(stated[0]) if stated and stated[0].isdecimal() else 0
    lines_before = 0
    for block in source.blocks():
        # An export that is cut off may end in half an id, which must not pass for a row.
        if (
            last_line
            and not block.endswith((b"\n", b"\r"))
            and lines_before + block.count(b"\n") <= last_line
        ):
            whole, _, end = block.rpartition(b"\n")
            block = (
                block
                if end.count(text.separator.encode()) >= 3 and end.count(b'"') % 2 == 0
                else whole + b"\n"
            )
        batch, lines = parse_block(source.request, block, text, places, lines_before)
        yield batch
        lines_before += lines


def parse_block(
    request: Request, block: bytes, text: TextLayout, places: list[int], lines_before: int = 0
) -> tuple[pl.DataFrame, int]:
    """A batch of the `Table`, and the number of lines, of a block that starts with a line break."""
    quotes = b'"' in block
    if regular := _regular_rows(block, text, lines_before, quotes):
        batch, lines = regular[0].select("line", *map(str, places)), regular[1]
    else:
        rows, lines = rows_of(block, text.separator, text.comment)
        rows = _data_rows(request, rows.with_columns(pl.col("line") + lines_before), text)
        batch = _lists(rows, text, quotes) if text.lists else _cells(rows, text, places, quotes)
    return _without_headers(batch, text, places), lines


def _data_rows(request: Request, rows: pl.DataFrame, text: TextLayout) -> pl.DataFrame:
    rows = rows.filter(pl.col("line") > text.skip_lines, ~is_blank(TEXT, text.separator))
    if text.doubtful and len(doubtful := rows.filter(TEXT.str.contains(text.doubtful))):
        line, row = doubtful.row(0)
        choice = next(choice for start, choice in _DOUBTS.items() if re.match(start, row))
        raise request.refusal("ambiguous_line", t"has {cited(row)} on line {line}, which {choice}", line=line)
    return rows.filter(~TEXT.str.contains(text.comment)) if text.comment else rows


def _cells(rows: pl.DataFrame, text: TextLayout, places: list[int], quotes: bool) -> pl.DataFrame:
    cut = split(TEXT, text.separator, quotes)
    if text.attributes is not None:
        ids = split(TEXT.str.replace(ATTRIBUTES, ""), text.separator, quotes)
        values = (
            TEXT.str.extract(rf"""['"]{key}['"]: (?:np\.\w+\()?['"]?([^'",)}}]*)""")
            for key in text.attributes
        )
        cut = pl.concat_list(ids, *values)
    wanted = {str(place): _CELLS.list.get(place, null_on_oob=True) for place in places}
    batch = rows.lazy().select("line", cells=cut).select("line", **wanted, fault=_width_fault(text)).collect()
    if not quotes:
        return batch
    cells = pl.col(*wanted)
    fault = _quote_fault(pl.any_horizontal(cells.str.contains(OPEN_QUOTE))).otherwise("fault")
    return batch.with_columns(*(unquoted(pl.col(name)).alias(name) for name in wanted), fault=fault)


def _quote_fault(is_open: pl.Expr) -> Any:
    return pl.when(is_open).then(pl.lit("a quote is not closed"))


def _width_fault(text: TextLayout) -> pl.Expr:
    count = _CELLS.list.len()
    spills = _CELLS.list.slice(text.width).list.join("").str.strip_chars(PADDING + '"') != ""
    least = 0 if text.names == EXPORT_HEADER else text.width  # in an export, the kind says what a row needs
    found = pl.when(count == 1).then(pl.lit("1 cell")).otherwise(pl.format("{} cells", count))
    others = f"the header has {text.width}" if text.names else f"most rows have {text.width}"
    return pl.when((count < least) | spills).then(pl.format(f"it has {{}}, where {others}", found))


def _lists(rows: pl.DataFrame, text: TextLayout, quotes: bool) -> pl.DataFrame:
    line, separator = TEXT.str.strip_chars_start(" "), text.separator
    if text.brackets:
        line = line.str.replace(rf'(?:{text.lead})"?[\[{{(]?', separator).str.replace(r'[\]})]?"?,?\s*$', "")
        line = line.str.replace_all(rf"""(^|[\s{separator}])(?:'|"")(.*?)(?:'|"")""", "$1$2")
    elif text.lead:
        line = line.str.replace(text.lead, separator)
    if separator == WHITESPACE and not quotes:  # the first lines may happen to have no commas
        spaced = line.str.replace_all(",", " ", literal=True).str.replace_all("\t", " ", literal=True)
        cut = spaced.str.strip_chars(" ").str.split(" ")  # several times quicker than a pattern
    else:
        cut = split(line, separator, quotes)
    lists = rows.lazy().select("line", cells=cut)
    if quotes:
        is_open = _CELLS.list.eval(pl.element().str.contains(OPEN_QUOTE)).list.any()
        lists = lists.with_columns(_CELLS.list.eval(unquoted(pl.element())), fault=_quote_fault(is_open))
    return (
        lists.with_columns(_CELLS.list.first().alias("0"), _CELLS.list.slice(1).alias("1"))
        .drop("cells")
        .collect()
    )


def _without_headers(batch: pl.DataFrame, text: TextLayout, places: list[int]) -> pl.DataFrame:
    """Less the header, where files have been joined end to end."""
    names = {str(place): text.names[place] for place in places if text.names and text.names[place]}
    if not all(batch[place].str.contains(name, literal=True).any() for place, name in names.items()):
        return batch
    named = [pl.col(place).str.strip_chars(PADDING).eq_missing(name) for place, name in names.items()]
    return batch.filter(~pl.all_horizontal(named)) if named else batch


def _regular_rows(
    block: bytes, text: TextLayout, lines_before: int, quotes: bool
) -> tuple[pl.DataFrame, int] | None:
    """The rows and the number of lines, if each line is a full row, which Polars reads far quicker."""
    skip = max(0, text.skip_lines - lines_before)
    if _needs_care(block, text, quotes):
        return None
    try:
        table = pl.read_csv(
            block,
            has_header=False,
            separator=text.separator,
            quote_char='"' if quotes else None,
            skip_lines=1 + skip,
            schema={str(place): pl.String for place in range(text.width)},
        )
    except pl.exceptions.PolarsError:
        return None
    if not _is_row_per_line(block, text, table, skip, quotes):
        return None
    return table.with_row_index("line", lines_before + skip + 1), skip + len(table)


def _needs_care(block: bytes, text: TextLayout, quotes: bool) -> bool:
    late_list = LATE_LIST in (text.doubtful or "") and b"," in block
    if text.width == 1 or text.lists or text.attributes is not None or late_list:
        return True
    if text.separator == WHITESPACE:
        return quotes or b"\t" in block or b"\xa0" in block
    return quotes and b' "' in block


def _is_row_per_line(block: bytes, text: TextLayout, table: pl.DataFrame, skip: int, quotes: bool) -> bool:
    first, nulls = table.to_series(0), table.null_count().row(0)
    if not len(table) or nulls[0] or (text.separator == WHITESPACE and any(nulls)):
        return False
    # Comment marks and spaces all sort before the digits.
    if (first < "0").any() and first.str.contains(rf"^\s*$|{text.comment or '^$'}").any():
        return False
    if quotes and len(table) + skip != block.count(b"\n") - block.endswith(b"\n"):
        return False
    if not nulls[-1]:
        return True
    # Polars does not tell an empty last cell from a row that is cut short.
    body = block.split(b"\n", 1 + skip)[-1]
    return body.count(text.separator.encode()) == len(table) * (text.width - 1)
