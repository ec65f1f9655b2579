"""Works out from its first lines how a text file is laid out."""

import re
from dataclasses import replace

from fofgraph.errors import Option
from fofgraph.graph.ids import SPREADSHEET_ERROR
from fofgraph.readers.detect.cells import ANY_COMMENT, PLAIN_COMMENT, WHITESPACE
from fofgraph.readers.detect.head import Head, Sample
from fofgraph.readers.detect.lists import led_lists, lists_in
from fofgraph.readers.detect.separators import lead_of
from fofgraph.readers.detect.shape import usual_width
from fofgraph.readers.detect.words import is_number
from fofgraph.readers.layout import EXPORT_HEADER, TextLayout, column
from fofgraph.readers.request import Request

KONECT = r"% *(a?sym|bip)\b"  # the first line of one of its files
ATTRIBUTES = r"""([ \t,;|])\{(?:['"][^'"]*['"]: .*)?\}\s*$"""  # as NetworkX ends a line of an edge list
TRAILING_COMMENT = r"^[^#%]+[ \t]#(?: |$)"
# A comma where the first rows had none, between tabs or spaces: an id, or the first list of two?
LATE_LIST = r"^[ \t]*[^#%/ \t].*,"

_MARKED_ID = r"^[ \t]*[#%][^\s#%]"
_WORD_AND_NUMBER = r"^[#%][^\s#%0-9,;|][^\s,;|]*[\t,;|][0-9]+$"


def text_layout(request: Request, text: bytes) -> TextLayout | None:
    """None if there are no rows."""
    if b"\0" in text[:200].partition(b"\n")[0]:
        raise UnicodeError  # UTF-16, or not text at all
    head = Head(request, text)
    if not head.data:
        if request.reading.comments is None and any(re.match(_MARKED_ID, line) for line in head.lines):
            raise request.refusal(
                "ambiguous_comment",
                t"has only lines that start like comments; if they are ids, give {Option('comments', False)}",
            )
        return None
    if export := _export(head):
        return export
    if layout := _with_attributes(head):
        return _with_comments(head, layout)
    if _may_hold_lists(head) and not head.separator and (lead := lead_of(head.unquoted)):
        return _with_comments(head, led_lists(head.sample(WHITESPACE), lead))
    sample = head.table()
    if not (sample.rows or sample.names):
        return None
    if _may_hold_lists(head) and (lists := lists_in(request, sample)):
        return _with_comments(head, lists)
    width = len(sample.names) or max(usual_width(sample.rows), 1 + request.pairs)
    return _wary_of_lists(head, sample, _with_comments(head, sample.layout(width=width, names=sample.names)))


def _export(head: Head) -> TextLayout | None:
    """Under the header of an export, nothing is guessed."""
    header = re.fullmatch(r"kind([,;\t|])source\1target\1time\1*", re.sub('[" ]', "", head.data[0]).lower())
    if not header or head.request.reading.header is False:
        return None
    return head.sample(header[1]).without(1).layout(width=4, names=EXPORT_HEADER, comment=head.comment)


def _with_attributes(head: Head) -> TextLayout | None:
    ends = [re.search(ATTRIBUTES, line) for line in head.data]
    if not (ends[0] and all(ends) and ends[0][1] in head.data[0][: ends[0].start()]):
        return None
    keys = dict.fromkeys(re.findall(r"""[{,] ?['"](\w+)['"]: """, "\n".join(head.lines)))
    return head.sample(ends[0][1]).layout(width=2 + len(keys), attributes=tuple(keys))


def _may_hold_lists(head: Head) -> bool:
    reading = head.request.reading
    by_column = reading.source_column or reading.target_column or reading.time_column not in (None, "none")
    tabular = by_column or reading.rules() or re.match(KONECT, head.preamble.get(1, ""))
    guessing = reading.input_format != "edges" and not tabular
    return head.request.pairs and (guessing or reading.input_format == "adjacency")


def _with_comments(head: Head, layout: TextLayout) -> TextLayout:
    """A line like `#tag,ana` may be a comment or a row; among numbers, `#1,2` is a comment."""
    layout = replace(layout, comment=head.comment, preamble="\n".join(head.preamble.values()))
    if head.request.reading.comments is not None or head.comment != ANY_COMMENT:
        return layout
    firsts = column(layout.sample, 0)
    numeric = firsts and all(is_number(re.split("[:,]", cell)[0]) for cell in firsts)
    doubtful = _WORD_AND_NUMBER if numeric else _MARKED_ID + ("" if layout.lists else _rest_of_row(layout))
    doubtful = f"^{SPREADSHEET_ERROR}|{doubtful}" + f"|{TRAILING_COMMENT}" * layout.lists
    plain = [number for number, line in head.preamble.items() if re.match(PLAIN_COMMENT, line)]
    return replace(layout, doubtful=doubtful, skip_lines=max([layout.skip_lines, *plain]))


def _rest_of_row(layout: TextLayout) -> str:
    """The pattern of the rest of a line that is as wide as the table."""
    if layout.attributes is not None:
        return f".*{ATTRIBUTES}"
    if layout.separator == WHITESPACE:
        return rf"\S*(?:[ \t]+\S+){{{layout.width - 1}}}\s*$"
    return f"[^{layout.separator}]*" + f"[{layout.separator}]" * (layout.width > 1)


def _wary_of_lists(head: Head, sample: Sample, layout: TextLayout) -> TextLayout:
    """Lists like `u<TAB>a,b` look like an edge list for as long as everyone follows one account."""
    pairs = not sample.names and usual_width(sample.rows) == 2 and "," not in "".join(sample.texts)
    if not (pairs and _may_hold_lists(head) and sample.separator in ("\t", WHITESPACE)):
        return layout
    return replace(layout, doubtful="|".join(filter(None, [layout.doubtful, LATE_LIST])))
