"""Takes the cells that matter out of a DataFrame or Parquet files."""

from collections.abc import Callable

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from fofgraph.base.text import printable
from fofgraph.engines.spark.checks import STOP, Cells
from fofgraph.errors import InputError
from fofgraph.readers.layout import TableLayout

# An id that no rule could change or refuse.
PLAIN_ID = r"(?:[0-9][\w-]{0,999}+|[A-Za-z_@][\w@.+-]{0,999}+)"

_SHOWN = 80  # characters of a bad row
_EXACT_BELOW: dict[T.DataType, int] = {T.FloatType(): 2**24, T.DoubleType(): 2**53}
_EXACT_TYPES = (T.StringType, T.BinaryType, T.IntegralType, T.DecimalType, T.NullType)
_ROUNDED = (
    f"{STOP}an id is a float that may have been rounded; keep the ids as text or integers from the start"
)


def by_role(layout: TableLayout, cell: Callable[[int], Column]) -> dict[str, Column]:
    """The kind, source and target. Every row of a table that has no kinds is a follow."""
    places = {"kind": layout.kind, "source": layout.source, "target": layout.target}
    return {role: F.lit("follow") if place is None else cell(place) for role, place in places.items()}


def once(value: Column) -> Column:
    """Keeps the optimizer from copying a costly expression into every filter that uses it."""
    return F.explode(F.array(value))


def place_of(row: Column, file: Column) -> Column:
    """Names a row by its text, since Spark does not count lines."""
    name = F.url_decode(F.replace(F.regexp_replace(file, "^file:(//)?", ""), F.lit("+"), F.lit("%2B")))
    return F.format_string("the row '%s' of %s", F.left(F.make_valid_utf8(row), F.lit(_SHOWN)), name)


def frame_cells(frame: DataFrame, layout: TableLayout, *, from_file: bool) -> Cells:
    names = frame.columns
    file = frame.metadataColumn("_metadata")["file_path"] if from_file else F.lit("the DataFrame")
    frame = frame.select("*", file).toDF(*map(str, range(len(names))), "file")  # names may repeat
    types = [field.dataType for field in frame.schema]
    ends = [place for place in (layout.source, layout.target) if place is not None]
    cells = by_role(layout, lambda place: _as_text(F.col(str(place)), types[place], names[place]))
    rounded = [F.when(_is_rounded(F.col(str(end)), types[end]), _ROUNDED) for end in ends]
    row = F.concat_ws(",", *(F.coalesce(F.col(str(end)).cast("string"), F.lit("")) for end in ends))
    cells |= {"fault": F.coalesce(*rounded), "place": place_of(row, F.col("file"))}
    rows = frame.withColumns(cells).select(*cells)
    whole = all(isinstance(types[end], T.IntegralType) for end in ends)
    source, target = (F.col(end) for end in ("source", "target"))
    plain = [end.isNotNull() if whole else end.rlike(rf"\A{PLAIN_ID}\z") for end in (source, target)]
    is_plain = (plain[0] & plain[1] & (F.col("kind") == "follow")).eqNullSafe(True)
    return Cells(rows.withColumn("plain", once(is_plain)), layout, from_file)


def _as_text(cell: Column, type_: T.DataType, name: str) -> Column:
    if type_ in _EXACT_BELOW:
        return cell.try_cast("long").cast("string")
    if not isinstance(type_, _EXACT_TYPES):
        raise InputError(
            f"The column '{printable(name)}' holds {type_.simpleString()}, and Spark takes one id to a cell, "
            "as text or an integer; choose other columns with --source-column and --target-column."
        )
    return cell.cast("string")


def _is_rounded(cell: Column, type_: T.DataType) -> Column:
    if type_ not in _EXACT_BELOW:
        return F.lit(False)
    return ~F.isnan(cell) & ((F.abs(cell) >= _EXACT_BELOW[type_]) | (cell != F.rint(cell)))


def head_of(frame: DataFrame) -> list[tuple[str | None, ...]]:
    """The first rows as text, from which to tell what the columns are."""
    numbered = frame.toDF(*map(str, range(len(frame.columns))))
    legible = (
        F.col(field.name).cast("string")
        if isinstance(field.dataType, T.StringType | T.NumericType)
        else F.lit("")
        for field in numbered.schema
    )
    return list(map(tuple, numbered.select(*legible).take(1000)))
