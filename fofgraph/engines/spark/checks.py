"""Applies the reading rules to a table's cells, in one pass that also measures the graph.

Cells are `kind, source, target`, a `fault` that was found in taking the row apart, and its `place`.
"""

from typing import get_args

from pyspark.sql import Column, DataFrame, Row
from pyspark.sql import functions as F

from fofgraph.engines.spark.sizing import Size
from fofgraph.engines.spark.suggest import SparkGraph
from fofgraph.errors import InputError
from fofgraph.model.graph import FLAG_KINDS, PAIR_KINDS, Kind
from fofgraph.model.ids import MAX_ID_BYTES
from fofgraph.model.layout import MISSING_ID, PADDING, RUINED_ID, TableLayout
from fofgraph.model.progress import Progress
from fofgraph.model.reading import Reading
from fofgraph.model.text import counted, printable

STOP = "!"  # starts a fault that --skip-bad-rows may not pass over; it sorts before the others
CONVERT = "convert it first with `fofgraph export --from FILE -o follows.parquet`"
_ENDS = ("source", "target")
_SETTINGS = ("undirected=true", "undirected=false", "case=fold", "case=keep")


def checked_graph(cells: DataFrame, layout: TableLayout, reading: Reading, progress: Progress) -> SparkGraph:
    exact = layout.kind is not None
    if not exact:
        cells = cells.withColumns({end: F.btrim(end, F.lit(PADDING)) for end in _ENDS})
    cells = cells.withColumn("fault", F.coalesce("fault", *_faults(exact)))
    survey = _survey(cells)
    if survey.bad:
        _report_bad_rows(survey, reading, progress)
        cells = cells.where("fault IS NULL")
    rows = cells.where("kind != 'setting'").select("kind", *_ENDS)
    if reading.reverse:
        swap = [f"if(kind = 'follow', {other}, {end}) AS {end}" for end, other in (_ENDS, _ENDS[::-1])]
        rows = rows.selectExpr("kind", *swap)
    case = reading.case or next((case for case in ("fold", "keep") if survey[f"case={case}"]), None)
    if survey.capitals and case is None:
        _refuse_case_collisions(rows)
    if survey.capitals and case == "fold":
        rows = rows.withColumns({end: F.lower(end) for end in _ENDS})
    undirected = bool(reading.undirected or layout.undirected or survey["undirected=true"])
    size = Size(survey.rows * (1 + undirected) + survey.blocks, survey.users, survey.id_bytes or 0)
    return SparkGraph(rows, size, undirected, survey.flagged)


def _faults(exact: bool) -> list[Column]:
    kind = F.col("kind")
    known = kind.isin(*get_args(Kind)) | _setting().isin(*_SETTINGS)
    return [
        F.when(~F.coalesce(known, F.lit(False)), f"the kind is none of {', '.join(get_args(Kind))}"),
        _id_fault(F.col("source"), exact),
        F.when(kind.isin(*PAIR_KINDS), _id_fault(F.col("target"), exact)),
    ]


def _setting() -> Column:
    return F.when(F.col("kind") == "setting", F.concat_ws("=", *_ENDS))


def _id_fault(cell: Column, exact: bool) -> Column:
    fault = (
        F.when(cell.isNull() | (cell == "" if exact else cell.rlike(MISSING_ID)), "an id is missing")
        .when(~F.is_valid_utf8(cell), f"{STOP}it is not UTF-8 text, which is all that Spark reads")
        .when(F.octet_length(cell) > MAX_ID_BYTES, f"an id is longer than {MAX_ID_BYTES:,} bytes")
        .when(cell.contains("\0"), "an id holds a NUL")
    )
    return fault if exact else fault.when(cell.rlike(RUINED_ID), "a spreadsheet or a float has ruined an id")


def _survey(cells: DataFrame) -> Row:
    good = F.col("fault").isNull()
    return cells.select(
        F.expr("count(*) AS rows"),
        F.expr("count(fault) AS bad"),
        F.expr("count_if(kind = 'block') AS blocks"),
        F.expr("avg(octet_length(target)) AS id_bytes"),
        F.expr("approx_count_distinct(source, 0.1) + approx_count_distinct(target, 0.1) AS users"),
        F.expr("count_if(source != lower(source) OR target != lower(target)) > 0 AS capitals"),
        (F.count_if(F.col("kind").isin(*FLAG_KINDS)) > 0).alias("flagged"),
        F.min(F.when(~good, F.concat_ws("\n", "fault", "place"))).alias("example"),
        *(F.count_if(_setting() == setting).alias(setting) for setting in _SETTINGS),
    ).collect()[0]


def _report_bad_rows(survey: Row, reading: Reading, progress: Progress) -> None:
    fault, place = map(printable, survey.example.split("\n", 1))
    if fault.startswith(STOP):
        raise InputError(f"Cannot read {place}: {fault.removeprefix(STOP)}; {CONVERT}.")
    if not reading.skip_bad_rows:
        raise InputError(
            f"Cannot read {place}: {fault}; mend it, or pass --skip-bad-rows to leave out "
            f"{counted(survey.bad, 'bad row')}."
        )
    progress.note(f"Skipped {counted(survey.bad, 'bad row')}, such as {place}: {fault}.")


def _refuse_case_collisions(rows: DataFrame) -> None:
    ids = rows.selectExpr("explode(array(source, target)) AS id").where("id != ''").distinct()
    spellings = ids.groupBy(F.lower("id")).agg(F.min("id").alias("one"), F.max("id").alias("other"))
    for _, one, other in spellings.where("one != other").orderBy("one").take(1):
        raise InputError(
            f"The ids '{printable(one)}' and '{printable(other)}' differ only by case; "
            "pass --case fold if they are one user, or --case keep if they are two."
        )
