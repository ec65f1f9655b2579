"""Tells an edge list with extra columns from lists of friends, where there is no header to say."""

import re
from collections import Counter
from collections.abc import Sequence

from fofgraph.graph.ids import normal_id
from fofgraph.readers.detect.words import DATE, FOLLOW, MEASURE, NOT_A_FOLLOW, all_match, is_number
from fofgraph.readers.layout import Rows, column
from fofgraph.readers.request import AS_EDGES, AS_LISTS, NAME_THE_COLUMNS, Request

_NOT_AN_ID = rf"{DATE}|{FOLLOW.pattern}|{NOT_A_FOLLOW.pattern}|(?i:(?:un)?directed|true|false)"
_EPOCH = r"(?:1[0-9]|[6-9])[0-9]{8}(?:[0-9]{3})?"  # 1989 to 2033, in seconds or milliseconds


def usual_width(rows: Rows) -> int:
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return widths.most_common(1)[0][0] if widths else 1


def id_columns(rows: Rows, width: int) -> list[int]:
    """The columns that could hold ids: not empty, dates or the name of a relation."""
    free = [i for i in range(width) if not all_match(_NOT_AN_ID, column(rows, i))]
    return free if width > 2 else list(range(width))


def _are_unix_times(cells: list[str], ids: list[str]) -> bool:
    return all_match(_EPOCH, cells) and not any(map(re.compile(_EPOCH).fullmatch, ids))


def _is_attribute(cells: list[str], ids: list[str]) -> bool:
    """Whether a column is unlike the ids: dates, weights, Unix times."""
    if all_match(_NOT_AN_ID, cells) or _are_unix_times(cells, ids):
        return bool(cells) and set(cells).isdisjoint(ids)
    fractions = any(not cell.isdigit() for cell in {*cells} - {*ids})
    return all_match(MEASURE, cells) and (fractions or not any(map(is_number, ids)))


def _uneven_lists(rows: Rows, width: int) -> bool:
    """Lists name each user once; an edge list with a few bad rows does not, or they fit nothing."""
    usual, odd = [row for row in rows if len(row) == width], [row for row in rows if len(row) != width]
    ids = {cell for row in usual for cell in row}
    if all(map(is_number, ids)) and not any(all(map(is_number, row)) for row in odd):
        return False
    if len(set(column(rows, 0))) < len(rows):
        return len(usual) < len(odd)
    strangers = ids.isdisjoint(cell for row in odd for cell in row[2:])
    return not (width == 2 and len(usual) >= 4 * len(odd) and strangers)


def _even_lists(request: Request, rows: Rows) -> bool:
    ids, extras = {cell for row in rows for cell in row[:2]}, [cell for row in rows for cell in row[2:]]
    once_each = len(set(column(rows, 0))) == len(rows)
    if all(map(is_number, extras)):
        few_values = len(set(extras)) * 10 <= len(rows) or (len(set(extras)) == 1 and len(rows) > 2)
        if not once_each or few_values or (len(rows) > 1 and set(extras) == {"1"}):
            return False
    elif ids.isdisjoint(extras):
        if not once_each:
            return False
    elif once_each:
        return True
    raise request.refusal(
        "ambiguous_shape",
        t"has {len(rows[0])} cells a row, which may be extra columns or lists; "
        t"give {AS_EDGES} (the first two columns are the follow) or {AS_LISTS}",
    )


def _check_first_two(request: Request, rows: Rows) -> None:
    """Refuses a table whose first columns look like a row number, a time or a label."""
    first, second, third = (column(rows, place) for place in range(3))
    linked, linked_later = len({*first} & {*second}), len({*second} & {*third})
    numeric = all(map(is_number, first))
    counting = numeric and linked_later > linked and sorted({*first}, key=lambda n: (len(n), n)) == first
    unlike = numeric and not any(map(is_number, second + third)) and 2 in id_columns(rows, 3)
    timed = _are_unix_times(first, second + third) or _are_unix_times(second, first + third)
    label = len({*second}) == 1 and not is_number(second[0]) and not linked and {*first} & {*third}
    if counting or unlike or timed or label or all_match("[-<=>]+", second):
        raise request.refusal(
            "ambiguous_columns",
            t"has no header, and its first two columns may not be the ids; {NAME_THE_COLUMNS}",
        )


def _is_like_matrix(rows: Rows) -> bool:
    """Only 0s and 1s, or numbers beside names that are along the top too."""
    named = {user for user in column(rows[1:], 0) if not is_number(user)} & {*rows[0][1:]}
    numbers = all_match(MEASURE, [cell for row in rows[1:] for cell in row[1:3]])
    return bool(named and numbers) or all(cell in ("0", "1") for row in rows for cell in row)


def holds_lists(request: Request, rows: Rows) -> bool:
    """Whether every cell after a row's first is someone whom the first follows."""
    widest, width = max(map(len, rows)), usual_width(rows)
    if widest <= 2 or id_columns(rows, max(width, 3))[:2] != [0, 1]:
        return False
    even = all(len(row) == widest for row in rows)
    if even and len(rows) > 2 and _is_like_matrix(rows):
        raise request.refusal(
            "ambiguous_shape",
            t"looks like a matrix; name the same users along its top and its side, or give {AS_EDGES}",
        )
    if even:
        _check_first_two(request, rows)
    ids = column(rows, 0) + column(rows, 1)
    if any(_is_attribute(column(rows, i), ids) for i in range(2, min(widest, max(width, 3), 10))):
        return False
    return _even_lists(request, rows) if even else _uneven_lists(rows, width)


def holds_list_cells(rows: Rows, *, plural: bool) -> bool:
    """Whether the second cells, such as `a,b,c` or `[a b]`, are lists and not ids."""
    users, cells = column(rows, 0), column(rows, 1)
    if all(cell[0] == "[" for cell in cells) and any(cell[-1] == "]" for cell in cells):
        return not any(user[0] == "[" for user in users)
    for mark in ",;| ":
        listed = [cell for cell in cells if mark in cell]
        if listed and not any(mark in user for user in users):
            items = {item.strip() for cell in listed for item in cell.split(mark)}
            if mark != " " and (plural or not any(f"{mark} " in cell for cell in listed)):
                return plural or len(set(users)) == len(users) or not items.isdisjoint(users)
            return all(map(is_number, filter(None, items))) or len(items & {*users}) * (
                4 if plural else 2
            ) >= len(items)
    return False


def is_matrix(top: Sequence[str], rows: Rows) -> bool:
    """Whether the users of the first column are also those along the top, with numbers between them."""
    users, across = [*map(normal_id, column(rows, 0))], [*map(normal_id, top[1:])]
    if len(users) < 2 or is_number(top[0]) or len({*users} & {*across}) < len(users):
        return False
    diagonal = {
        cell for row in rows if row and row[0] for cell in row[1 + across.index(normal_id(row[0])) :][:1]
    } - {
        "",
        "-",
        "NA",
    }
    cells = [cell for row in rows for cell in row[1:]]
    lists = not ({"0", "0.0", ""} & {*cells}) and {*cells} <= {*across, top[0]}
    # The index and the columns of a small data frame are numbered alike too.
    even = diagonal <= {"0", "0.0"} if is_number(across[0]) else len(diagonal) <= 2
    return all_match(rf"{MEASURE}|(?i:true|false|x|-|NA|)", cells) and even and not lists
