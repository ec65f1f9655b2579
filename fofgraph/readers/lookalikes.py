"""Refuses ids that are probably one user written in two ways."""

from fofgraph.errors import InputError
from fofgraph.model.ids import Ids
from fofgraph.model.layout import FORMATTED_NUMBER, NUMBER_FORMATTING
from fofgraph.readers.part import shown


def check_case(ids: Ids) -> None:
    text = ids.text.tobytes()
    if text.isascii() and text == text.lower():
        return
    users = ids.to_series()
    folded = users.str.to_lowercase()
    if (clash := folded.is_duplicated()).any():
        first, second = users.filter(folded == folded.filter(clash)[0]).head(2)
        raise InputError(
            f"The ids {shown(first)} and {shown(second)} differ only by case; give --case fold "
            "if they are one user, or --case keep if they are two."
        )


def check_numbers(ids: Ids) -> None:
    """Refuses 12.0 or 1,200 beside the plain number, or among numbers alone: a tool has formatted them."""
    # Such ids sort after the whole numbers and before any that starts with a letter.
    first, end = ids.place("\0"), ids.place(":")
    if first == end:
        return
    users = ids.to_series()
    formatted = users.filter(users.str.contains(FORMATTED_NUMBER))
    if len(formatted) < len(ids) - first:
        plain = formatted.str.replace_all(NUMBER_FORMATTING, "")
        formatted = formatted.filter(plain.is_in(users.head(first).implode()))
    if len(formatted):
        raise InputError(
            f"The id {shown(formatted[0])} looks like a number that a spreadsheet or a float has reformatted; "
            "save the ids as plain digits, or give --case keep to take them as they are."
        )
