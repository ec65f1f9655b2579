"""Reads JSON and JSON Lines: records, pairs, lists by user, and nodes with links."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import polars as pl

from fofgraph.model.layout import TableLayout
from fofgraph.readers.cells import TEXT, lines_of
from fofgraph.readers.columns import table_of
from fofgraph.readers.frames import frame_part, roles_in
from fofgraph.readers.header import is_unlike_ids
from fofgraph.readers.names import named_pairs, twin_pair
from fofgraph.readers.part import NO_ROWS, Part, Request, numbered
from fofgraph.readers.source import Source

_SHAPES = 'write it as [{"source": "a", "target": "b"}, ...] or {"a": ["b", "c"], ...}'


def _float_text(written: str) -> str:
    """A whole float as an integer if it is exact, and else in a form that is refused as ruined."""
    number = float(written)
    return f"{number:.16e}" if abs(number) >= 2**53 else str(int(number)) if number.is_integer() else written


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError(f"the key {Counter(key for key, _ in pairs).most_common(1)[0][0]!r} is there twice")
    return found


# Numbers stay text, so that none is rounded.
_decoder = partial(json.JSONDecoder, parse_int=str, parse_float=_float_text, parse_constant=lambda _: None)
parse_json = _decoder().decode


def _text(value: Any) -> str | None:
    return value if isinstance(value, str) else None


def _column(role: str, values: list[Any]) -> pl.Series:
    if role != "time" and any(isinstance(value, list) for value in values):
        lists = [
            [*map(_text, value)] if isinstance(value, list) else [] if value is None else [_text(value)]
            for value in values
        ]
        return pl.Series(role, lists, pl.List(pl.String))
    return pl.Series(role, map(_text, values), pl.String)


def _flat(record: Any) -> dict[str, Any]:
    """A record by its keys, a pair by its places; `{"user": {"id": 7}}` has the key `user.id`."""
    if not isinstance(record, dict):
        return {
            str(place): value for place, value in enumerate(record if isinstance(record, list) else [record])
        }
    nested = [(key, inner) for key, inner in record.items() if isinstance(inner, dict)]
    return (
        record | {f"{key}.{name}": value for key, inner in nested for name, value in inner.items()}
        if nested
        else record
    )


def _layout(request: Request, records: list[Any]) -> tuple[TableLayout, dict[str, str]]:
    """The layout, and the key of each role."""
    flat = [_flat(record) for record in records[:1000]]
    keys = list(
        {key: None for record in flat for key, value in record.items() if not isinstance(value, dict)}
    )[:500]
    rows = [[_text(record.get(key)) or "" for key in keys] for record in flat]
    named = any(isinstance(record, dict) for record in records[:1000])
    layout = table_of(request, keys if named else [], rows, len(keys), list(range(len(keys))))
    return layout, {role: keys[place] for role, place in roles_in(layout).items()}


def _frame(records: list[Any], keys: dict[str, str]) -> pl.DataFrame:
    flat = [_flat(record) for record in records]
    return pl.DataFrame([_column(role, [record.get(key) for record in flat]) for role, key in keys.items()])


def records_part(request: Request, records: list[Any], format_name: str = "JSON") -> Part:
    if not records:
        return Part(format_name, NO_ROWS, [])
    layout, keys = _layout(request, records)
    return frame_part(format_name, request, layout, [_frame(records, keys)], "record")


def _node_names(nodes: Any) -> tuple[pl.Series, bool]:
    """And whether links give nodes by their places, as they do where nodes have no `id`."""
    records = (
        [_unwrapped(node) for node in nodes if isinstance(node, dict)] if isinstance(nodes, list) else []
    )
    by_place = not any("id" in record for record in records)
    names = pl.Series(
        "source", [_text(record.get("name" if by_place else "id")) for record in records], pl.String
    )
    return (
        (names.clear(), False)
        if by_place and (names.null_count() or names.is_duplicated().any())
        else (names, by_place)
    )


def _unwrapped(item: Any) -> Any:
    """Cytoscape keeps the fields of nodes and links under `data`."""
    return (
        item["data"]
        if isinstance(item, dict) and [*item][:1] == ["data"] and isinstance(item["data"], dict)
        else item
    )


def _node_link(request: Request, document: dict[str, Any], links: list[Any]) -> Part:
    part = records_part(request, [*map(_unwrapped, links)], "node-link JSON")
    names, by_place = _node_names(document.get("nodes"))
    batches = part.batches
    if by_place and not names.str.contains("^[0-9]+$").any():
        named = pl.selectors.by_name("source", "target", require_all=False).replace(
            [*map(str, range(len(names)))], names
        )
        batches = (batch.with_columns(named) for batch in batches) if len(names) else batches
    users = numbered(names.to_frame())
    directed = document.get("directed")
    undirected = not directed if isinstance(directed, bool) else part.undirected
    return replace(part, batches=chain(batches, [users]), undirected=undirected)


def _object_part(request: Request, document: dict[str, Any]) -> Part:
    values = list(document.values())
    tables = {
        key: value
        for key, value in document.items()
        if isinstance(value, list) and any(isinstance(item, dict | list) for item in value[:1])
    }
    linking = [key for key in tables if key in ("links", "edges")] or [
        key for key in tables if key != "nodes"
    ]
    if len(linking) == 1:
        return _node_link(request, document, tables[linking[0]])
    if all(isinstance(value, str | None) for value in values) and named_pairs(list(document)):
        return records_part(request, [document])
    if _is_by_column(document):
        columns = [[*value.values()] if isinstance(value, dict) else value for value in values]
        return records_part(
            request, [dict(zip(document, row, strict=True)) for row in zip(*columns, strict=True)]
        )
    if tables or not all(value is None or isinstance(value, list) for value in values):
        raise request.refusal(f"is JSON, but holds no one list of follows; {_SHAPES}")
    frame = pl.DataFrame(
        [pl.Series("source", list(document), pl.String), _column("target", [value or [] for value in values])]
    )
    part = frame_part("JSON", request, TableLayout(source=0, target=1, width=2), [frame], "key")
    return replace(part, direction="each key {verb} the ids in its list")


def _is_by_column(document: dict[str, Any]) -> bool:
    """Whether the keys name columns, as pandas writes them, and are not users like those in the lists."""
    keys, values = list(document), document.values()
    if (
        len(keys) > 50
        or not all(isinstance(value, list | dict) for value in values)
        or len({*map(len, values)}) != 1
    ):
        return False
    return bool(named_pairs(keys)) or (
        twin_pair(keys) is not None
        and is_unlike_ids(keys, [[*filter(None, map(_text, value))][:100] for value in values])
    )


def read_json(source: Source) -> Part:
    request = source.request
    with request.parsing("JSON"):
        keyed = source.head.lstrip().startswith(b"{")  # where a key may be a user, a repeat would lose a list
        document = _decoder(object_pairs_hook=_once_each if keyed else None).decode(source.text())
    if isinstance(document, dict):
        return _object_part(request, document)
    if not isinstance(document, list):
        raise request.refusal(f"is JSON, but holds no list of follows; {_SHAPES}")
    return records_part(request, document)


def _parsed_or_none(line: str) -> Any:
    try:
        return parse_json(line)
    except (ValueError, RecursionError):
        return None


def is_json_lines(head: bytes) -> bool:
    lines = head.splitlines()
    first, *others = [line for line in lines if line.strip()] or [b""]
    return bool(others) and isinstance(_parsed_or_none(first.decode()), dict | list)


def _plain_records(block: bytes, lines: pl.DataFrame, keys: dict[str, str]) -> pl.DataFrame | None:
    """By Polars, if the values are strings and integers: it would make text of any other, rounded or not."""
    unusual = "|".join(
        rf'"{pl.escape_regex(key.split(".")[0])}"\s*:\s*(?:[\[{{tf]|-?[0-9]+[.eE])' for key in keys.values()
    )
    if lines["text"].str.contains(rf"^[^{{]|\\u[dD0]|{unusual}").any():
        return None
    try:
        table = pl.read_ndjson(block, schema=dict.fromkeys(keys.values(), pl.String))
    except pl.exceptions.PolarsError:
        return None
    return (
        table.select(pl.nth(place).alias(role) for place, role in enumerate(keys))
        if len(table) == len(lines)
        else None
    )


def _json_lines(block: bytes) -> tuple[pl.DataFrame, int]:
    lines = lines_of(block)
    return lines.filter(TEXT.str.contains(r"\S")), len(lines)


def read_json_lines(source: Source) -> Part:
    sample = [*filter(None, map(_parsed_or_none, _json_lines(b"\n" + source.head)[0]["text"].head(1000)))]
    if not sample:
        raise source.request.refusal("does not start with lines of JSON; check it, or set --input-format")
    layout, keys = _layout(source.request, sample)

    def frames() -> Iterator[pl.DataFrame]:
        lines_before = 0
        for block in source.blocks():
            lines, count = _json_lines(block)
            if (frame := _plain_records(block, lines, keys)) is None:
                records = [_parsed_or_none(line) for line in lines["text"]]
                faults = ["it is not a JSON record" if record is None else None for record in records]
                frame = _frame(records, keys).with_columns(pl.Series("fault", faults, pl.String))
            yield frame.with_columns(lines["line"] + lines_before)
            lines_before += count

    return frame_part("JSON Lines", source.request, layout, frames(), "line")
