"""Works out from its first lines how a text file is laid out."""

import re
from dataclasses import replace

from fofgraph.readers.columns import column
from fofgraph.readers.head import Head, Sample
from fofgraph.readers.header import is_number
from fofgraph.readers.layout import (
    ANY_COMMENT,
    LATE_LIST,
    PLAIN_COMMENT,
    SPREADSHEET_ERROR,
    WHITESPACE,
    TableLayout,
)
from fofgraph.readers.lists import ListLayout, led_lists, lists_in
from fofgraph.readers.part import Request
from fofgraph.readers.separators import lead_of
from fofgraph.readers.shape import id_columns, usual_width
from fofgraph.readers.table import table_of

Layout = TableLayout | ListLayout

TRAILING_COMMENT = r"^[^#%]+[ \t]#(?: |$)"

_MARKED_ID = r"^[ \t]*[#%][^\s#%]"
_WORD_AND_NUMBER = r"^[#%][^\s#%0-9,;|][^\s,;|]*[\t,;|][0-9]+$"


def sniff(request: Request, text: bytes) -> Layout | None:
    """None if there are no rows."""
    if b"\0" in text[:200].partition(b"\n")[0]:
        raise UnicodeError  # UTF-16, or not text at all
    head = Head(request, text)
    if (
        not head.data
        and request.reading.comments is None
        and any(re.match(_MARKED_ID, line) for line in head.lines)
    ):
        raise request.refusal("has only lines that start like comments; if they are ids, give --no-comments")
    if head.data and _may_hold_lists(head) and not head.separator and (lead := lead_of(head.unquoted)):
        sample = head.sample(WHITESPACE)
        return _with_comments(head, sample, led_lists(sample, lead))
    sample = head.table()
    if not (sample.rows or sample.names):
        return None
    if _may_hold_lists(head) and (lists := lists_in(request, sample)):
        return _with_comments(head, sample, lists)
    return _wary_of_lists(head, sample, _with_comments(head, sample, _table(head, sample)))


def _konect(head: Head) -> str | None:
    """What the first line of a KONECT file says of its symmetry."""
    stated = re.match(r"% *(a?sym|bip)\b", head.preamble.get(1, ""))
    return stated[1] if stated else None


def _may_hold_lists(head: Head) -> bool:
    reading = head.request.reading
    by_column = reading.source_column or reading.target_column or reading.time_column not in (None, "none")
    guessing = reading.input_format != "edges" and not by_column and not _konect(head)
    return head.request.pairs and (guessing or reading.input_format == "adjacency")


def _table(head: Head, sample: Sample) -> TableLayout:
    request, rows = head.request, sample.rows
    width = len(sample.names) or max(usual_width(rows), 1 + request.pairs)
    free = id_columns(rows, width) if rows and not _konect(head) else list(range(width))
    layout = table_of(request, [*sample.names], rows, width, free)
    layout = replace(layout, separator=sample.separator, skip_lines=sample.skip_lines)
    if _konect(head) == "bip":
        raise request.refusal("links two kinds of thing (bip), not people to people; choose another network")
    if _konect(head):
        timed = width == 4 and request.reading.time_column is None and request.kind == "follow"
        return replace(layout, undirected=_konect(head) == "sym", time=3 if timed else layout.time)
    stated = any(re.match(r"[#%] *undirected\b", line, re.IGNORECASE) for line in head.preamble.values())
    return replace(layout, undirected=True) if stated else layout


def _with_comments(head: Head, sample: Sample, layout: Layout) -> Layout:
    """A line like `#tag,ana` may be a comment or a row; among numbers, `#1,2` is a comment."""
    numeric = sample.rows and all(is_number(re.split("[:,]", cell)[0]) for cell in column(sample.rows, 0))
    exported = isinstance(layout, TableLayout) and layout.kind == 0
    if head.request.reading.comments is not None or head.comment != ANY_COMMENT or exported:
        return replace(layout, comment=head.comment)
    doubtful = _MARKED_ID + (_shape_of_row(layout) if isinstance(layout, TableLayout) else "")
    doubtful = f"^{SPREADSHEET_ERROR}|{_WORD_AND_NUMBER if numeric else doubtful}"
    doubtful += f"|{TRAILING_COMMENT}" if isinstance(layout, ListLayout) else ""
    plain = [number for number, line in head.preamble.items() if re.match(PLAIN_COMMENT, line)]
    return replace(
        layout, comment=head.comment, doubtful=doubtful, skip_lines=max([layout.skip_lines, *plain])
    )


def _shape_of_row(layout: TableLayout) -> str:
    """The pattern of the rest of a line that is as wide as the table."""
    if layout.separator == WHITESPACE:
        return rf"\S*(?:[ \t]+\S+){{{layout.width - 1}}}\s*$"
    return f"[^{layout.separator}]*" + f"[{layout.separator}]" * (layout.width > 1)


def _wary_of_lists(head: Head, sample: Sample, layout: Layout) -> Layout:
    """Lists like `u<TAB>a,b` look like an edge list for as long as everyone follows one account."""
    plain = (
        not sample.names and usual_width(sample.rows) == 2 and not any("," in text for text in sample.texts)
    )
    if not (plain and _may_hold_lists(head) and sample.separator in ("\t", WHITESPACE)):
        return layout
    return replace(layout, doubtful="|".join(filter(None, [layout.doubtful, LATE_LIST])))
