"""Chooses the columns that hold a table's ids."""

import re

from fofgraph.base.text import cited
from fofgraph.readers.names import name_of, named_pairs, twin_pair
from fofgraph.readers.part import Request

Rows = list[list[str]]

NAME_THE_COLUMNS = "name the two with --source-column and --target-column"
NOT_A_FOLLOW = re.compile(
    r"(?i:(?:block|mut|dismiss|unfollow|unfriend)(?:e|s|es|ed|er|ee|ing)?|pending|requested|rejected|declined)"
)


def column(rows: Rows, place: int) -> list[str]:
    """The cells of a column that are not empty."""
    return [row[place] for row in rows if len(row) > place and row[place]]


def place_in(names: list[str], wanted: str) -> int | None:
    for spelling in (str, str.lower, lambda name: name_of(name).plain):
        if spelling(wanted.strip()) in (spelled := [*map(spelling, names)]):
            return spelled.index(spelling(wanted.strip()))
    return None


def chosen(request: Request, flag: str, wanted: str | None, names: list[str], width: int) -> int | None:
    """The column that an option gives by its name or number."""
    if wanted is None:
        return None
    wanted = str(wanted)
    if re.fullmatch("[0-9]{1,9}", wanted) and 1 <= int(wanted) <= width:
        return int(wanted) - 1
    if (place := place_in(names, wanted)) is not None:
        return place
    there = f"one of {_listed(names)}, or " if names else ""
    raise request.refusal(f"has no column {cited(wanted)}; give {flag} {there}a number from 1 to {width}")


def _listed(names: list[str]) -> str:
    return ", ".join([*map(cited, names[:12]), *["..."] * (len(names) > 12)])


def _pair(request: Request, names: list[str], free: list[int]) -> tuple[int, int]:
    """By the header if there is one; `free` are the columns that could hold ids."""
    pairs = named_pairs(names) or [*filter(None, [twin_pair(names)])]
    if len(pairs) == 1:
        return pairs[0]
    if not names and len(free) >= 2:
        return free[0], free[1]
    if len(free) == 2:
        first, second = (name_of(names[place]) for place in free)
        if first.is_target != second.is_target or first.is_source != second.is_source:
            return (free[1], free[0]) if first.is_target or second.is_source else (free[0], free[1])
        if not second.is_known:
            return free[0], free[1]
    found = f"has the columns {_listed(names)}, which" if names else "has rows that"
    raise request.refusal(f"{found} do not say who follows whom; {NAME_THE_COLUMNS}")


def _other(request: Request, given: int, names: list[str], free: list[int]) -> int:
    """The partner of the one column that an option names."""
    partners = [a + b - given for a, b in named_pairs(names) if given in (a, b)]
    others = partners or [place for place in free if place != given]
    if len(others) != 1:
        raise request.refusal(f"has no one column to go with the one that was named; {NAME_THE_COLUMNS}")
    return others[0]


def _single(request: Request, names: list[str], free: list[int]) -> int:
    people = [place for place, name in enumerate(names) if name_of(name).is_person]
    named = [place for place in people if name_of(names[place]).plain != "name"] or people
    if len(found := free if named_pairs(names) else named or free) != 1:
        raise request.refusal("does not have just one column of ids; choose it with --source-column")
    return found[0]


def chosen_ids(request: Request, names: list[str], width: int, free: list[int]) -> tuple[int, int | None]:
    source = chosen(request, "--source-column", request.reading.source_column, names, width)
    target = chosen(request, "--target-column", request.reading.target_column, names, width)
    if not request.pairs:
        given = target if source is None else source
        return _single(request, names, free) if given is None else given, None
    if source is None:
        return (
            _pair(request, names, free) if target is None else (_other(request, target, names, free), target)
        )
    if source == target:
        raise request.refusal("needs two different columns; check --source-column and --target-column")
    return source, _other(request, source, names, free) if target is None else target
