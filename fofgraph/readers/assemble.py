"""Joins what was read from each input into one graph."""

import os
from collections import Counter
from collections.abc import Iterator
from typing import Any

from fofgraph.base.progress import Progress
from fofgraph.base.text import cited
from fofgraph.errors import InputError
from fofgraph.graph.graph import Kind
from fofgraph.readers.dataset import Dataset
from fofgraph.readers.formats import read_source
from fofgraph.readers.lookalikes import check_case, check_numbers
from fofgraph.readers.memory import read_object
from fofgraph.readers.options import Reading
from fofgraph.readers.part import NO_ROWS, Part, Request
from fofgraph.readers.paths import inputs_in
from fofgraph.readers.rows import Collector
from fofgraph.readers.source import opened
from fofgraph.readers.totals import check_size_line, check_total_row

Parts = dict[str, Part]

_VERBS = {"follow": "follows", "block": "blocks", "dismiss": "dismisses"}


def _paths_in(data: Any) -> list[Any] | None:
    given = list(data) if isinstance(data, list | tuple) and data else [data]
    return given if all(isinstance(path, str | os.PathLike) for path in given) else None


def _collect(collector: Collector, data: Any, reading: Reading, progress: Progress) -> Parts:
    parts = {}
    if (paths := _paths_in(data)) is None:
        request = Request("The data", collector.kind, reading)
        try:
            return {"the data": collector.add(request, read_object(request, data))}
        except UnicodeError:
            raise request.refusal("has an id that is not valid Unicode text; decode it first") from None
    for found in inputs_in(paths):
        request = Request(found.name, collector.kind, reading)
        with opened(request, found.path, progress) as source:
            parts[found.name] = collector.add(request, read_source(source, found.owner))
    return parts


def _undirected(parts: Parts, reading: Reading) -> bool:
    """Friendships in one file and follows in another cannot be told apart afterwards."""
    if reading.undirected:
        return True
    friendships = [name for name, part in parts.items() if part.undirected]
    as_flag = any(parts[name].is_export for name in friendships)
    says = {name: part.undirected for name, part in parts.items() if part.direction != NO_ROWS}
    others = [name for name, said in says.items() if said is False or (said is None and not as_flag)]
    if friendships and others:
        raise InputError(
            f"{friendships[0]} holds friendships, and {others[0]} does not say that it does; "
            "give --undirected, or load them apart."
        )
    return bool(friendships)


def _check_columns_agree(parts: Parts, reading: Reading) -> None:
    """A file that was split has its header in the first piece alone."""
    tables = {name: part.layout for name, part in parts.items() if part.layout and part.is_delimited}
    bare = {
        (layout.width, layout.source, layout.target): name
        for name, layout in tables.items()
        if not layout.names
    }
    for name, layout in tables.items():
        for (width, *ids), other in bare.items():
            if layout.names and width == layout.width and ids != [layout.source, layout.target]:
                raise InputError(
                    f"{other} has no header, and that of {name} puts the ids in other columns than its first two; "
                    "give --source-column and --target-column by number."
                )
    lists = [name for name, part in parts.items() if part.is_delimited and part.layout is None]
    wide = [name for (width, *_), name in bare.items() if width > 2]
    if lists and wide and reading.input_format is None:
        raise InputError(
            f"{lists[0]} looks like lists, but {wide[0]} like a table with extra columns; set --input-format."
        )


def _check_owners(parts: Parts) -> None:
    owners = {part.owner for part in parts.values()}
    if len(owners) == 1 and (owner := owners.pop()):
        raise InputError(
            f"These are the follows of {cited(owner)} alone, and suggestions come from whom their friends follow; "
            "give the exports of those friends too, each as OWNER=FILE."
        )


def _accounts(parts: Parts, kind: Kind, reading: Reading) -> tuple[str, ...]:
    """A sentence for each way in which inputs were read."""
    verb = _VERBS.get(kind, "")
    verb = f"is {verb.removesuffix('s').removesuffix('e')}ed by" if reading.reverse else verb
    ways = {name: f"as {part.format}: {part.direction.format(verb=verb)}" for name, part in parts.items()}
    firsts = {way: name for name, way in reversed(ways.items())}
    more = {way: f" and {number - 1:,} more" * (number > 1) for way, number in Counter(ways.values()).items()}
    return tuple(f"Read {firsts[way]}{more[way]} {way}." for way in more)


def assemble(kind: Kind, data: Any, reading: Reading, progress: Progress, *, whole: bool) -> Dataset:
    """With `whole`, the data is a graph of its own: it has users, and an export's exclusions come along."""
    collector = Collector(kind, every_kind=whole)
    data = list(data) if isinstance(data, Iterator) and not hasattr(data, "read") else data
    parts = _collect(collector, data, reading, progress)
    if whole:
        _check_owners(parts)
    _check_columns_agree(parts, reading)
    undirected = _undirected(parts, reading)
    case = reading.case_given({part.case for part in parts.values() if part.case})
    if not collector.batches and _paths_in(data) and not any(part.is_export for part in parts.values()):
        skipped = f" but {collector.bad_rows:,} bad" if collector.bad_rows else ""
        raise InputError(
            f"{next(iter(parts))} is empty: it has no rows{skipped}; check that it is the right file."
        )
    with progress.step("Numbering the users"):
        graph, dropped = collector.build(undirected, fold_case=case == "fold")
    if case is None:
        check_case(graph.ids)
    if case != "keep" and not all(part.is_export for part in parts.values()):
        check_numbers(graph.ids)
    if any(part.is_delimited and not part.is_export for part in parts.values()):
        check_total_row(graph, collector.rows)
        bare = not any(part.layout is None or part.layout.names for part in parts.values())
        if bare and collector.sample and reading.header is None and not reading.skip_lines:
            check_size_line(graph, collector.rows, collector.sample[0])
    return Dataset(
        graph=graph,
        rows=collector.rows,
        repeats=dropped.repeats,
        self_follows=dropped.self_follows,
        bad_rows=collector.bad_rows,
        sample=tuple(collector.sample),
        states_direction=reading.directed or undirected or any(p.undirected is False for p in parts.values()),
        states_case=case is not None,
        readings=_accounts(parts, kind, reading),
    )
