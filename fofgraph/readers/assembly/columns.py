"""Decides what each column of a table is, from the options, its header and a sample of its rows."""

import re
from dataclasses import replace

from fofgraph.base.text import cited
from fofgraph.errors import Option
from fofgraph.graph.graph import KINDS
from fofgraph.graph.rules import Rule
from fofgraph.readers.assembly.meaning import check_names, watched_columns
from fofgraph.readers.detect.names import name_of, named_pairs, place_in, time_column, twin_pair
from fofgraph.readers.detect.shape import id_columns
from fofgraph.readers.layout import EXPORT_HEADER, Layout, Table, column
from fofgraph.readers.request import NAME_THE_COLUMNS, Request
from fofgraph.readers.values import formats_for, time_format_of


def layout_of(request: Request, table: Table) -> Layout:
    reading = request.reading
    layout = Layout(
        request=request,
        source=0,
        target=None,
        names=table.names,
        undirected=table.undirected,
        text=table.text,
    )
    rules = tuple(_placed(request, table, rule) for rule in reading.rules())
    if reading.source_column is None and _is_export(table):
        kind, source, target = ([*map(str.lower, table.names)].index(name) for name in EXPORT_HEADER[:3])
        return _with_time(replace(layout, kind=kind, source=source, target=target, rules=rules), table)
    source, other = _ids(request, table)
    layout = _with_time(replace(layout, source=source, target=other, rules=rules), table)
    check_names(layout, table)
    return replace(layout, lists=_list_column(table, source, other), watched=watched_columns(layout, table))


def _is_export(table: Table) -> bool:
    """By its header alone if that is exactly an export's, and else by its kinds too."""
    names = tuple(name.lower() for name in table.names)
    if table.ids or not {*EXPORT_HEADER[:3]} <= {*names}:
        return False
    kinds = {*map(str.lower, column(table.sample, names.index("kind")))}
    return names == EXPORT_HEADER or not table.sample or not kinds.isdisjoint([*KINDS, "setting", "erased"])


def _chosen(request: Request, table: Table, option: str, wanted: str) -> int:
    """The column that an option gives by its name or number."""
    if re.fullmatch("[0-9]{1,9}", wanted := str(wanted)) and 1 <= int(wanted) <= table.width:
        return int(wanted) - 1
    if (place := place_in(table.names, wanted)) is not None:
        return place
    there = f"one of {_listed(table)}, or " if table.names else ""
    raise request.refusal(
        "unknown_column",
        t"has no column {cited(wanted)}; give {Option(option)} {there}a number from 1 to {table.width}",
        column=wanted,
        columns=list(table.names),
    )


def _listed(table: Table) -> str:
    return ", ".join([*map(cited, table.names[:12]), *["..."] * (len(table.names) > 12)])


def _placed(request: Request, table: Table, rule: Rule) -> tuple[int, Rule, str | None]:
    place = _chosen(request, table, "keep", rule.column)
    return place, rule, time_format_of(request, column(table.sample, place)) if rule.date else None


def _ids(request: Request, table: Table) -> tuple[int, int | None]:
    source, target = (
        None
        if (wanted := getattr(request.reading, option)) is None
        else _chosen(request, table, option, wanted)
        for option in ("source_column", "target_column")
    )
    if table.ids and source is None and target is None:
        if table.ids[1] is not None and not request.pairs:
            raise request.refusal(
                "ambiguous_columns", "holds pairs, where single ids are needed; give one id a line"
            )
        return table.ids
    places = id_columns(table.sample, table.width) if table.sample else range(table.width)
    free = [place for place in places if not (table.names and name_of(table.names[place]).is_attribute)]
    if not request.pairs:
        given = target if source is None else source
        return _single(request, table, free) if given is None else given, None
    if source is None:
        return (
            _pair(request, table, free) if target is None else (_other(request, table, target, free), target)
        )
    if source == target:
        raise request.refusal("ambiguous_columns", t"needs two different columns; {NAME_THE_COLUMNS}")
    return source, _other(request, table, source, free) if target is None else target


def _pair(request: Request, table: Table, free: list[int]) -> tuple[int, int]:
    """By the header if there is one; `free` are the columns that could hold ids."""
    pairs = named_pairs(table.names) or [*filter(None, [twin_pair(table.names)])]
    if len(pairs) == 1:
        return pairs[0]
    if not table.names and len(free) >= 2:
        return free[0], free[1]
    if len(free) == 2:
        first, second = (name_of(table.names[place]) for place in free)
        if first.is_target != second.is_target or first.is_source != second.is_source:
            return (free[1], free[0]) if first.is_target or second.is_source else (free[0], free[1])
        if first.is_thing or not second.is_known:
            return (free[1], free[0]) if first.is_thing else (free[0], free[1])
    found = f"has the columns {_listed(table)}, which" if table.names else "has rows that"
    raise request.refusal(
        "ambiguous_columns",
        t"{found} do not say who follows whom; {NAME_THE_COLUMNS}",
        columns=list(table.names),
    )


def _other(request: Request, table: Table, given: int, free: list[int]) -> int:
    """The partner of the one column that an option names."""
    partners = [a + b - given for a, b in named_pairs(table.names) if given in (a, b)]
    if len(others := partners or [place for place in free if place != given]) != 1:
        raise request.refusal(
            "ambiguous_columns", t"has no one column to go with the one that was named; {NAME_THE_COLUMNS}"
        )
    return others[0]


def _single(request: Request, table: Table, free: list[int]) -> int:
    people = [place for place, name in enumerate(table.names) if name_of(name).is_person]
    named = [place for place in people if name_of(table.names[place]).plain != "name"] or people
    if len(found := free if named_pairs(table.names) else named or free) != 1:
        raise request.refusal(
            "ambiguous_columns",
            t"does not have just one column of ids; choose it with {Option('source_column')}",
        )
    return found[0]


def _with_time(layout: Layout, table: Table) -> Layout:
    """Dates in a column that was not asked for are kept only if they can be read in just one way."""
    request, asked = layout.request, layout.request.reading.time_column
    if asked == "none" or request.kind != "follow":
        return layout
    place = time_column(table.names) if asked is None else _chosen(request, table, "time_column", asked)
    if asked is not None and place in (layout.source, layout.target):
        raise request.refusal(
            "ambiguous_columns",
            t"has ids in column {cited(str(asked))}; give {Option('time_column')} another",
        )
    if place is None or place in (layout.source, layout.target):
        return layout
    sample = column(table.sample, place)
    if asked is None and not request.reading.time_format and len(formats_for(sample)) != 1:
        return layout
    return replace(layout, time=place, time_format=time_format_of(request, sample))


def _list_column(table: Table, source: int, target: int | None) -> int | None:
    """One such as `friends` with cells such as `a, b`."""
    if target is None or not table.names or table.ids:
        return None
    listed = [
        place
        for place in (source, target)
        if any(re.search(r"^\[|[,;|]|^None$", cell) for cell in column(table.sample, place))
    ]
    return listed[0] if len(listed) == 1 and name_of(table.names[listed[0]]).is_plural else None
