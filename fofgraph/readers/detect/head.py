"""The first lines of a text file: its comments, its separator, its header and a sample of its rows."""

import re
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from fofgraph.readers.detect.cells import (
    ANY_COMMENT,
    PLAIN_COMMENT,
    TEXT,
    WHITESPACE,
    cells_of,
    is_blank,
    lines_of,
    rows_of,
)
from fofgraph.readers.detect.header import TITLE_ROWS, header_place, lacks_corner, names_columns, title_rows
from fofgraph.readers.detect.separators import ranked_separators, without_quoted_cells
from fofgraph.readers.detect.shape import usual_width
from fofgraph.readers.detect.words import is_number
from fofgraph.readers.layout import SAMPLE_ROWS, Rows, TextLayout
from fofgraph.readers.options import SEPARATORS
from fofgraph.readers.request import Request

_RULE = r"[-=+|: \t]*(?:---|===)[-=+|: \t]*"  # under a header, in Markdown or from psql
_FOLLOWED_TAG = r'[^\t,;|]*[\t,;|] *"?[#%][^\s#%]|\S+ +[#%][^\s#%]'


@dataclass(frozen=True)
class Sample:
    """The first rows that are neither empty nor comments."""

    separator: str
    skip_lines: int
    lines: list[int]
    texts: list[str]
    rows: Rows
    names: tuple[str, ...] = ()

    def without(self, top: int) -> Sample:
        """Less that many rows, which join the lines to skip."""
        skip = self.lines[top - 1] + self.texts[top - 1].count("\n") if top else self.skip_lines
        return replace(
            self, skip_lines=skip, lines=self.lines[top:], texts=self.texts[top:], rows=self.rows[top:]
        )

    def layout(self, **fields: Any) -> TextLayout:
        known: dict[str, Any] = {
            "separator": self.separator,
            "skip_lines": self.skip_lines,
            "sample": self.rows,
        }
        return TextLayout(**known | fields)


class Head:
    def __init__(self, request: Request, text: bytes) -> None:
        self.request, self._block = request, b"\n" + text
        skip, self.separator = request.reading.skip_lines, request.reading.separator
        lines: list[str] = lines_of(self._block)["text"].to_list()
        if hint := re.match(r'"?sep=([\t;|,])', "".join(lines[:1]), re.IGNORECASE):  # for Excel
            skip, self.separator = max(skip, 1), self.separator or hint[1]
        self.skip_lines, self.lines = skip, lines[skip:]
        self.comment = self._comment_pattern()
        first = next((place for place, line in enumerate(self.lines) if self._is_data(line)), len(self.lines))
        self.preamble = dict(enumerate(self.lines[:first], skip + 1))  # by line number
        self.data = [*filter(self._is_data, self.lines[first : first + SAMPLE_ROWS])]
        self.unquoted = without_quoted_cells("\n".join(self.data)).split("\n")

    def _comment_pattern(self) -> str | None:
        if (asked := self.request.reading.comments) is not None:
            return ANY_COMMENT if asked else None
        # Where #tag turns up as someone who is followed, it is an id at the start of a line too.
        tagged = (line for line in self.lines[:SAMPLE_ROWS] if re.match(_FOLLOWED_TAG, line))
        return ANY_COMMENT if all(re.match(ANY_COMMENT, line) for line in tagged) else PLAIN_COMMENT

    def _is_data(self, line: str) -> bool:
        return bool(line.strip()) and not (self.comment and re.match(self.comment, line))

    def sample(self, separator: str) -> Sample:
        rows = rows_of(self._block, separator, self.comment)[0]
        rows = rows.filter(pl.col("line") > self.skip_lines, ~is_blank(TEXT, separator))
        rows = (rows.filter(~TEXT.str.contains(self.comment)) if self.comment else rows).head(SAMPLE_ROWS)
        texts = rows["text"].to_list()
        return Sample(separator, self.skip_lines, rows["line"].to_list(), texts, cells_of(texts, separator))

    def table(self) -> Sample:
        """The rows below the title and the header, with the names in that."""
        sample = self.sample(SEPARATORS.get(self.separator or "", self.separator) or self._separator())
        quoted = all(text.startswith('"') for text in sample.texts)
        if sample.rows and self.request.reading.header is not False and lacks_corner(sample.rows, quoted):
            sample.rows[0].insert(0, "")
        place = header_place(self.request, sample.rows, sample.lines, sample.separator == WHITESPACE)
        if place is None:
            return self._commented_header(sample) or sample.without(
                title_rows(self.request, sample.rows, sample.lines)
            )
        ruled = any(re.fullmatch(_RULE, text[:200]) for text in sample.texts[place + 1 : place + 2])
        return replace(sample.without(place + 1 + ruled), names=tuple(sample.rows[place]))

    def _separator(self) -> str:
        ranked = ranked_separators(self.unquoted, ".csv" in self.request.name.lower())
        if not self.request.pairs and ranked[:1] == [WHITESPACE]:  # one id a line may have spaces in it
            numeric = all(is_number(word) for line in self.unquoted[1:] for word in line.split())
            ranked = ranked if numeric or self.request.reading.source_column else ranked[1:]
        # The lines of a title may outnumber a few rows, but only the right separator finds a header.
        others = [separator for separator in ranked[1:] if separator != WHITESPACE]
        return next(filter(self._finds_header, ranked[:1] + others), ranked[0] if ranked else ",")

    def _finds_header(self, separator: str) -> bool:
        top = cells_of(self.data[:TITLE_ROWS], separator)
        return any(len(row) > 1 and names_columns(self.request, row) for row in top)

    def _commented_header(self, sample: Sample) -> Sample | None:
        """Names in a comment above the data, as SNAP and NumPy write them."""
        last = [*self.preamble.items()][-TITLE_ROWS:] if self.request.reading.header is not False else []
        for number, line in reversed(last):
            for names in cells_of([line.lstrip("#%/ "), line], sample.separator):
                if len(names) == usual_width(sample.rows) and names_columns(self.request, names):
                    return replace(sample, skip_lines=number, names=tuple(names))
        return None
