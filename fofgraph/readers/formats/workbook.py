"""Reads a sheet of an xlsx workbook, by the rules for the CSV that it would be saved as."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

lazy import openpyxl

from fofgraph.base.text import cited
from fofgraph.errors import InputError, Option
from fofgraph.readers.detect.header import TITLE_ROWS, names_columns
from fofgraph.readers.formats.delimited import read_delimited
from fofgraph.readers.layout import Table
from fofgraph.readers.request import Request
from fofgraph.readers.source import Source

MAX_SHEET_BYTES = 2**29
MAX_SHEET_ROWS = 2**20  # as in Excel

_DIGITS_KEPT = 15  # by a spreadsheet, of any number


def _text(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value)
    if abs(value) >= 10**_DIGITS_KEPT:
        return f"{value:.2E}"  # which is refused as ruined, if it is an id
    return str(int(value) if value == int(value) else value)


def _rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some writers state them wrongly
    for values in sheet.iter_rows(values_only=True):
        yield [_text(value) for value in values]


def _sheet(request: Request, sheets: list[Any]) -> Any:
    """The one that was asked for, that alone has anything in it, or that alone has a header of ids."""
    if (wanted := request.reading.sheet) is not None:
        found = [sheet for sheet in sheets if sheet.title.lower() == wanted.lower()]
    else:
        tops = {sheet: list(islice(_rows(sheet), TITLE_ROWS)) for sheet in sheets}
        found = [sheet for sheet in sheets if any(map(any, tops[sheet]))] or sheets[:1]
        if len(found) > 1:
            found = [sheet for sheet in found if any(names_columns(request, row) for row in tops[sheet])]
    if len(found) != 1:
        titles = ", ".join(cited(sheet.title) for sheet in sheets[:12])
        raise request.refusal(
            "ambiguous_sheet", t"has the sheets {titles}; choose one with {Option('sheet')}"
        )
    return found[0]


def _too_large(request: Request) -> InputError:
    return request.refusal(
        "over_limit",
        f"is over the limit for xlsx, {MAX_SHEET_ROWS:,} rows and {MAX_SHEET_BYTES >> 20} MB unpacked; save it as CSV",
    )


def _as_csv(request: Request, rows: Iterable[list[str]]) -> bytes:
    text, width = io.StringIO(), 0
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)  # so that no cell is taken for a comment
    for number, row in enumerate(rows, 1):
        width = max(width, len(row))
        writer.writerow(row + [""] * (width - len(row)) if any(row) else [])
        # Empty cells cost time too, and a few bytes of XML can stand for thousands.
        if number > MAX_SHEET_ROWS or max(text.tell(), number * width * 16) > MAX_SHEET_BYTES:
            raise _too_large(request)
    return text.getvalue().encode()


def read_workbook(source: Source) -> Table:
    request, file = source.request, source.seekable()
    with request.parsing("xlsx"), warnings.catch_warnings(action="ignore"):
        members = zipfile.ZipFile(file).infolist()
        if not any(member.filename.startswith("xl/") for member in members):
            raise request.refusal(
                "foreign_format",
                "is a zip archive and not an xlsx workbook; unpack it, and give the files in it",
            )
        if sum(member.file_size for member in members) > MAX_SHEET_BYTES:
            raise _too_large(request)
        sheet = _sheet(
            request, openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False).worksheets
        )
        text = _as_csv(request, _rows(sheet))
    as_csv = replace(request, reading=replace(request.reading, separator=",", encoding=None))
    table = read_delimited(Source(as_csv, io.BufferedReader(io.BytesIO(text))))
    return replace(table, format=f"the xlsx sheet {cited(sheet.title)}", unit="row")
