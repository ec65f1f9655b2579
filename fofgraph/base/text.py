"""Keeps users' text from being run by a spreadsheet or a terminal."""

import re
from typing import Any

# In the syntax that both `re` and Polars take. Apostrophes are matched so that guarding can be undone.
FORMULA_START = r"^'*[=+\-@\t\r]"
HANDLE_OR_NUMBER = r"^(?:@[\w.@\-]*|[+\-][0-9]+(?:\.[0-9]+)?)$"

KIND_NOUNS = {
    "user": "user",
    "follow": "follow",
    "block": "block",
    "dismiss": "dismissal",
    "avoid": "avoided group",
    "profile": "profile",
    "hidden": "hidden account",
    "private": "private account",
}

# Control characters, line separators and the marks that reorder text.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def spreadsheet_safe(cell: str) -> str:
    """The cell, behind an apostrophe if a spreadsheet would take it for a formula."""
    risky = re.match(FORMULA_START, cell) and not re.fullmatch(HANDLE_OR_NUMBER, cell)
    return f"'{cell}" if risky else cell


def printable(text: str) -> str:
    """The text, with anything that a terminal would act on spelled out."""
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def cited(text: str) -> str:
    """Users' text, fit for a message."""
    return f"'{printable(text if len(text) <= 40 else text[:40] + '...')}'"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shown(value: Any) -> str:
    """A cell as people read it."""
    if isinstance(value, list | tuple):
        return ", ".join(map(shown, value))
    return (
        "" if value is None else f"{value:.4g}" if isinstance(value, float) and value < 1000 else str(value)
    )
