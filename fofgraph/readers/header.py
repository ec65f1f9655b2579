"""Tells a header, and a title above it, from data."""

import re

from fofgraph.readers.columns import Rows, column, place_in
from fofgraph.readers.names import name_of, named_pairs, twin_pair
from fofgraph.readers.part import Request, shown

TITLE_ROWS = 30


def is_number(cell: str) -> bool:
    return re.fullmatch("-?[0-9]+", cell) is not None


def _ids(rows: Rows) -> set[str]:
    return {cell for row in rows for cell in row}


def _stem(cell: str) -> str:
    return re.sub(r"(?:[0-9]+|(?<=[ _])[A-Za-z]|(?<=[a-z])[A-Z])$", "*", cell)


def names_columns(request: Request, row: list[str]) -> bool:
    """Whether the row has the names that were asked for, or ones that say who follows whom."""
    reading = request.reading
    asked = [str(name) for name in (reading.source_column, reading.target_column) if name is not None]
    if by_name := [name for name in asked if not name.isdigit()]:
        return all(place_in(row, name) is not None for name in by_name)
    if request.pairs:
        return bool(named_pairs(row))
    return bool(named_pairs(row)) or any(name_of(cell).is_person for cell in row)


def _only_seems_data(row: list[str], below: Rows) -> bool:
    """Whether names such as `user1,user2` or `Person A` are unlike every id below them."""
    names = [cell for cell in row if name_of(cell).is_likely]
    enough = twin_pair(row) or len(names) >= max(2, len(row) / 2)
    return bool(enough) and set(map(_stem, names)).isdisjoint(map(_stem, _ids(below)))


def _words_over_numbers(row: list[str], below: Rows) -> bool:
    numeric = [i for i in range(len(row)) if (cells := column(below, i)) and all(map(is_number, cells))]
    worded = [i for i in numeric if row[i] and not re.fullmatch(r"[-+0-9.,eE]+", row[i])]
    return len(worded) >= 2 and not any(map(is_number, row)) and _ids(below).isdisjoint(row)


def _half_named(request: Request, row: list[str], below: Rows) -> None:
    if len(row) == 2 and _ids(below).isdisjoint(row) and any("follow" in name_of(cell).core for cell in row):
        if any(name_of(cell).is_known for cell in row):
            raise request.refusal(
                f"starts with {shown(row[0])} and {shown(row[1])}, which may be names of columns or users; "
                "give --header or --no-header"
            )


def _is_title(request: Request, rows: Rows, lines: list[int], place: int) -> bool:
    """Whether the rows above a row of names are a title, and not data with users of such names."""
    above, header, below = rows[:place], rows[place], rows[place + 1 :]
    if lines[place] - lines[0] > place:  # set apart by an empty line
        return _ids(below).isdisjoint(column(above, 0))
    if not _ids(below).isdisjoint([*column(above, 0), *header]) or not _ids(above).isdisjoint(header):
        return len(above[-1]) != len(header) and all(len(row) == len(header) for row in below)
    if len(header) == 1 or len(above[-1]) != len(header) or not all(above[-1]) or " " in "".join(above[-1]):
        return len(header) > 1 or " " in above[-1][0]
    if request.reading.header or _words_over_numbers(above[-1], below):
        return True
    raise request.refusal(
        f"has names of columns on line {lines[place]}, below what may be data; "
        f"give --skip-lines {lines[place] - 1} or --no-header"
    )


def header_place(request: Request, rows: Rows, lines: list[int]) -> int | None:
    """Which of the first rows is the header, if any is. `lines` are their line numbers."""
    if request.reading.header is False or not rows:
        return None
    places = [
        place
        for place, row in enumerate(rows[:TITLE_ROWS])
        if names_columns(request, row)
        or (twin_pair(row) and _only_seems_data(row, rows[:place] + rows[place + 1 :]))
    ]
    fitting = [
        place for place in places if any(len(row) == len(rows[place]) for row in rows[place + 1 :][:20])
    ]
    for place in (fitting or places)[:1]:
        if place == 0 or _is_title(request, rows, lines, place):
            return place
    for place in (0, 1) if len(rows) > 2 and len(rows[0]) != len(rows[1]) == len(rows[2]) else (0,):
        row, below = rows[place], rows[place + 1 :]
        if _words_over_numbers(row, below) or (place == 0 and _only_seems_data(row, below)):
            return place
    if request.reading.header:
        return 0
    _half_named(request, rows[0], rows[1:])
    return None
