"""Refuses ids that are probably one user written in two ways."""

from fofgraph.graph.ids import Ids
from fofgraph.readers.twins import FORMATTED_NUMBER, NUMBER_FORMATTING, case_twins, formatted_number


def check_case(ids: Ids) -> None:
    text = ids.text.tobytes()
    if text.isascii() and text == text.lower():
        return
    users = ids.to_series()
    folded = users.str.to_lowercase()
    if (clash := folded.is_duplicated()).any():
        first, second = users.filter(folded == folded.filter(clash)[0]).head(2)
        raise case_twins(first, second)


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
        raise formatted_number(formatted[0])
