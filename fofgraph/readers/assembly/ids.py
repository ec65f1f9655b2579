"""What is taken off an id, and what makes one bad."""

import polars as pl

from fofgraph.base.text import FORMULA_START, HANDLE_OR_NUMBER, cited
from fofgraph.graph.ids import MAX_ID_BYTES, PADDING, RUINED_ID
from fofgraph.readers.layout import Layout
from fofgraph.readers.request import NAME_THE_COLUMNS, Request

# An id with a line break and a separator in it is rows that a stray quote has swallowed.
_SWALLOWED = r"\n.*[,;|\t]|[,;|\t].*\n"
# Most names and addresses, which no rule here objects to. One pattern is far quicker than all the rules.
_PLAIN = r"^(?:[A-Za-z_@][!-~]*|[0-9]+)$"
_EXACT_FLOATS: dict[type, int] = {pl.Float64: 2**53, pl.Float32: 2**24}


def typed_ids(request: Request, ids: pl.Series) -> pl.Series:
    """A column of any type as integers, where it has no others, or else as text."""
    if ids.dtype.is_float():
        ids = ids.fill_nan(None)
        inexact = (ids.abs() >= _EXACT_FLOATS.get(type(ids.dtype), 2**11)) | (ids != ids.floor())
        if inexact.any():
            raise request.refusal(
                "rounded_id",
                f"has the id {ids.filter(inexact)[0]} as a float, which may have been rounded; "
                "keep the ids as text or integers from the start",
            )
        ids = ids.cast(pl.Int64)
    if ids.dtype == pl.Binary:
        return pl.Series(ids.name, [None if cell is None else cell.decode() for cell in ids], pl.String)
    if not (ids.dtype.is_numeric() or ids.dtype in (pl.String, pl.Categorical, pl.Enum, pl.Null)):
        raise request.refusal(
            "ambiguous_columns",
            t"has ids of the type {cited(str(ids.dtype))}, which is neither text nor integers; {NAME_THE_COLUMNS}",
        )
    for dtype in (pl.UInt32, pl.Int64) if ids.dtype.is_integer() else ():
        if not (numbers := ids.cast(dtype, strict=False)).null_count():
            return numbers
    return ids.cast(pl.String)


def as_integers(ids: pl.Series) -> pl.Series | None:
    """If every id is a small whole number, written in the one way that gives it back."""
    if ids.dtype.is_integer():
        return ids
    if ids.head(1).cast(pl.UInt32, strict=False).null_count():
        return None
    numbers = ids.cast(pl.UInt32, strict=False)
    # Zeros, signs and spaces in front all sort before "1".
    return None if numbers.null_count() or (ids.filter(ids < "1") != "0").any() else numbers


def normalised(layout: Layout, ids: pl.Expr) -> pl.Expr:
    """`normal_id` for a column. An export in CSV also loses the apostrophes that guard it from a spreadsheet."""
    ids = ids.str.strip_chars(PADDING).str.normalize("NFC")
    if not (layout.is_export and layout.text):
        return ids
    rest = ids.str.slice(1)
    guarded = (
        ids.str.starts_with("'") & rest.str.contains(FORMULA_START) & ~rest.str.contains(HANDLE_OR_NUMBER)
    )
    return pl.when(guarded).then(rest).otherwise(ids)


def id_fault(layout: Layout, ids: pl.Expr) -> pl.Expr:
    """Why an id is bad, or null. An export holds any id that a store did, unless a spreadsheet saved it."""
    foreign, holds = not layout.is_export, ids.str.contains
    ruined = pl.format("the id {} has been ruined by a spreadsheet or a float (save the ids as text)", ids)
    missing = ids.is_null() | ids.is_in(["", *["\\N"] * foreign])  # \N is a null in database dumps
    checks = [
        (True, missing, pl.lit("an id is missing")),
        (
            True,
            ids.str.len_bytes() > MAX_ID_BYTES,
            pl.lit(f"an id is over the limit of {MAX_ID_BYTES:,} bytes"),
        ),
        (foreign or layout.text, holds(RUINED_ID), ruined),
        (foreign, holds("\0", literal=True), pl.lit("an id holds a NUL character")),
        (foreign and layout.text, holds(_SWALLOWED), pl.lit("a quote is not closed")),
    ]
    return pl.coalesce(pl.when(bad).then(cause) for applies, bad, cause in checks if applies)


def all_valid(layout: Layout, ids: pl.Series) -> bool:
    """Whether no id has to be changed or refused."""
    others = ids.filter(~ids.str.contains(_PLAIN) | (ids.str.len_bytes() > MAX_ID_BYTES))
    flawed = (normalised(layout, pl.first()) != pl.first()) | id_fault(layout, pl.first()).is_not_null()
    return not ids.null_count() and (not len(others) or not others.to_frame().select(flawed.any()).item())
