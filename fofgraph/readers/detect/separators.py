"""Finds what stands between the ids in a sample of lines."""

import re

from fofgraph.readers.detect.cells import QUOTED, WHITESPACE
from fofgraph.readers.options import SEPARATORS

_ARROW = r"[ \t]{0,40}(?:[ \t]-{1,9}\[?:?\w+\]?-*>|-{1,9}>|=>|→)[ \t]*"
_COLON = r"[ \t]{0,40}:[ \t]*"
_INNER_SPACE = re.compile(r"(?<=[^\s,;|])[ \xa0]+(?![\s,;|]|$)")
_ANY_SEPARATOR = re.compile(rf"[\t,;|]|{_INNER_SPACE.pattern}")


def without_quoted_cells(text: str) -> str:
    return re.sub(rf"(?<![^\s,;|\[]){QUOTED}(?![^\s,;|:\]])", "q", text)


def _cut(line: str, separator: str) -> list[str]:
    return _INNER_SPACE.split(line, 2) if separator == WHITESPACE else line.split(separator, 2)


def _fitness(lines: list[str], separator: str, is_csv: bool) -> tuple[int, ...]:
    """A separator is in the most lines; failing that, it leaves two cells that look alike."""
    rows = [row for line in lines if len(row := _cut(line, separator)) > 1]
    first, second = (any(_ANY_SEPARATOR.search(row[i]) for row in rows) for i in (0, 1))
    return len(rows), separator == "\t", not (is_csv and separator == WHITESPACE), first == second, not first


def ranked_separators(lines: list[str], is_csv: bool) -> list[str]:
    """Those that occur in lines without quoted cells, the likeliest first."""
    fitness = {separator: _fitness(lines, separator, is_csv) for separator in SEPARATORS.values()}
    ranked = sorted((s for s in fitness if fitness[s][0]), key=fitness.__getitem__, reverse=True)
    spaced = [line for line in lines if _INNER_SPACE.search(line)]
    if ranked[:1] == ["\t"] and not any("\t" in line or "," in line for line in spaced) and spaced:
        return [WHITESPACE, "\t"]  # typed by hand, now with one and now with the other
    return ranked


def lead_of(lines: list[str]) -> str | None:
    """The pattern that parts a user from their list, if most lines are like `u: a b` or `u -> [a b]`."""

    def mostly(pattern: str) -> bool:
        others = sum(not re.match(pattern, line) and bool(_ANY_SEPARATOR.search(line)) for line in lines)
        return sum(bool(re.match(pattern, line)) for line in lines) > 4 * others

    if mostly(rf"[^\t,;|]*?[^\s,;|<-]{_ARROW}"):
        return _ARROW
    if mostly(r"[^\t,;|:]+\t?:(?:\s|\[|$)"):
        return _COLON
    if not mostly(r"[^\s,;|:]+:[^:/]*$"):
        return None
    # Without a space, `a:b,c` may be two ids, unless the same people turn up on both sides of the colon.
    heads, lists = zip(*(line.partition(":")[::2] for line in lines), strict=True)
    items = [_ANY_SEPARATOR.split(text) for text in lists]
    linked = not set(heads).isdisjoint(item for row in items for item in row)
    return _COLON if linked or len({len(row) for row in items}) > 1 or len(items[0]) == 1 else None
