"""The pages' drawings, as SVG that is narrow enough for a phone. The pages' style sheet colours them."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from statistics import fmean
from typing import NamedTuple
from unicodedata import east_asian_width

import drawsvg as svg

from fofgraph.base.text import printable

SUGGESTIONS_DRAWN = 12
MUTUALS_DRAWN = 14  # past this, the rest share one box

WIDTH, ROW, BOX_HEIGHT, LETTER, PADDING = 440, 34, 24, 7.3, 6


class Box(NamedTuple):
    left: float
    width: float
    middle: float

    @property
    def right(self) -> float:
        return self.left + self.width


def draw_routes(user: str, routes: Mapping[str, Sequence[str]]) -> str:
    """Three columns: the user, the mutuals, and the candidates that `routes` gives the mutuals of."""
    named, others = _choose_mutuals(routes)
    labels = [*named, f"{others:,} more"] if others else named
    height = ROW * max(len(labels), len(routes), 2)
    me, middle = Box(1, 90, height / 2), _column(len(labels), 122, 116, height)
    drawing = svg.Drawing(WIDTH, height)
    for place, (label, box) in enumerate(zip(labels, middle, strict=True)):
        kind = "mutual" if place < len(named) else "others"
        drawing.append(_group(kind, _link(me, box, 1 if kind == "mutual" else others), _node(label, box)))
    for (candidate, mutuals), box in zip(routes.items(), _column(len(routes), 323, 116, height), strict=True):
        # Mutuals without a box of their own are in the last.
        places = Counter(named.index(mutual) if mutual in named else -1 for mutual in mutuals)
        links = [_link(middle[place], box, follows) for place, follows in places.items()]
        drawing.append(_group("candidate", *links, _node(candidate, box)))
    drawing.append(_group("user", _node(user, me)))
    return str(drawing.as_svg(header=""))


def draw_chain(path: Sequence[str]) -> str:
    """Accounts from top to bottom, each following the next."""
    height = 1.5 * ROW * len(path)
    boxes = _column(len(path), WIDTH / 4, WIDTH / 2, height)
    drawing = svg.Drawing(WIDTH, height)
    for upper, lower in pairwise(boxes):
        tip = lower.middle - BOX_HEIGHT / 2 - 2
        drawing.append(svg.Path().M(WIDTH / 2, upper.middle).V(tip).m(-4, -6).l(4, 6).l(4, -6))
    kinds = ["user", *["mutual"] * (len(path) - 2), "candidate"]
    drawing.extend(
        _group(kind, _node(name, box)) for kind, name, box in zip(kinds, path, boxes, strict=False)
    )
    return str(drawing.as_svg(header=""))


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


def _column(count: int, left: float, width: float, height: float) -> list[Box]:
    return [Box(left, width, height * (row + 0.5) / count) for row in range(count)]


def _group(kind: str, *parts: svg.DrawingElement) -> svg.Group:
    return svg.Group(parts, class_=kind, tabindex=0)  # focusable, so that a tap lights up its lines


def _link(start: Box, end: Box, follows: int) -> svg.Path:
    bend = (start.right + end.left) / 2
    line = svg.Path(stroke_width=round(1 + math.log(follows), 1)).M(start.right, start.middle)
    return line.C(bend, start.middle, bend, end.middle, end.left, end.middle)


def _node(name: str, box: Box) -> svg.Group:
    name = printable(name)
    label = _shortened(name, int((box.width - 2 * PADDING) / LETTER))
    outline = svg.Rectangle(box.left, box.middle - BOX_HEIGHT / 2, box.width, BOX_HEIGHT, rx=BOX_HEIGHT / 2)
    text = svg.Text(label, 12, box.left + box.width / 2, box.middle, center=True)
    return svg.Group([svg.Title(name), outline, text], class_="node")


def _shortened(name: str, cells: int) -> str:
    """The name, cut to fit so many letters of a monospaced font."""
    ends = list(accumulate(2 if east_asian_width(letter) in "WF" else 1 for letter in name))
    return name if ends[-1] <= cells else f"{name[: sum(end < cells for end in ends)]}…"
