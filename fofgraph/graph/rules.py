"""`COLUMN OP VALUE`: the rules that choose candidates by their profiles, and the rows of a file."""

import operator
import re
from collections.abc import Callable
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple
from unicodedata import normalize

from fofgraph.errors import Option, UsageError
from fofgraph.graph.values import Value, as_date

OPERATORS: frozendict[str, Callable[[Any, Any], Any]] = frozendict(
    {
        "=": operator.eq,
        "!=": operator.ne,
        "<": operator.lt,
        "<=": operator.le,
        ">": operator.gt,
        ">=": operator.ge,
    }
)
_RULE = re.compile(r"""\s*("[^"]+"|[^<>=]+?)\s*(==|!=|<>|<=|>=|=|<|>)\s*(.*?)\s*""", re.DOTALL)
_NUMBER = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,2})?", re.ASCII)
_BOOLEANS = frozendict({"true": True, "t": True, "yes": True, "false": False, "f": False, "no": False})


class Rule(NamedTuple):
    """A value is compared with the reading of VALUE that has its own type.

    If there is no such reading, the two differ and have no order. A missing value satisfies no rule.
    """

    column: str
    operator: str
    text: str
    number: int | float | None
    boolean: bool | None
    date: datetime | None

    def __str__(self) -> str:
        return f"{self.column} {self.operator} {self.text}"

    def holds(self, value: Value | None) -> bool:
        match value:
            case None:
                return False
            case str():
                other: Value | None = self.text
            case bool():
                other = self.boolean
            case datetime():
                other = self.date
            case _:
                other = self.number
        return self.operator == "!=" if other is None else bool(OPERATORS[self.operator](value, other))


@lru_cache(256)
def parse_rule(rule: str, option: str = "where") -> Rule:
    """Spaces around the parts, and quotes around the column or the value, are optional."""
    if (
        not isinstance(rule, str)
        or not (match := _RULE.fullmatch(rule))
        or re.search("[\ud800-\udfff]", rule)
    ):
        raise UsageError(
            t"{Option(option)} takes COLUMN OP VALUE with one of {' '.join(OPERATORS)}, not {rule!r:.60}.",
            code="bad_rule",
        )
    column, sign, text = _unquoted(match[1]), match[2], normalize("NFC", _unquoted(match[3]))
    number = _number(text)
    boolean = bool(number) if number in (0, 1) else _BOOLEANS.get(text.lower())
    return Rule(column, {"==": "=", "<>": "!="}.get(sign, sign), text, number, boolean, as_date(text))


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text


def _number(text: str) -> int | float | None:
    if len(text) > 40 or not _NUMBER.fullmatch(text):
        return None
    number = int(text) if text.lstrip("+-").isdigit() else float(text)
    return int(number) if number.is_integer() and abs(number) < 2**63 else float(number)
