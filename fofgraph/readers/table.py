"""The layout of a table, from the options, its header and a sample of its rows."""

import re
from dataclasses import replace

from fofgraph.base.text import cited
from fofgraph.graph.graph import KINDS
from fofgraph.readers.columns import NOT_A_FOLLOW, Rows, chosen, chosen_ids, column
from fofgraph.readers.layout import TableLayout
from fofgraph.readers.names import name_of, time_column
from fofgraph.readers.part import Request
from fofgraph.readers.times import NO_VALUE, formats_for

EXPORT_KINDS = (*KINDS, "setting")
_ENDINGS = ("deletedat", "unfollowedat", "removedat", "endedat")


def _with_time(request: Request, layout: TableLayout, rows: Rows) -> TableLayout:
    """Dates in a column that was not asked for are kept only if they can be read in just one way."""
    reading, names = request.reading, list(layout.names)
    if reading.time_column == "none" or request.kind != "follow":
        return layout
    asked = chosen(request, "--time-column", reading.time_column, names, layout.width)
    place = time_column(names) if asked is None else asked
    if asked is not None and asked in (layout.source, layout.target):
        raise request.refusal(f"has ids in column {asked + 1}; give --time-column another")
    if place is None or place in (layout.source, layout.target):
        return layout
    formats = [reading.time_format] if reading.time_format else formats_for(column(rows, place))
    if len(formats) == 1:
        return replace(layout, time=place, time_format=formats[0])
    if asked is None:
        return layout
    raise request.refusal(
        f"has times such as {cited(column(rows, place)[0])}, which can be read in "
        f"{'two ways' if formats else 'no known way'}; give --time-format, such as %d/%m/%Y"
    )


def _export(names: list[str], rows: Rows, width: int) -> TableLayout | None:
    plain = [name.lower() for name in names]
    if not {"kind", "source", "target"} <= set(plain):
        return None
    kind, source, target = map(plain.index, ("kind", "source", "target"))
    if rows and set(EXPORT_KINDS).isdisjoint(map(str.lower, column(rows, kind))):
        return None
    return TableLayout(source=source, target=target, kind=kind, width=width, names=tuple(names))


def _stated_direction(request: Request, layout: TableLayout, rows: Rows) -> bool | None:
    """Refuses blocks that would be loaded as follows, and heeds Gephi's Type column."""
    if request.kind != "follow" or request.reading.source_column is not None:
        return None
    names = [*map(name_of, layout.names)]
    kinds = [i for i in range(layout.width) if (names[i].is_kind if i < len(names) else not names)]
    said = {
        cell.lower() for i in kinds if i not in (layout.source, layout.target) for cell in column(rows, i)
    }
    said |= {names[i].core for i in (layout.source, layout.target or 0) if names}
    ended = [
        layout.names[i]
        for i, name in enumerate(names)
        if name.plain in _ENDINGS and {*column(rows, i)} - {*NO_VALUE}
    ]
    if odd := min([*filter(NOT_A_FOLLOW.fullmatch, said), *ended], default=None):
        raise request.refusal(
            f"has rows that are not follows ({cited(odd)}); keep those for `add KIND --from`, "
            "or load every row as a follow by giving --source-column and --target-column"
        )
    if {"directed", "undirected"} <= said and not request.reading.undirected:
        raise request.refusal(
            "mixes directed and undirected rows; write the latter both ways, or give --undirected"
        )
    return True if "undirected" in said else None


def _has_lists(names: list[str], rows: Rows, source: int, target: int | None) -> bool:
    """Whether a column such as `friends` has cells such as `a, b`."""
    sides = [(source, target), (target, source)] if names and target is not None else []
    marked = {place: any(re.search(r"^\[|[,;|]", cell) for cell in column(rows, place)) for place, _ in sides}
    return any(
        name_of(names[listed]).is_plural and marked[listed] and not marked[other] for listed, other in sides
    )


def table_of(request: Request, names: list[str], rows: Rows, width: int, free: list[int]) -> TableLayout:
    """`free` are the columns whose cells could be ids, for a table whose names do not tell."""
    if request.reading.source_column is None and (export := _export(names, rows, width)):
        return _with_time(request, export, rows)
    free = [
        place
        for place in free
        if not names or (place < len(names) and not name_of(names[place]).is_attribute)
    ]
    source, target = chosen_ids(request, names, width, free)
    layout = TableLayout(
        source=source,
        target=target,
        width=width,
        names=tuple(names),
        lists=_has_lists(names, rows, source, target),
    )
    return replace(_with_time(request, layout, rows), undirected=_stated_direction(request, layout, rows))


def described(layout: TableLayout) -> str:
    """Who follows whom, and what else is kept, as the `direction` of a Part."""

    def called(place: int) -> str:
        name = f" ({cited(layout.names[place])})" if place < len(layout.names) else ""
        return f"column {place + 1}{name.replace('{', '{{').replace('}', '}}')}"

    if layout.target is None:
        return f"the ids are in {called(layout.source)}"
    pair = f"{called(layout.source)} {{verb}} {called(layout.target)}"
    if layout.time is not None:
        return f"{pair}, with times from {called(layout.time)}"
    if (unread := time_column(list(layout.names))) is not None:
        return f"{pair}; the times in {called(unread)} are not kept (see --time-column and --time-format)"
    return f"{pair}; other columns are not kept (--time-column keeps times)" if layout.width > 2 else pair
