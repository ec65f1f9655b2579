"""Ids that are probably one user written in two ways."""

from collections.abc import Callable

import polars as pl
import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.functions import arrow_udf

from fofgraph.errors import InputError
from fofgraph.model.text import printable

REFORMATTED = r"^[0-9]+\.0+$|^[0-9]{1,3}(?:,[0-9]{3})+$"


def in_one_form(column: str) -> Column:
    """Unicode's composed form, for which Spark has no function."""

    def composed(ids: pa.Array) -> pa.Array:
        return pl.Series(ids).str.normalize("NFC").to_arrow().cast(pa.string())

    udf: Callable[[str], Column] = arrow_udf(composed, "string")  # type: ignore[call-overload]
    return udf(column)


def refuse_case_twins(rows: DataFrame) -> None:
    if twins := _twins(rows, F.lower("id")):
        raise InputError(
            f"The ids {twins} differ only by case; give --case fold if they are one user, "
            "or --case keep if they are two."
        )


def refuse_number_twins(rows: DataFrame) -> None:
    plain = F.when(F.col("id").rlike(REFORMATTED), F.regexp_replace("id", r"\.0+$|,", ""))
    if twins := _twins(rows, F.coalesce(plain, "id")):
        raise InputError(
            f"The ids {twins} look like one number written in two ways; write it in one, "
            "or give --case keep if they are two users."
        )


def _twins(rows: DataFrame, likeness: Column) -> str | None:
    ids = rows.selectExpr("explode(array(source, target)) AS id").distinct()
    spellings = ids.groupBy(likeness).agg(F.min("id").alias("one"), F.max("id").alias("other"))
    first = spellings.where("one != other").orderBy("one").first()
    return f"'{printable(first.one)}' and '{printable(first.other)}'" if first else None
