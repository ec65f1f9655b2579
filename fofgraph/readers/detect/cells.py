"""Cuts delimited text into rows and cells, keeping each row's line number."""

import re

import polars as pl

from fofgraph.graph.ids import PADDING

WHITESPACE = " "  # as a separator: any run of spaces and tabs
QUOTED = r'"(?:[^"]|"")*"'
# Lines that cannot be rows: "# text", "%%", "// text", Markdown's fence, psql's count, MySQL's border.
PLAIN_COMMENT = r"^[ \t]*(?:(?:[#%]|//)(?: |$)|##|%%|```|\([0-9]+ rows?\)$|\+--[-+]*\+$)"
ANY_COMMENT = rf"^[ \t]*[#%]|{PLAIN_COMMENT}"

# Between spaces, a date with its time is one cell.
_SPACED_CELL = rf"{QUOTED}|[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}} [0-9]{{2}}:[^ \t]*|[^ \t]+"
_LOOKED_AT = 2000  # cells of a row and characters of a cell, in a sample

TEXT = pl.col("text")


def _cell(separator: str) -> str:
    if separator == WHITESPACE:
        return rf"(?:{QUOTED}|[^ \t\r\n]*)"
    return rf"(?: *{QUOTED} *|[^{separator}\r\n]*)"


def lines_of(block: bytes) -> pl.DataFrame:
    """`line`, counted from 1, and `text`, of a block that starts with a line break."""
    block.decode()  # for its error, which says more than that of Polars
    if b"\r" in block:
        block = re.sub(rb"\r(?!\n)", b"\n", block.replace(b"\r\r\n", b"\n"))
    return pl.read_lines(block, name="text", row_index_name="line").slice(1)


def rows_of(block: bytes, separator: str, comment: str | None) -> tuple[pl.DataFrame, int]:
    """Like `lines_of`, but a quoted cell may hold line breaks. Also gives the number of lines."""
    if separator == WHITESPACE:  # as text that was copied from a web page has them
        block = block.replace("\N{NO-BREAK SPACE}".encode(), b" ")
    lines = lines_of(block)
    if b'"' not in block or not (lines["text"].str.count_matches('"', literal=True) % 2).sum():
        return lines, len(lines)
    cell, between = _cell(separator), r"[ \t]" if separator == WHITESPACE else f"[{separator}]"
    comment_line = rf"(?:{comment})[^\r\n]*|" if comment else ""
    row = rf"(?mR)(?:{comment_line}{cell}(?:{between}{cell})*)(?:\r*\n|\r)"
    rows = pl.Series("text", [block[1:].decode() + "\n"]).str.extract_all(row).explode().to_frame()
    spans = TEXT.str.count_matches(r"\r?\r?\n|\r")
    numbered = rows.select(line=spans.cum_sum() - spans + 1, text=TEXT.str.strip_chars_end("\r\n"))
    return numbered, len(lines)


def split(text: pl.Expr, separator: str, quotes: bool = True) -> pl.Expr:
    """The cells, still in their quotes."""
    if separator == WHITESPACE:
        return text.str.extract_all(_SPACED_CELL)
    if not quotes:
        return text.str.split(separator)
    cells = (text + separator).str.extract_all(f"{_cell(separator)}[{separator}]")
    return cells.list.eval(pl.element().str.strip_suffix(separator))


def unquoted(cell: pl.Expr) -> pl.Expr:
    inside = cell.str.strip_chars(" ").str.slice(1).str.head(-1).str.replace_all('""', '"', literal=True)
    return pl.when(cell.str.contains(f"^ *{QUOTED} *$")).then(inside).otherwise(cell)


def is_blank(text: pl.Expr, separator: str) -> pl.Expr:
    return text.str.contains(rf'^(?:""|[{PADDING}{separator}])*$') & ~text.str.contains('""""', literal=True)


def cells_of(texts: list[str], separator: str) -> list[list[str]]:
    """The bare cells of a few rows, less the empty ones at their ends."""
    bare = (
        split(TEXT, separator)
        .list.head(_LOOKED_AT)
        .list.eval(unquoted(pl.element()).str.strip_chars(PADDING).str.head(_LOOKED_AT))
    )
    rows: list[list[str]] = pl.Series("text", texts, pl.String).to_frame().select(bare)["text"].to_list()
    for row in rows:
        while row and not row[-1]:
            row.pop()
    return rows
