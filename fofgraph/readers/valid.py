"""What is taken off an id, and what makes one bad."""

import polars as pl

from fofgraph.base.text import FORMULA_START, HANDLE_OR_NUMBER
from fofgraph.graph.ids import MAX_ID_BYTES, PADDING
from fofgraph.readers.layout import MISSING_ID, RUINED_ID
from fofgraph.readers.part import Part

# An id with a line break and a separator in it is rows that a stray quote has swallowed.
_SWALLOWED = r"\n.*[,;|\t]|[,;|\t].*\n"
# Most names and addresses, which no rule here objects to. One pattern is far quicker than all the rules.
_PLAIN = r"^[A-Za-z_@][!-~]*$"


def tidied(ids: pl.Expr, part: Part) -> pl.Expr:
    if not part.is_export:
        ids = ids.str.strip_chars(PADDING)
        return ids.str.normalize("NFC") if part.from_file else ids
    ids = ids.str.strip_chars()
    if not part.is_delimited:
        return ids
    rest = ids.str.slice(1)
    guarded = (
        ids.str.starts_with("'") & rest.str.contains(FORMULA_START) & ~rest.str.contains(HANDLE_OR_NUMBER)
    )
    return pl.when(guarded).then(rest).otherwise(ids)


def id_fault(ids: pl.Expr, part: Part) -> pl.Expr:
    """Why an id is bad, or null. An export holds any id that a store did, unless a spreadsheet saved it."""
    plain, holds = not part.is_export, ids.str.contains
    ruined = pl.format("the id {} has been ruined by a spreadsheet or a float (save the ids as text)", ids)
    checks = [
        (True, ids.is_null() | (holds(MISSING_ID) if plain else ids == ""), pl.lit("an id is missing")),
        (
            True,
            ids.str.len_bytes() > MAX_ID_BYTES,
            pl.lit(f"an id is over the limit of {MAX_ID_BYTES:,} bytes"),
        ),
        (plain or part.is_delimited, holds(RUINED_ID), ruined),
        (plain, holds("\0", literal=True), pl.lit("an id holds a NUL character")),
        (plain and part.is_delimited, holds(_SWALLOWED), pl.lit("a quote is not closed")),
    ]
    return pl.coalesce(pl.when(bad).then(cause) for applies, bad, cause in checks if applies)


def all_valid(ids: pl.Series, part: Part) -> bool:
    """Whether no id has to be tidied or refused."""
    others = ids.filter(~ids.str.contains(_PLAIN) | (ids.str.len_bytes() > MAX_ID_BYTES))
    flawed = (tidied(pl.first(), part) != pl.first()) | id_fault(pl.first(), part).is_not_null()
    return not len(others) or not others.to_frame().select(flawed.any()).item()


def as_integers(ids: pl.Series) -> pl.Series | None:
    """If every id is a small whole number, written in the one way that gives it back."""
    if ids.dtype == pl.UInt32:
        return ids
    if ids.head(1).cast(pl.UInt32, strict=False).null_count():
        return None
    numbers = ids.cast(pl.UInt32, strict=False)
    # Zeros, signs and spaces in front all sort before "1".
    return None if numbers.null_count() or (ids.filter(ids < "1") != "0").any() else numbers
