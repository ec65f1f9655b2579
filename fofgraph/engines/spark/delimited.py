"""Cuts delimited text into cells. Spark's CSV reader would not say which rows have another width."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from fofgraph.engines.spark.cells import PLAIN_ID, by_role, once, place_of
from fofgraph.engines.spark.checks import CONVERT, NOT_UTF8, STOP, Cells
from fofgraph.graph.ids import PADDING
from fofgraph.readers.layout import UNQUOTED_SPACED_CELL, WHITESPACE, TableLayout

_QUOTED = r'"[^"]*+(?:""[^"]*+)*+"'  # possessive, or a long cell would overflow Java's stack
_SPACED_CELL = f"{_QUOTED}|{UNQUOTED_SPACED_CELL}"


def line_cells(text: DataFrame, layout: TableLayout) -> Cells:
    """`text` is what `read.text` gives."""
    line, separator = F.col("line"), str(layout.separator)
    lines = text.selectExpr(
        "value AS line", "_metadata.file_path AS file", "_metadata.file_block_start = 0 AS at_top"
    )
    if layout.skip_lines:
        lines = lines.mapInArrow(partial(_below_the_top, layout.skip_lines), lines.schema)
    doubtful = line.rlike(layout.doubtful) if layout.doubtful else F.lit(False)
    is_comment = line.rlike(layout.comment) & ~doubtful if layout.comment else F.lit(False)
    is_blank = line.rlike(f'^(?:""|[{PADDING}{separator}])*+$') & ~line.contains('""""')
    plain = F.col("plain")
    rows = lines.withColumn("plain", once(line.rlike(_plain_line(layout))))
    rows = rows.where(plain | ~(is_comment | is_blank))
    quick_split = F.split(line, separator.replace("|", r"\|"))
    rows = rows.withColumn("cells", once(F.when(plain, quick_split).otherwise(_split(line, separator))))
    cells = by_role(layout, lambda place: _unquoted(F.get("cells", place)))
    if layout.names:  # files that were joined end to end repeat their header
        names = by_role(layout, lambda place: F.lit(layout.names[place]))
        bare = F.array(*(F.btrim(cell, F.lit(PADDING)) for cell in cells.values()))
        rows = rows.where(~(line.contains(layout.names[layout.source]) & (bare == F.array(*names.values()))))
    cells |= {"fault": F.when(~plain, _fault(line, doubtful, layout)), "place": place_of(line, F.col("file"))}
    return Cells(rows.withColumns(cells).select(*cells, "plain"), layout, from_file=True)


def _plain_line(layout: TableLayout) -> str:
    """Nearly every line matches this one pattern, and is spared all the others."""
    other = r"[\w.+-]++" if layout.separator == WHITESPACE else f"[ !#-~&&[^{layout.separator}]]*+"
    known = {layout.kind: "follow", layout.source: PLAIN_ID, layout.target: PLAIN_ID}
    cells = f"[{layout.separator}]".join(known.get(place, other) for place in range(layout.width))
    return rf"\A(?=[\w@]){cells}\z"


def _below_the_top(skipped: int, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Spark has no line numbers, but it hands over the first lines of a file together and in order."""
    dropped: Counter[str] = Counter()
    for batch in batches:
        keep = np.ones(len(batch), np.bool_)
        for file in batch["file"].filter(batch["at_top"]).unique().to_pylist():
            top = np.flatnonzero(pc.and_(pc.equal(batch["file"], file), batch["at_top"]))
            keep[top := top[: skipped - dropped[file]]] = False
            dropped[file] += len(top)
        yield batch.filter(keep)


def _split(line: Column, separator: str) -> Column:
    """The cells, still in their quotes."""
    if separator == WHITESPACE:
        spaced = F.replace(line, F.lit("\N{NO-BREAK SPACE}"), F.lit(" "))
        return F.regexp_extract_all(spaced, F.lit(_SPACED_CELL), F.lit(0))
    between = f"[{separator}]"
    cell = rf"\G( *{_QUOTED} *(?={between})|[^{separator}]*){between}"
    with_quotes = F.regexp_extract_all(F.concat(line, F.lit(separator)), F.lit(cell))
    return F.when(line.contains('"'), with_quotes).otherwise(F.split(line, between))


def _unquoted(cell: Column) -> Column:
    inside = F.replace(F.regexp_extract(cell, '(?s)"(.*)"', 1), F.lit('""'), F.lit('"'))
    return F.when(cell.contains('"') & cell.rlike(rf"\A *{_QUOTED} *\z"), inside).otherwise(cell)


def _fault(line: Column, doubtful: Column, layout: TableLayout) -> Column:
    cells, width = F.col("cells"), layout.width
    # A quote that the line leaves open may be that of a cell with a line break in it.
    one_a_line = F.array_join(cells, "\n")
    runs_on = one_a_line.rlike(r'(?md)^ *"[^"\n]*+(?:""[^"\n]*+)*+$')
    is_unclosed = by_role(layout, lambda place: F.get(cells, place).rlike(rf'\A *(?!{_QUOTED} *\z)"'))
    spilled = F.btrim(F.array_join(F.slice(cells, width + 1, F.size(cells)), ""), F.lit(f'{PADDING}"')) != ""
    too_few = F.size(cells) < (width if layout.kind is None else 0)  # an export's rows go by their kind
    return (
        F.when(~F.is_valid_utf8(line), NOT_UTF8)
        .when(doubtful, f"{STOP}it may be a comment or ids; give --comments or --no-comments")
        .when(
            line.contains('"') & runs_on,
            f"{STOP}a quote runs past the line, and Spark reads by the line; {CONVERT}",
        )
        .when(line.contains('"') & (is_unclosed["source"] | is_unclosed["target"]), "a quote is not closed")
        .when(too_few | ((F.size(cells) > width) & spilled), f"it does not have the table's {width} cells")
    )
