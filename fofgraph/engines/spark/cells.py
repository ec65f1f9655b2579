"""Takes the cells that matter out of a DataFrame, Parquet files or delimited text."""

from collections.abc import Iterator, Sequence
from functools import partial

import pyarrow as pa
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T

from fofgraph.engines.spark.checks import STOP
from fofgraph.engines.spark.paths import spark_path
from fofgraph.engines.spark.writing import is_formula
from fofgraph.errors import InputError
from fofgraph.model.layout import PADDING, WHITESPACE, TableLayout

_QUOTED = r'"[^"]*+(?:""[^"]*+)*+"'
_SHOWN = 80  # characters of a bad row


def file_cells(session: SparkSession, paths: Sequence[str], layout: TableLayout) -> DataFrame:
    patterns = list(map(spark_path, paths))
    if layout.separator is None:
        return frame_cells(session.read.parquet(*patterns), layout, F.col("_metadata.file_path"))
    lines = session.read.text(patterns).selectExpr(
        "value AS line", "_metadata.file_path AS file", "_metadata.file_block_start = 0 AS at_top"
    )
    if layout.skip_lines > bool(layout.names):  # a header is known by its text, wherever it is
        lines = lines.mapInArrow(partial(_below_the_top, layout.skip_lines), lines.schema)
    return _line_cells(lines, layout, layout.separator)


def frame_cells(frame: DataFrame, layout: TableLayout, file: Column | None = None) -> DataFrame:
    file = F.lit("the DataFrame") if file is None else file
    cells = {
        name: _as_text(frame, place) if place is not None else F.lit("follow")
        for name, place in (("kind", layout.kind), ("source", layout.source), ("target", layout.target))
    }
    text = F.concat_ws(",", *(F.coalesce(cells[end], F.lit("")) for end in ("source", "target")))
    table = frame.select(*(cell.alias(name) for name, cell in cells.items()), _place(file, text))
    return table.where("source IS NOT NULL OR target IS NOT NULL").selectExpr("*", "string(NULL) AS fault")


def _as_text(frame: DataFrame, place: int) -> Column:
    field = frame.schema[place]
    cell = F.col(f"`{field.name.replace('`', '``')}`")
    if isinstance(field.dataType, T.FloatType | T.DoubleType):
        exact_below = 2**24 if isinstance(field.dataType, T.FloatType) else 2**53
        whole = F.when(F.abs(cell) < exact_below, F.when(cell % 1 == 0, cell.cast("long").cast("string")))
        return F.when(cell.isNotNull() & ~F.isnan(cell), F.coalesce(whole, F.format_string("%.5E", cell)))
    if not isinstance(
        field.dataType, T.StringType | T.BinaryType | T.IntegralType | T.DecimalType | T.NullType
    ):
        raise InputError(
            f"The column {field.name!r} holds {field.dataType.simpleString()}, and Spark takes ids as text or "
            "whole numbers, one to a row; name others with --source-column and --target-column."
        )
    return cell.cast("string")


def _place(file: Column, text: Column) -> Column:
    name = F.url_decode(F.replace(F.regexp_replace(file, "^file:(//)?", ""), F.lit("+"), F.lit("%2B")))
    return F.format_string("the row '%s' of %s", F.left(F.make_valid_utf8(text), F.lit(_SHOWN)), name).alias(
        "place"
    )


def _below_the_top(skipped: int, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Spark has no line numbers, but it hands over the first lines of a file together and in order."""
    import polars as pl

    seen: dict[str, int] = {}
    for batch in batches:
        lines = pl.DataFrame(batch.select(["file", "at_top"]))
        before = pl.col("file").replace_strict(seen, default=0, return_dtype=pl.Int64)
        number = before + pl.col("at_top").cum_sum().over("file")
        yield batch.filter(lines.select(~pl.col("at_top") | (number > skipped)).to_series().to_arrow())
        for file, count in lines.filter("at_top").group_by("file").len().iter_rows():
            seen[file] = seen.get(file, 0) + count


def _line_cells(lines: DataFrame, layout: TableLayout, separator: str) -> DataFrame:
    line = F.col("line")
    if layout.comment:
        lines = lines.where(~line.rlike(layout.comment))
    blank = f'^[{PADDING}{_code(separator)}]*(?:""[{PADDING}{_code(separator)}]*)*$'
    # As the element of an explode, a line is split once, however many expressions look at its cells.
    rows = lines.where(~line.rlike(blank)).withColumn("cells", F.explode(F.array(_split(line, separator))))
    cells = {
        name: _unquoted(F.get("cells", place)) if place is not None else F.lit("follow")
        for name, place in (("kind", layout.kind), ("source", layout.source), ("target", layout.target))
    }
    if layout.names:
        ends = (("source", layout.source), ("target", layout.target or 0))
        source, target = (
            F.btrim(cells[end], F.lit(PADDING)).eqNullSafe(layout.names[at]) for end, at in ends
        )
        rows = rows.where(~(source & target))
    if layout.kind is not None:
        cells |= {end: _unguarded(cells[end]) for end in ("source", "target")}
    named = (cell.alias(name) for name, cell in cells.items())
    return rows.select(*named, _place(F.col("file"), line), _fault(line, layout).alias("fault"))


def _code(character: str) -> str:
    return f"\\x{{{ord(character):x}}}"


def _split(line: Column, separator: str) -> Column:
    """The cells, still in their quotes. Spark's CSV reader would not say which rows have another width."""
    if separator == WHITESPACE:
        line, between, plain, gap = F.btrim(line, F.lit(" \t")), "[ \t]+", "[^ \t]*", ""
    else:
        between, plain, gap = _code(separator), f"[^{_code(separator)}]*", " *"
    cell = rf"\G{between}({gap}{_QUOTED}{gap}(?={between}|\z)|{plain})"
    with_quotes = F.regexp_extract_all(F.concat(F.lit(separator), line), F.lit(cell))
    return F.when(line.contains('"'), with_quotes).otherwise(F.split(line, between))


def _unquoted(cell: Column) -> Column:
    inside = F.replace(F.regexp_extract(cell, '(?s)"(.*)"', 1), F.lit('""'), F.lit('"'))
    return F.when(cell.contains('"') & cell.rlike(rf"\A *{_QUOTED} *\z"), inside).otherwise(cell)


def _unguarded(cell: Column) -> Column:
    rest = F.substr(cell, F.lit(2))
    return F.when(cell.startswith("'") & is_formula(rest), rest).otherwise(cell)


def _fault(line: Column, layout: TableLayout) -> Column:
    cells = F.col("cells")
    unclosed = F.exists(cells, lambda cell: cell.rlike(rf'\A *(?!{_QUOTED} *\z)"'))
    surplus = F.array_join(F.slice(cells, layout.width + 1, F.size(cells)), "")
    other_width = (F.size(cells) < layout.width) | (
        (F.size(cells) > layout.width) & (F.btrim(surplus, F.lit(PADDING + '"')) != "")
    )
    doubtful = line.rlike(layout.doubtful) if layout.doubtful else F.lit(False)
    return (
        F.when(~F.is_valid_utf8(line), f"{STOP}it is not UTF-8 text, which is all that Spark reads")
        .when(line.contains('"') & unclosed, f"{STOP}a quote is not closed, and Spark takes a line for a row")
        .when(doubtful, f"{STOP}it can be read in two ways")
        .when(other_width, f"it does not have {layout.width} cells")
    )
