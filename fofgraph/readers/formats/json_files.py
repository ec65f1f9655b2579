"""Parses JSON documents: records, pairs, lists by user, nodes with links, and personal exports."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from fofgraph.readers.detect.header import is_unlike_ids
from fofgraph.readers.detect.names import named_pairs, twin_pair
from fofgraph.readers.detect.words import kind_named
from fofgraph.readers.formats.frames import frame_table
from fofgraph.readers.formats.graphs import network_table
from fofgraph.readers.formats.personal import personal_json
from fofgraph.readers.formats.records import column_of, decoder, keys_in, list_column, records_table
from fofgraph.readers.layout import SAMPLE_ROWS, Table
from fofgraph.readers.request import Request
from fofgraph.readers.source import Source


def read_json(source: Source) -> Table:
    request = source.request
    with request.parsing("JSON"):
        keyed = source.head.lstrip().startswith(b"{")  # where a key may be a user, a repeat would lose a list
        document = decoder(object_pairs_hook=_once_each if keyed else None).decode(source.text())
        if table := personal_json(source, document) or _document_table(request, document):
            return table
    raise request.refusal(
        "no_table",
        'is JSON, but holds no one list of follows; write it as [{"source": "a", "target": "b"}, ...] '
        'or {"a": ["b", "c"], ...}',
    )


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError(f"the key {Counter(key for key, _ in pairs).most_common(1)[0][0]!r} is there twice")
    return found


def _document_table(request: Request, document: Any) -> Table | None:
    if not isinstance(document, dict):
        return records_table("JSON", document, unit="record") if isinstance(document, list) else None
    values = document.values()
    tables = [key for key, value in document.items() if isinstance(value, list) and _has_records(value)]
    linking = [key for key in tables if key in ("links", "edges")] or [
        key for key in tables if key != "nodes"
    ]
    if len(linking) == 1:
        table = _node_link(request, document, [*map(_unwrapped, document[linking[0]])])
        return replace(table, holds=kind_named(linking[0]))
    if all(isinstance(value, str | None) for value in values) and named_pairs(list(document)):
        return records_table("JSON", [document], unit="record")
    lists = not tables and all(isinstance(value, list | None) for value in values)
    return mapping_table("JSON", document) if lists or _is_by_column(document) else None


def _has_records(items: list[Any]) -> bool:
    return any(isinstance(item, dict | list) for item in items[:1])


def _unwrapped(item: Any) -> Any:
    """Cytoscape keeps the fields of nodes and links under `data`."""
    wrapped = isinstance(item, dict) and [*item][:1] == ["data"] and isinstance(item["data"], dict)
    return item["data"] if wrapped else item


def _node_link(request: Request, document: dict[str, Any], links: list[Any]) -> Table:
    directed, listed = document.get("directed"), document.get("nodes")
    undirected = not directed if isinstance(directed, bool) else None
    nodes = (
        [_unwrapped(node) for node in listed if isinstance(node, dict)] if isinstance(listed, list) else []
    )
    keys = keys_in(links[:SAMPLE_ROWS]) if all(isinstance(link, dict) for link in links) else []
    if not nodes or len(pairs := named_pairs(keys)) != 1:
        users = column_of("id", [node["id"] for node in nodes if "id" in node]).to_frame()
        return records_table("JSON", links, unit="record", undirected=undirected, nodes=users)
    source, target = (keys[place] for place in pairs[0])
    edges = [(link.pop(source, None), link.pop(target, None), link) for link in links]
    # Links give their nodes by id, by name, or by place.
    label, ends = (
        "id" if any("id" in node for node in nodes) else "name",
        {end for e in edges for end in e[:2]},
    )
    names, places = [node.get(label) for node in nodes], [*map(str, range(len(nodes)))]
    by_place = ends <= {*places} and ends.isdisjoint(names) and not (label == "id" and {*names} & {*places})
    keyed = dict(zip(places if by_place else names, nodes, strict=True))
    return network_table(request, "node-link JSON", keyed, edges, undirected, labels=[label] * by_place)


def _is_by_column(lists: Mapping[Any, Any]) -> bool:
    """Whether the keys name columns, as pandas writes them, and are not users like those in the lists."""
    keys, values = [*map(str, lists)], lists.values()
    if len(keys) > 50 or not all(
        hasattr(value, "__len__") and not isinstance(value, str) for value in values
    ):
        return False
    cells = [[*map(str, value)][:100] for value in values]
    named = named_pairs(keys) or (twin_pair(keys) and is_unlike_ids(keys, cells))
    return bool(named) and len({*map(len, values)}) == 1


def mapping_table(format_name: str, lists: Mapping[Any, Any]) -> Table:
    """Of columns by their names, or of lists by their users."""
    if _is_by_column(lists):
        columns = {str(key): each.values() if isinstance(each, dict) else each for key, each in lists.items()}
        return frame_table(
            format_name, pl.DataFrame([column_of(key, [*each]) for key, each in columns.items()])
        )
    frame = pl.DataFrame([column_of("0", [*lists]), list_column("1", lists.values())])
    return frame_table(
        format_name, frame, unit="key", ids=(0, 1), direction="each key {verb} the ids in its list"
    )
