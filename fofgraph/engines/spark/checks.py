"""Applies the reading rules to a table's cells, in one pass that also measures the graph."""

from dataclasses import dataclass

from pyspark.sql import Column, DataFrame, Row
from pyspark.sql import functions as F

from fofgraph.base.progress import Progress
from fofgraph.base.text import counted, printable
from fofgraph.engines.spark.lookalikes import (
    FORMATTED,
    in_one_form,
    refuse_case_twins,
    refuse_formatted_numbers,
)
from fofgraph.engines.spark.sizing import Size
from fofgraph.engines.spark.suggest import SparkGraph
from fofgraph.engines.spark.writing import is_formula
from fofgraph.errors import InputError
from fofgraph.graph.graph import FLAG_KINDS, KINDS, PAIR_KINDS
from fofgraph.graph.ids import MAX_ID_BYTES, PADDING
from fofgraph.readers.layout import MISSING_ID, RUINED_ID, TableLayout
from fofgraph.readers.options import CASES, Reading

STOP = "!"  # starts a fault that --skip-bad-rows may not pass over; it sorts before the others
CONVERT = "convert it first with `fofgraph export --from FILE -o follows.parquet`"
NOT_UTF8 = f"{STOP}Spark reads only UTF-8 text, plain or named .gz, .bz2 or .zst; {CONVERT}"

_ENDS = ("source", "target")
_SETTINGS = ("undirected=true", "undirected=false", "case=fold", "case=keep")
_WHITE_SPACE = "".join(filter(str.isspace, PADDING))


@dataclass(frozen=True)
class Cells:
    """Rows of `kind, source, target`, with any `fault` found in taking one apart, and its `place`.

    A row that is `plain` is a follow whose ids need neither tidying nor checking.
    """

    rows: DataFrame
    layout: TableLayout
    from_file: bool

    @property
    def is_export(self) -> bool:
        return self.layout.kind is not None


def checked_graph(cells: Cells, reading: Reading, progress: Progress) -> SparkGraph:
    rows = _tidied(cells).withColumn("fault", F.coalesce("fault", F.when(~F.col("plain"), _fault(cells))))
    survey = _survey(rows)
    if survey.bad:
        _report_bad_rows(rows, survey, reading, progress)
        rows = rows.where("fault IS NULL")
    rows = rows.where("kind != 'setting'").select("kind", *_ENDS)
    if survey.past_ascii and cells.from_file and not cells.is_export:
        rows = rows.withColumns({end: in_one_form(end) for end in _ENDS})

    case = reading.case_given({case for case in CASES if survey[f"case={case}"]})
    if survey.capitals and case is None:
        refuse_case_twins(rows)
    if survey.capitals and case == "fold":
        rows = rows.withColumns({end: F.lower(end) for end in _ENDS})
    if survey.reformatted and case != "keep" and not cells.is_export:
        refuse_formatted_numbers(rows)

    undirected = bool(reading.undirected or cells.layout.undirected or survey["undirected=true"])
    size = Size(survey.rows * (1 + undirected) + survey.blocks, survey.id_bytes or 0)
    return SparkGraph(rows, size, undirected, survey.flagged)


def _tidied(cells: Cells) -> DataFrame:
    padding = F.lit(_WHITE_SPACE if cells.is_export else PADDING)

    def trimmed(name: str) -> Column:
        return F.when(F.col("plain"), F.col(name)).otherwise(F.btrim(name, padding))

    rows = cells.rows.withColumns({end: trimmed(end) for end in _ENDS})
    if not cells.is_export:
        return rows
    if cells.layout.separator:
        rows = rows.withColumns({end: _unguarded(F.col(end)) for end in _ENDS})
    rows = rows.withColumn("kind", F.coalesce(F.lower(trimmed("kind")), F.lit("")))
    return rows.withColumn("target", F.when(F.col("kind").isin(*PAIR_KINDS, "setting"), F.col("target")))


def _unguarded(cell: Column) -> Column:
    rest = F.substr(cell, F.lit(2))
    return F.when(cell.startswith("'") & is_formula(rest), rest).otherwise(cell)


def _fault(cells: Cells) -> Column:
    kind = F.col("kind")
    return F.coalesce(
        F.when(~kind.isin(*KINDS, "setting"), f"the kind is not one of {', '.join(KINDS)}"),
        F.when(~_setting().isin(*_SETTINGS), f"{STOP}there is no such setting; remove that row"),
        _id_fault(F.col("source"), cells),
        F.when(kind.isin(*PAIR_KINDS), _id_fault(F.col("target"), cells)),
    )


def _setting() -> Column:
    return F.when(F.col("kind") == "setting", F.lower(F.concat_ws("=", *_ENDS)))


def _id_fault(cell: Column, cells: Cells) -> Column:
    """An export holds any id that a store did."""
    fault = (
        F.when(
            cell.isNull() | (cell == "" if cells.is_export else cell.rlike(MISSING_ID)), "an id is missing"
        )
        .when(~F.is_valid_utf8(cell), NOT_UTF8)
        .when(F.octet_length(cell) > MAX_ID_BYTES, f"an id is over the limit of {MAX_ID_BYTES:,} bytes")
    )
    if cells.layout.separator or not cells.is_export:
        ruined = "an id has been ruined by a spreadsheet or a float (save the ids as text)"
        fault = fault.when(cell.rlike(RUINED_ID), ruined)
    return fault if cells.is_export else fault.when(cell.contains("\0"), "an id holds a NUL character")


def _survey(rows: DataFrame) -> Row:
    def any_id(test: str) -> Column:
        return F.expr(f"count_if({' OR '.join(test.replace('ID', end) for end in _ENDS)}) > 0")

    return rows.select(
        F.expr("count(*) AS rows"),
        F.expr("count(fault) AS bad"),
        F.expr("count_if(kind = 'block') AS blocks"),
        F.expr("avg(octet_length(target)) AS id_bytes"),
        any_id("ID != lower(ID)").alias("capitals"),
        any_id("length(ID) < octet_length(ID)").alias("past_ascii"),
        any_id(f"NOT plain AND ID RLIKE r'{FORMATTED}'").alias("reformatted"),
        (F.count_if(F.col("kind").isin(*FLAG_KINDS)) > 0).alias("flagged"),
        *(F.count_if(_setting() == setting).alias(setting) for setting in _SETTINGS),
    ).collect()[0]


def _report_bad_rows(rows: DataFrame, survey: Row, reading: Reading, progress: Progress) -> None:
    [example] = rows.where("fault IS NOT NULL").select("fault", "place").orderBy("fault", "place").take(1)
    fault, place = map(printable, example)
    bad_rows = counted(survey.bad, "bad row")
    if fault.startswith(STOP):
        raise InputError(f"Cannot read {place}: {fault.removeprefix(STOP)}.")
    if survey.bad == survey.rows:
        raise InputError(f"No row can be read, as in {place}: {fault}; check that it is the right table.")
    if not reading.skip_bad_rows:
        raise InputError(
            f"Cannot read {place}: {fault}; mend it, or give --skip-bad-rows to skip {bad_rows}."
        )
    progress.note(f"Skipped {bad_rows}, such as {place}: {fault}.")
