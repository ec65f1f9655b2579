"""Ids that are probably one user written in two ways, and what every reader says of them."""

from fofgraph.base.text import cited
from fofgraph.errors import InputError

# A number as a tool has reformatted it, such as 12.0 or 1,200, and what the tool has added.
FORMATTED_NUMBER = r"^(?:[0-9]+\.0{1,2}|[1-9][0-9]{0,2}(?:(?:[,\s][0-9]{3}){1,9}|(?:\.[0-9]{3}){1,2}))$"
NUMBER_FORMATTING = r"\.0{1,2}$|[,.\s]"


def case_twins(first: str, second: str) -> InputError:
    return InputError(
        f"The ids {cited(first)} and {cited(second)} differ only by case; give --case fold "
        "if they are one user, or --case keep if they are two."
    )


def formatted_number(user: str) -> InputError:
    return InputError(
        f"The id {cited(user)} looks like a number that a spreadsheet or a float has reformatted; "
        "save the ids as plain digits, or give --case keep to take them as they are."
    )
