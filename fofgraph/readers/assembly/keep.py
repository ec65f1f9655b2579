"""Applies a rule of `keep` to a column, whose cells may be text that stands for numbers, booleans or dates."""

import re
from collections.abc import Callable

import polars as pl

from fofgraph.graph.rules import OPERATORS, Rule
from fofgraph.readers.detect.words import FALSE, TRUE
from fofgraph.readers.values import NO_VALUE, numbers_of, seconds_of, text_of

_ZERO_IN_FRONT = "^0[0-9]"  # 007 is not 7


def satisfying(cells: pl.Series, rule: Rule, time_format: str | None) -> pl.Series:
    """An empty cell satisfies no rule but `COLUMN=`, which asks for it."""
    text = text_of(cells)
    compare: Callable[[pl.Series, object], pl.Series] = OPERATORS[rule.operator]
    if rule.operator not in ("=", "!="):
        if rule.date:
            return compare(seconds_of(text, time_format), rule.date.timestamp()).fill_null(False)
        if rule.number is None:
            return compare(text, rule.text) & (text != "")
        exact = compare(text.cast(pl.Int64, strict=False), rule.number)
        return exact.fill_null(compare(numbers_of(text), rule.number)).fill_null(False)
    if rule.text.lower() in ("", "null"):
        return text.is_in(NO_VALUE) == (rule.operator == "=")
    same = text.str.normalize("NFC") == rule.text
    if rule.date:
        same |= seconds_of(text, time_format).eq_missing(int(rule.date.timestamp()))
    if rule.boolean is not None:
        same |= text.str.to_lowercase().is_in([*(TRUE if rule.boolean else FALSE)])
    if rule.number is not None and len(rule.text) < 16 and not re.match(_ZERO_IN_FRONT, rule.text):
        same |= numbers_of(text).eq_missing(rule.number) & ~text.str.contains(_ZERO_IN_FRONT)
    return same if rule.operator == "=" else ~same & (text != "")
