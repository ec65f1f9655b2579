"""Lays out the drawing of who leads to whom.

Labels are ordinary text in two columns of equal rows, so they keep their size on a phone. Only the lines
between the columns are SVG, and they stretch with the page.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from fofgraph.output.page_labels import distinct_labels

SUGGESTIONS_DRAWN = 10
MUTUALS_DRAWN = 12  # past this, the rest share one box


class Line(NamedTuple):
    """Its ends are percentages of the drawing's height."""

    start: float
    end: float
    width: float


class Drawing(NamedTuple):
    user: str
    mutuals: list[str]
    others: int  # the mutuals without a box of their own
    candidates: dict[str, list[Line]]
    labels: dict[str, str]


def draw_routes(user: str, routes: Mapping[str, Sequence[str]], names: Mapping[str, str]) -> Drawing:
    """`routes` gives the mutuals of each candidate."""
    named, others = _choose_mutuals(routes)
    rows = len(named) + bool(others)
    candidates = {}
    for place, (candidate, mutuals) in enumerate(routes.items()):
        starts = Counter(named.index(mutual) if mutual in named else rows - 1 for mutual in mutuals)
        candidates[candidate] = [
            Line(_middle(row, rows), _middle(place, len(routes)), round(1 + math.log(follows), 1))
            for row, follows in starts.items()
        ]
    return Drawing(user, named, others, candidates, distinct_labels([user, *named, *routes], names))


def _choose_mutuals(routes: Mapping[str, Sequence[str]]) -> tuple[list[str], int]:
    """The mutuals that lead to the most candidates, and how many others there are."""
    ranks: dict[str, list[int]] = {}
    for rank, mutuals in enumerate(routes.values()):
        for mutual in mutuals:
            ranks.setdefault(mutual, []).append(rank)
    room = MUTUALS_DRAWN if len(ranks) <= MUTUALS_DRAWN else MUTUALS_DRAWN - 1
    named = sorted(ranks, key=lambda mutual: -len(ranks[mutual]))[:room]
    # Placing each level with its candidates keeps the lines from crossing more than they must.
    return sorted(named, key=lambda mutual: fmean(ranks[mutual])), len(ranks) - len(named)


def _middle(row: int, rows: int) -> float:
    return round(100 * (row + 0.5) / rows, 2)
