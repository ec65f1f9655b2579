"""Works out from its first lines how a text file is laid out."""

import re
from dataclasses import dataclass, replace

from fofgraph.model.layout import ANY_COMMENT, PLAIN_COMMENT, WHITESPACE, TableLayout
from fofgraph.model.reading import SEPARATORS
from fofgraph.readers.cells import TEXT, cells_of, is_blank, lines_of, rows_of
from fofgraph.readers.columns import Rows, column, table_of
from fofgraph.readers.header import TITLE_ROWS, header_place, is_number, names_columns
from fofgraph.readers.names import name_of, named_pairs
from fofgraph.readers.part import Request, shown
from fofgraph.readers.separators import lead_of, ranked_separators, without_quoted_cells
from fofgraph.readers.shape import holds_list_cells, holds_lists, id_columns, usual_width

SAMPLE_ROWS = 1000

_MARKED = re.compile(ANY_COMMENT)
_PLAIN = re.compile(PLAIN_COMMENT)


@dataclass(frozen=True, kw_only=True)
class ListLayout:
    """A user, then those whom they follow."""

    separator: str
    lead: str | None = None  # the pattern after the user, where that is not the separator
    brackets: bool = False
    followers: bool = False  # the header says that the lists are of followers
    skip_lines: int = 0
    comment: str | None = None
    doubtful: str | None = None


Layout = TableLayout | ListLayout


@dataclass(frozen=True)
class Sample:
    """The first rows that are neither empty nor comments."""

    separator: str
    lines: list[int]
    texts: list[str]
    rows: Rows

    def after(self, place: int) -> "Sample":
        start = place + 1
        return Sample(self.separator, self.lines[start:], self.texts[start:], self.rows[start:])


class Sniffer:
    def __init__(self, request: Request, head: bytes, is_csv: bool) -> None:
        self.request, self.reading, self.is_csv = request, request.reading, is_csv
        self.block = b"\n" + head
        self.lines: list[str] = (
            lines_of(self.block)["text"].head(SAMPLE_ROWS + self.reading.skip_lines).to_list()
        )
        self.skip_lines, self.separator = self.reading.skip_lines, self.reading.separator
        if hint := re.match(r'"?sep=([\t;|,])', "".join(self.lines[:1]), re.IGNORECASE):  # Excel's
            self.skip_lines, self.separator = max(self.skip_lines, 1), self.separator or hint[1]
        self.lines = self.lines[self.skip_lines :]
        self.comment = self._comment_pattern()
        self.preamble = self.lines[
            : next((i for i, line in enumerate(self.lines) if self._is_data(line)), None)
        ]

    def _comment_pattern(self) -> str | None:
        if self.reading.comments is not None:
            return ANY_COMMENT if self.reading.comments else None
        # Where #tag turns up as someone who is followed, it is an id at the start of a line too.
        unmarked = (line for line in self.lines if not _MARKED.match(line))
        tagged = any(re.match(r'[^\t,;|]*[\t,;|] *"?[#%][^\s#%]|\S+ +[#%][^\s#%]', line) for line in unmarked)
        return PLAIN_COMMENT if tagged else ANY_COMMENT

    def _is_data(self, line: str) -> bool:
        return bool(line.strip()) and not (self.comment and re.match(self.comment, line))

    def _sample(self, separator: str) -> Sample:
        rows = rows_of(self.block, separator, self.comment)[0].filter(~is_blank(TEXT, separator))
        rows = rows.filter(rows["line"] > self.skip_lines)
        rows = (rows.filter(~TEXT.str.contains(self.comment)) if self.comment else rows).head(SAMPLE_ROWS)
        texts = rows["text"].to_list()
        return Sample(separator, rows["line"].to_list(), texts, cells_of(texts, separator))

    def layout(self) -> Layout | None:
        """None if there is nothing but comments and empty lines."""
        bare = without_quoted_cells("\n".join(filter(self._is_data, self.lines))).split("\n")
        if not any(bare):
            return self._all_comments()
        guessing = self.request.pairs and not self.separator and self.reading.input_format != "edges"
        if guessing and (lead := lead_of(bare)):
            return self._with_comments(self._led_lists(lead), self._sample(WHITESPACE))
        sample = self._best_sample(bare)
        if not sample.rows:
            return None
        names, data = self._header(sample)
        return self._with_comments(self._shape(names, data), data)

    def _all_comments(self) -> None:
        if self.reading.comments is None and any(
            _MARKED.match(line) and not _PLAIN.match(line) for line in self.lines
        ):
            raise self.request.refusal(
                "has only lines that start like comments; if they are ids, give --no-comments"
            )

    def _best_sample(self, bare: list[str]) -> Sample:
        if self.separator:
            return self._sample(SEPARATORS.get(self.separator, self.separator))
        ranked = ranked_separators(bare, self.is_csv)
        if not self.request.pairs and ranked[:1] == [WHITESPACE]:  # one id a line may have spaces in it
            numeric = all(is_number(word) for line in bare[1:] for word in line.split())
            ranked = ranked if numeric or self.reading.source_column else ranked[1:]
        for separator in ranked:  # a title may outnumber a few rows, and their header
            top = cells_of([line for line in self.lines[:TITLE_ROWS] if self._is_data(line)], separator)
            if (separator != WHITESPACE or separator == ranked[0]) and any(
                len(row) > 1 and names_columns(self.request, row) for row in top
            ):
                return self._sample(separator)
        return self._sample(ranked[0] if ranked else ",")

    def _header(self, sample: Sample) -> tuple[list[str], Sample]:
        """The names of the columns, and the rows below them. Moves `skip_lines` past them."""
        place = header_place(self.request, sample.rows, sample.lines)
        if place is None:
            return self._commented_header(sample), self._untitled(sample)
        if sample.texts[place + 1 : place + 2] and re.fullmatch(
            r"[-=+|: \t]*(?:---|===)[-=+|: \t]*", sample.texts[place + 1]
        ):
            self.skip_lines = sample.lines[place + 1]  # the rule under a header in Markdown or psql
            return sample.rows[place], sample.after(place + 1)
        self.skip_lines = sample.lines[place] + sample.texts[place].count("\n")
        return sample.rows[place], sample.after(place)

    def _commented_header(self, sample: Sample) -> list[str]:
        """Names in a comment above the data, as SNAP and NumPy write them."""
        width = usual_width(sample.rows)
        for number, line in reversed([*enumerate(self.preamble, self.skip_lines + 1)]):
            for names in cells_of([line.lstrip("#%/ ")], sample.separator) + cells_of(
                [line], sample.separator
            ):
                if (
                    len(names) == width
                    and names_columns(self.request, names)
                    and self.reading.header is not False
                ):
                    self.skip_lines = number
                    return names
        return []

    def _untitled(self, sample: Sample) -> Sample:
        """Less a line of prose at the top, if it cannot be a row; refuses one that could."""
        first, rest = sample.rows[0], sample.after(0)
        if (
            not rest.rows
            or self.reading.header is False
            or not self.request.pairs
            or " " not in sample.texts[0]
        ):
            return sample
        ids = {cell for row in rest.rows for cell in row}
        if (len(first) == 1 and first[0] not in ids and min(map(len, rest.rows)) > 1) or (
            all(map(is_number, ids)) and not is_number(first[0]) and len(first) != usual_width(rest.rows)
        ):
            self.skip_lines = sample.lines[0]
            return self._untitled(rest) if sample.lines[0] < TITLE_ROWS else rest
        apart = rest.lines[0] - sample.lines[0] > 1 and rest.lines[-1] - rest.lines[0] == len(rest.lines) - 1
        if apart and len(rest.rows) > 1 and first[0] not in ids and len(ids & {*first}) * 2 < len(first):
            raise self.request.refusal(
                f"starts with {shown(sample.texts[0])}, which may be a title or data; "
                f"give --skip-lines {sample.lines[0]} or --no-header"
            )
        return sample

    def _shape(self, names: list[str], data: Sample) -> Layout:
        reading, rows = self.reading, data.rows
        konect = re.match(r"% *(a?sym|bip)\b", "".join(self.preamble[:1]))
        asked = reading.source_column or reading.target_column or reading.time_column not in (None, "none")
        if self.request.pairs and reading.input_format != "edges" and not konect and not asked:
            if lists := self._lists(names, data):
                return lists
        width = len(names) or max(usual_width(rows), 1 + self.request.pairs)
        layout = table_of(
            self.request, names, rows, width, id_columns(rows, width) if rows else [*range(width)]
        )
        layout = replace(layout, separator=data.separator, skip_lines=self.skip_lines)
        if konect:
            return self._konect(layout, konect[1])
        stated = any(re.match(r"[#%] *undirected\b", line, re.IGNORECASE) for line in self.preamble)
        return replace(layout, undirected=True) if stated else layout

    def _konect(self, layout: TableLayout, symmetry: str) -> TableLayout:
        if symmetry == "bip":
            raise self.request.refusal(
                "links two kinds of thing (bip), not people to people; choose another network"
            )
        timed = layout.width == 4 and self.reading.time_column is None and self.request.kind == "follow"
        return replace(layout, undirected=symmetry == "sym", time=3 if timed else layout.time)

    def _lists(self, names: list[str], data: Sample) -> ListLayout | None:
        forced, rows = self.reading.input_format == "adjacency", data.rows
        pair = named_pairs(names)[:1]
        plural = any(name_of(name).is_plural for name in names[1:2])
        followers = pair == [(1, 0)]
        numbered = len(names) > 2 and all(
            re.fullmatch(r"(?i)(friend|follow[a-z]*)[ _]?[0-9]+", name) for name in names[1:]
        )
        if not rows or not (forced or not names or (len(names) == 2 and (plural or not pair)) or numbered):
            return None
        if max(map(len, rows)) == 2 and holds_list_cells(rows, 0, 1, plural=plural or forced):
            lead = r"[ \t]+" if data.separator == WHITESPACE else f" *[{data.separator}] *"
            return replace(self._led_lists(lead), followers=followers)
        uneven = plural and len(set(map(len, rows))) > 1 and len(set(column(rows, 0))) == len(rows)
        if forced or numbered or uneven or (not names and holds_lists(self.request, rows)):
            return ListLayout(separator=data.separator, followers=followers, skip_lines=self.skip_lines)
        return None

    def _led_lists(self, lead: str) -> ListLayout:
        lines = [
            line for line in self.lines[self.skip_lines - self.reading.skip_lines :] if self._is_data(line)
        ]
        rows = [[*re.split(lead, line.strip(" "), maxsplit=1), ""] for line in lines]
        lists = [text.strip() for text in column(rows, 1)]
        wrapped = [text for text in lists if re.fullmatch(r'[\[{(].*[\]})],?|"(?:[^"]|"")*"', text)]
        brackets = bool(wrapped) and (len(wrapped) == len(lists) or any(text[0] == '"' for text in wrapped))
        inside = "\n".join(lists) if brackets else without_quoted_cells("\n".join(lists))
        spaced = any(" " in user.strip() for user in column(rows, 0))
        separator = next((mark for mark in ",;|\t" if mark in inside), "," if spaced else WHITESPACE)
        return ListLayout(separator=separator, lead=lead, brackets=brackets, skip_lines=self.skip_lines)

    def _with_comments(self, layout: Layout, data: Sample) -> Layout:
        """Among ids that are not all numbers, a line like `#tag,ana` may be a comment or a row."""
        numeric = data.rows and all(is_number(cell.rstrip(":")) for cell in column(data.rows, 0))
        if self.reading.comments is not None or self.comment == PLAIN_COMMENT or numeric:
            return replace(layout, comment=self.comment)
        doubtful = r"^[ \t]*[#%][^\s#%]"
        if isinstance(layout, TableLayout):
            between = r"[ \t]+" if layout.separator == WHITESPACE else f"[{layout.separator}]"
            cell = r"\S+" if layout.separator == WHITESPACE else f"[^{layout.separator}]*"
            doubtful += rf"(?:{cell})?(?:{between}{cell}){{{min(layout.width, 50) - 1}}}\s*$"
        plain = [i for i, line in enumerate(self.preamble, self.reading.skip_lines + 1) if _PLAIN.match(line)]
        return replace(
            layout, comment=self.comment, doubtful=doubtful, skip_lines=max([layout.skip_lines, *plain])
        )
