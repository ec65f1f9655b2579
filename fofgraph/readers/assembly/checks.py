"""Refuses what only all the rows together show: ids that look alike, and rows that count the others."""

from collections.abc import Iterable

import polars as pl

from fofgraph.base.text import cited
from fofgraph.errors import InputError, Option
from fofgraph.graph.ids import WHOLE_NUMBER
from fofgraph.readers.request import NO_HEADER

# A number as a tool has reformatted it, such as 12.0 or 1,200, and what the tool has added.
FORMATTED_NUMBER = r"^(?:[0-9]+\.0{1,2}|[1-9][0-9]{0,2}(?:(?:[,\s][0-9]{3}){1,9}|(?:\.[0-9]{3}){1,2}))$"
NUMBER_FORMATTING = r"\.0{1,2}$|[,.\s]"
TOTAL_WORDS = tuple(
    spell(word) for word in ("total", "grand total", "count", "rows") for spell in (str, str.title, str.upper)
)

_FEWEST_ROWS = 10  # with fewer, a real first follow fits the counts too often
_AS_THEY_ARE = Option("case", "keep")


def check_case(ids: pl.Series) -> None:
    """Of distinct ids, as is the next."""
    folded = ids.str.to_lowercase()
    if (clash := folded.is_duplicated()).any():
        first, second = ids.filter(folded == folded.filter(clash)[0]).head(2)
        raise InputError(
            t"The ids {cited(first)} and {cited(second)} differ only by case; give {Option('case', 'fold')} "
            t"if they are one user, or {_AS_THEY_ARE} if they are two.",
            code="case_twins",
            ids=[first, second],
        )


def check_numbers(ids: pl.Series) -> None:
    """Refuses 12.0 or 1,200 beside the plain number, or among numbers alone."""
    if not len(formatted := ids.filter(ids.str.contains(FORMATTED_NUMBER))):
        return
    whole = ids.filter(ids.str.contains(f"^(?:{WHOLE_NUMBER})$"))
    if len(formatted) + len(whole) < len(ids):
        formatted = formatted.filter(formatted.str.replace_all(NUMBER_FORMATTING, "").is_in(whole.implode()))
    if len(formatted):
        raise InputError(
            t"The id {cited(formatted[0])} looks like a number that a spreadsheet or a float has reformatted; "
            t"save the ids as plain digits, or give {_AS_THEY_ARE} to take them as they are.",
            code="formatted_number",
            id=formatted[0],
        )


def check_totals(
    first: tuple[str, str] | None, totals: Iterable[tuple[str, str]], users: int, rows: int
) -> None:
    """`totals` are the follows of the users in `TOTAL_WORDS`, and `first` the first row where no header is above it."""
    for word, number in totals:
        if number == str(rows - 1):
            raise InputError(
                f"The row '{word}', '{number}' counts the others and is no follow; delete it.",
                code="total_row",
            )
    sizes = {(str(users - own), str(rows - 1)) for own in range(3)}  # the row's numbers may be ids too
    if first and rows > _FEWEST_ROWS and (first in sizes or first[::-1] in sizes):
        raise InputError(
            t"The first row, {' '.join(first)}, may count the users and follows; "
            t"give {Option('skip_lines', 1)} if it does, or {NO_HEADER} if it is a follow.",
            code="count_line",
        )
