"""Knows adjacency lists: a user, then those whom they follow."""

import re

from fofgraph.readers.detect.cells import QUOTED, WHITESPACE
from fofgraph.readers.detect.head import Sample
from fofgraph.readers.detect.header import heads_lists
from fofgraph.readers.detect.names import name_of, named_pairs
from fofgraph.readers.detect.separators import without_quoted_cells
from fofgraph.readers.detect.shape import holds_list_cells, holds_lists
from fofgraph.readers.layout import TextLayout, column
from fofgraph.readers.request import Request


def _halves(text: str, lead: str) -> list[str]:
    return [half.strip() for half in re.split(lead, text.strip(" "), maxsplit=1)]


def led_lists(sample: Sample, lead: str) -> TextLayout:
    """Lines like `u: a b`, `u<TAB>a,b` or `u -> [a b]`."""
    names = [*sample.names] or _halves(sample.texts[0], lead)
    if not sample.names and named_pairs(names):
        sample = sample.without(1)
    rows = [_halves(text, lead) for text in sample.texts]
    lists = column(rows, 1)
    brackets = bool(lists) and all(re.fullmatch(r"[\[{(].*[\]})],?", text) for text in lists)
    brackets |= any(re.fullmatch(QUOTED, text) and re.search(r"[,;|\[]", text) for text in lists)
    inside = "\n".join(lists) if brackets else without_quoted_cells("\n".join(lists))
    spaced = any(" " in without_quoted_cells(user) for user in column(rows, 0))
    return sample.layout(
        lists=True,
        separator=next((mark for mark in ",;|\t" if mark in inside), "," if spaced else WHITESPACE),
        lead=lead,
        brackets=brackets,
        followers=named_pairs(names) == [(1, 0)],
    )


def lists_in(request: Request, sample: Sample) -> TextLayout | None:
    """The layout, if rows that were cut into cells turn out to be lists."""
    names, rows = [*sample.names], sample.rows
    plural = len(names) == 2 and name_of(names[1]).is_plural
    certain = request.reading.input_format == "adjacency" or heads_lists(names)
    unknown = len(names) == 2 and not named_pairs(names)
    if not rows or not (certain or plural or unknown or not names) or any(name_of(n).is_thing for n in names):
        return None
    if max(map(len, rows)) == 2 and holds_list_cells(rows, plural=plural or certain):
        return led_lists(sample, r"[ \t]+" if sample.separator == WHITESPACE else f"[{sample.separator}] *")
    uneven = max(map(len, rows)) > 2 and len(set(column(rows, 0))) == len(rows)
    if certain or (plural and uneven) or (not names and holds_lists(request, rows)):
        followers = named_pairs(names) == [(1, 0)]
        return sample.layout(lists=True, followers=followers)
    return None
