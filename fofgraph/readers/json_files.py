"""Reads JSON documents: records, pairs, lists by user, and nodes with links."""

from dataclasses import replace
from itertools import chain
from typing import Any

import polars as pl

from fofgraph.readers.frames import frame_part
from fofgraph.readers.header import is_unlike_ids
from fofgraph.readers.layout import TableLayout
from fofgraph.readers.names import named_pairs, twin_pair
from fofgraph.readers.part import Part, Request, numbered
from fofgraph.readers.records import column_of, decoder, once_each, records_part, text_of
from fofgraph.readers.source import Source

_SHAPES = 'write it as [{"source": "a", "target": "b"}, ...] or {"a": ["b", "c"], ...}'


def _node_names(nodes: Any) -> tuple[pl.Series, bool]:
    """And whether links give nodes by their places, as they do where nodes have no `id`."""
    records = (
        [_unwrapped(node) for node in nodes if isinstance(node, dict)] if isinstance(nodes, list) else []
    )
    by_place = not any("id" in record for record in records)
    names = pl.Series(
        "source", [text_of(record.get("name" if by_place else "id")) for record in records], pl.String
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
        [
            pl.Series("source", list(document), pl.String),
            column_of("target", [value or [] for value in values]),
        ]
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
        and is_unlike_ids(keys, [[*filter(None, map(text_of, value))][:100] for value in values])
    )


def read_json(source: Source) -> Part:
    request = source.request
    with request.parsing("JSON"):
        keyed = source.head.lstrip().startswith(b"{")  # where a key may be a user, a repeat would lose a list
        document = decoder(object_pairs_hook=once_each if keyed else None).decode(source.text())
    if isinstance(document, dict):
        return _object_part(request, document)
    if not isinstance(document, list):
        raise request.refusal(f"is JSON, but holds no list of follows; {_SHAPES}")
    return records_part(request, document)
