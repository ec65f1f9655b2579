"""Ids that are probably one user written in two ways."""

from collections.abc import Callable

import polars as pl
import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.functions import arrow_udf

from fofgraph.graph.ids import WHOLE_NUMBER
from fofgraph.readers.twins import FORMATTED_NUMBER, NUMBER_FORMATTING, case_twins, formatted_number

# (?U) gives Java the Unicode meaning of a space.
FORMATTED = f"(?U){FORMATTED_NUMBER}"
_FORMATTING = f"(?U){NUMBER_FORMATTING}"


def in_one_form(column: str) -> Column:
    """Unicode's composed form, for which Spark has no function."""

    def composed(ids: pa.Array) -> pa.Array:
        return pl.Series(ids).str.normalize("NFC").to_arrow().cast(pa.string())

    udf: Callable[[str], Column] = arrow_udf(composed, "string")  # type: ignore[call-overload]
    return udf(column)


def refuse_case_twins(rows: DataFrame) -> None:
    spellings = _ids(rows).groupBy(F.lower("id")).agg(F.min("id").alias("one"), F.max("id").alias("other"))
    if twins := spellings.where("one != other").orderBy("one").first():
        raise case_twins(twins.one, twins.other)


def refuse_formatted_numbers(rows: DataFrame) -> None:
    """Such as 12.0 or 1,200, beside the plain number or among numbers alone."""
    ids, is_formatted = _ids(rows), F.col("id").rlike(FORMATTED)
    suspects = ids.where(is_formatted)
    if not ids.where(~is_formatted & ~F.col("id").rlike(f"^(?:{WHOLE_NUMBER})$")).isEmpty():
        numbered = suspects.withColumn("number", F.regexp_replace("id", _FORMATTING, ""))
        suspects = numbered.join(ids.toDF("number").hint("merge"), "number")
    if first := suspects.orderBy("id").first():
        raise formatted_number(first.id)


def _ids(rows: DataFrame) -> DataFrame:
    return rows.selectExpr("explode(array(source, target)) AS id").distinct()
