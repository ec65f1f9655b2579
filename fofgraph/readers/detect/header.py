"""Tells a header, and a title above it, from data."""

import re
from collections.abc import Iterable
from itertools import takewhile

from fofgraph.base.text import cited
from fofgraph.errors import Option
from fofgraph.readers.detect.names import name_of, named_pairs, place_in, twin_pair
from fofgraph.readers.detect.shape import is_matrix
from fofgraph.readers.detect.words import is_number
from fofgraph.readers.layout import Rows, column
from fofgraph.readers.request import AS_LISTS, NO_HEADER, Request

TITLE_ROWS = 30

_ROWS_TO_COMPARE = 5  # with fewer, a real first follow stands out too often
_FOLLOWER_ELSEWHERE = "seguidor(?:a|es)?|seguace|abonn(?:e|é)s?|suiveur|abonnent|volger|takip[cç]i|pengikut"


def _ids(rows: Iterable[list[str]]) -> set[str]:
    return {cell for row in rows for cell in row}


def _stem(cell: str) -> str:
    return re.sub(r"(?:[0-9]+|(?<=[ _])[A-Za-z]|(?<=[a-z])[A-Z])$", "*", cell)


def heads_lists(row: list[str]) -> bool:
    """Such as `user,friend1,friend2`."""
    return len(row) > 2 and all(
        re.fullmatch(r"(?i)(?:friend|follow(?:ee|ed|ing)?)s?[ _]?[0-9]*", name) for name in row[1:]
    )


def names_columns(request: Request, row: list[str]) -> bool:
    """Whether the row has the names that were asked for, or ones that say who follows whom."""
    reading = request.reading
    asked = [str(name) for name in (reading.source_column, reading.target_column) if name is not None]
    if by_name := [name for name in asked if not name.isdigit()]:
        return all(place_in(row, name) is not None for name in by_name)
    names = [*map(name_of, row[:500])]
    people = any(name.is_person for name in names) and not request.pairs
    things = any(name.is_person or name.is_source for name in names) and any(name.is_thing for name in names)
    return bool(named_pairs(row)) or heads_lists(row) or people or things


def lacks_corner(rows: Rows, quoted: bool) -> bool:
    """Whether the first row is a header with no cell above the names of the rows, as R writes it."""
    top, below = rows[0], rows[1:]
    if not below or any(len(row) != len(top) + 1 for row in below):
        return False
    counting = column(below, 0) == [str(number + 1) for number in range(len(below))]
    plain = counting and (len(below) >= 10 or not any(map(is_number, column(below, 1))))
    indexed = len(top) > 1 and _is_indexed(["", *top], below) and not any(map(is_number, top))
    return (indexed and (quoted or plain)) or is_matrix(["", *top], below)


def _is_indexed(top: list[str], below: Rows) -> bool:
    """Whether the first column is the index of a data frame: it is unnamed, and numbers the rows."""
    index = column(below, 0)
    return (
        top[0] in ("", "Unnamed: 0")
        and all(top[1:])
        and 0 < len(below) == len({*index})
        and all(map(is_number, index))
    )


def _is_from_frame(top: list[str], below: Rows) -> bool:
    """Whether a first row is the header of a data frame or a matrix, which may have any names."""
    numbered = top == [*map(str, range(len(top)))] and not any(map(is_number, _ids(row[:2] for row in below)))
    return bool(top[1:] and below) and (numbered or _is_indexed(top, below) or is_matrix(top, below))


def is_unlike_ids(row: list[str], below: Rows) -> bool:
    """Whether names such as `user1,user2` or `Person A` are unlike every id below them."""
    names = [cell for cell in row if name_of(cell).is_likely]
    enough = twin_pair(row) or len(names) >= max(2, len(row) / 2)
    return bool(enough) and set(map(_stem, names)).isdisjoint(map(_stem, _ids(below)))


def _words_over_numbers(row: list[str], below: Rows) -> bool:
    numeric = [i for i in range(len(row)) if (cells := column(below, i)) and all(map(is_number, cells))]
    worded = [i for i in numeric if row[i] and not re.fullmatch(r"[-+0-9.,eE]+", row[i])]
    fits = any(len(other) == len(row) for other in below)
    return fits and len(worded) >= 2 and not any(map(is_number, row)) and _ids(below).isdisjoint(row)


def _look(cell: str) -> tuple[bool, bool]:
    """Whether it has a digit or an @, and whether it is in lower case."""
    return bool(re.search("[0-9@]", cell)), cell.islower()


def _refuse_unknown_names(request: Request, row: list[str], below: Rows) -> None:
    """If `vip,follower` or `Seguido,Seguidor` is a header, its rows run backwards."""
    telling = any(
        (name.is_known and "follow" in name.core)
        or name.is_thing
        or re.fullmatch(_FOLLOWER_ELSEWHERE, name.core)
        for name in map(name_of, row)
    )
    looks = {*map(_look, row)}
    words = len(below) >= _ROWS_TO_COMPARE and not any(numbered for numbered, _ in looks)
    odd = words and looks.isdisjoint(map(_look, _ids(below)))
    unseen = {*map(str.lower, _ids(below))}.isdisjoint(map(str.lower, row))
    if len(row) == 2 and (telling or odd) and unseen:
        raise request.refusal(
            "ambiguous_header",
            t"starts with {cited(row[0])} and {cited(row[1])}, which may be names of columns or users; "
            t"give {Option('header', True)} or {NO_HEADER}",
        )


def _is_title(request: Request, rows: Rows, lines: list[int], place: int) -> bool:
    """Whether the rows above a row of names are a title, and not data with users of such names."""
    above, header, below = rows[:place], rows[place], rows[place + 1 :]
    if len(header) == 1:  # among single ids, a title cannot be told from a name
        return False
    if lines[place] - lines[0] > place:  # set apart by an empty line
        return _ids(below).isdisjoint(column(above, 0))
    if not _ids(below).isdisjoint([*column(above, 0), *header]) or not _ids(above).isdisjoint(header):
        return len(above[-1]) != len(header) and all(len(row) == len(header) for row in below)
    if len(above[-1]) != len(header) or not all(above[-1]) or " " in "".join(above[-1]):
        return True
    if request.reading.header or _words_over_numbers(above[-1], below):
        return True
    raise request.refusal(
        "ambiguous_header",
        t"has names of columns on line {lines[place]}, below what may be data; "
        t"give {Option('skip_lines', lines[place] - 1)} or {NO_HEADER}",
    )


def header_place(request: Request, rows: Rows, lines: list[int], spaced: bool) -> int | None:
    """Which of the first rows is the header, if any is. `lines` are their line numbers."""
    if request.reading.header is False or not rows:
        return None
    # Between spaces, the words of a title may pass for names.
    named = not spaced and len(rows[0]) >= max(map(len, rows)) and names_columns(request, rows[0])
    titled = (
        len(rows) > 1
        and len(rows[0]) == 1
        and not is_number(rows[0][0])
        and is_matrix(rows[1] or [""], rows[2:])
    )
    if named or titled or _is_from_frame(rows[0], rows[1:]):
        return int(titled)
    places = [
        place
        for place, row in enumerate(rows[:TITLE_ROWS])
        if names_columns(request, row)
        or (twin_pair(row) and is_unlike_ids(row, rows[:place] + rows[place + 1 :]))
    ]
    fitting = [
        place for place in places if any(len(row) == len(rows[place]) for row in rows[place + 1 :][:20])
    ]
    for place in (fitting or places)[:1]:
        if place == 0 or _is_title(request, rows, lines, place):
            return place
    for place in (0, 1) if len(rows) > 2 and len(rows[0]) != len(rows[1]) == len(rows[2]) else (0,):
        row, below = rows[place], rows[place + 1 :]
        if _words_over_numbers(row, below) or (place == 0 and is_unlike_ids(row, below)):
            return place
    if request.reading.header or request.kind == "profile":
        return 0
    _refuse_unknown_names(request, rows[0], rows[1:])
    return None


def _is_prose(row: list[str], below: Rows) -> bool:
    """Whether a first row cannot be like those below it: words without a separator, or above numbers."""
    if len(row) == 1:
        return " " in row[0] and row[0] not in _ids(below) and min(map(len, below)) > 1
    if (ids := _ids(below)).issuperset(row[1:]):  # a name, and the list of whom it follows
        return False
    return not is_number(row[0]) and len(row) not in map(len, below) and all(map(is_number, ids))


def _refuse_counts(request: Request, rows: Rows, lines: list[int]) -> None:
    """Course and contest files start with the number of users or of follows, or with both."""
    counts = [row[0] for row in takewhile(lambda row: len(row) == 1 and is_number(row[0]), rows[:2])]
    if not counts or not (below := rows[len(counts) :]) or request.reading.input_format == "adjacency":
        return
    pairs = len({*map(len, below)}) == 1 and len(below[0]) > 1
    repeats = len({*column(below, 0)}) < len(below)  # lists name each user once
    fits = counts[0] in (str(len(below)), str(len(_ids(below))))
    if fits or (pairs and repeats) or not any(map(is_number, _ids(below))):
        raise request.refusal(
            "count_line",
            t"starts with the number {cited(counts[0])} alone, which may count the users or the follows; "
            t"give {Option('skip_lines', lines[len(counts) - 1])} if it does, or {AS_LISTS} if it is a user",
        )


def title_rows(request: Request, rows: Rows, lines: list[int]) -> int:
    """How many rows of a title there are above a table with no header: 0 or 1."""
    if len(rows) < 2 or request.reading.header is False or not request.pairs:
        return 0
    first, below = rows[0], rows[1:]
    _refuse_counts(request, rows, lines)
    if _is_prose(first, below):
        return 1
    apart = len(below) > 1 and lines[1] - lines[0] > 1 and lines[-1] - lines[1] == len(below) - 1
    if apart and first[:1] and first[0] not in (ids := _ids(below)) and len(ids & {*first}) * 2 < len(first):
        raise request.refusal(
            "ambiguous_header",
            t"starts with {cited(' '.join(first))}, which may be a title or data; "
            t"give {Option('skip_lines', lines[0])} or {NO_HEADER}",
        )
    return 0
