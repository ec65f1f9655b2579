"""Adjacency lists: a user, then those whom they follow."""

import re
from dataclasses import dataclass

import polars as pl

from fofgraph.readers.cells import QUOTED, TEXT, split
from fofgraph.readers.columns import column
from fofgraph.readers.head import Sample
from fofgraph.readers.header import heads_lists
from fofgraph.readers.layout import WHITESPACE
from fofgraph.readers.names import name_of, named_pairs
from fofgraph.readers.part import Request
from fofgraph.readers.separators import without_quoted_cells
from fofgraph.readers.shape import holds_list_cells, holds_lists


@dataclass(frozen=True, kw_only=True)
class ListLayout:
    separator: str
    lead: str | None = None  # the pattern after the user, where that is not the separator
    brackets: bool = False
    followers: bool = False  # the header says that the lists are of followers
    skip_lines: int = 0
    comment: str | None = None
    doubtful: str | None = None


def _halves(text: str, lead: str) -> list[str]:
    return [half.strip() for half in re.split(lead, text.strip(" "), maxsplit=1)]


def led_lists(sample: Sample, lead: str) -> ListLayout:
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
    return ListLayout(
        separator=next((mark for mark in ",;|\t" if mark in inside), "," if spaced else WHITESPACE),
        lead=lead,
        brackets=brackets,
        followers=named_pairs(names) == [(1, 0)],
        skip_lines=sample.skip_lines,
    )


def lists_in(request: Request, sample: Sample) -> ListLayout | None:
    """The layout, if rows that were cut into cells turn out to be lists."""
    names, rows = [*sample.names], sample.rows
    plural = len(names) == 2 and name_of(names[1]).is_plural
    certain = request.reading.input_format == "adjacency" or heads_lists(names)
    if not rows or not (certain or plural or not names or (len(names) == 2 and not named_pairs(names))):
        return None
    if max(map(len, rows)) == 2 and holds_list_cells(rows, plural=plural or certain):
        return led_lists(sample, r"[ \t]+" if sample.separator == WHITESPACE else f"[{sample.separator}] *")
    uneven = max(map(len, rows)) > 2 and len(set(column(rows, 0))) == len(rows)
    if certain or (plural and uneven) or (not names and holds_lists(request, rows)):
        followers = named_pairs(names) == [(1, 0)]
        return ListLayout(separator=sample.separator, followers=followers, skip_lines=sample.skip_lines)
    return None


def _flattened(layout: ListLayout, quotes: bool) -> pl.Expr:
    """Each line with nothing but the separator between its ids."""
    text, separator = TEXT.str.strip_chars_start(" "), layout.separator
    if layout.brackets:
        text = text.str.replace(rf'(?:{layout.lead})"?[\[{{(]?', separator).str.replace(
            r'[\]})]?"?,?\s*$', ""
        )
        text = text.str.replace_all(rf"""(^|[\s{separator}])(?:'|"")(.*?)(?:'|"")""", "$1$2")
    elif layout.lead:
        text = text.str.replace(layout.lead, separator)
    if separator == WHITESPACE and not quotes:  # the first lines may happen to have no commas
        return text.str.replace_all(",", " ", literal=True)
    return text


def list_rows(rows: pl.DataFrame, layout: ListLayout, quotes: bool) -> list[pl.DataFrame]:
    """The pairs, and the users whose lists are empty."""
    text, cells = _flattened(layout, quotes), pl.col("cells")
    if layout.separator == WHITESPACE and not quotes:  # several times quicker than a pattern
        cut = text.str.replace_all("\t", " ", literal=True).str.strip_chars(" ").str.split(" ")
    else:
        cut = split(text, layout.separator, quotes)
    lists = (
        rows.lazy()
        .select("line", cells=cut)
        .select("line", source=cells.list.first(), target=cells.list.slice(1))
        .collect()
    )
    pairs = lists.explode("target")
    if (pairs["target"] < "!").any():
        pairs = pairs.filter(pl.col("target").str.strip_chars(" \t") != "")
    users = lists.drop("target").filter(~pl.col("line").is_in(pairs["line"].set_sorted().unique().implode()))
    return [pairs.rename({"source": "target", "target": "source"}) if layout.followers else pairs, users]
