"""JSON values as a table, with no number rounded on the way."""

import json
from collections import Counter
from functools import partial
from typing import Any

import polars as pl

from fofgraph.readers.frames import frame_part, roles_in
from fofgraph.readers.layout import TableLayout
from fofgraph.readers.part import NO_ROWS, Part, Request
from fofgraph.readers.table import table_of


def _float_text(written: str) -> str:
    """A whole float as an integer if it is exact, and else in a form that is refused as ruined."""
    number = float(written)
    return f"{number:.16e}" if abs(number) >= 2**53 else str(int(number)) if number.is_integer() else written


def once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError(f"the key {Counter(key for key, _ in pairs).most_common(1)[0][0]!r} is there twice")
    return found


# Numbers stay text, so that none is rounded.
decoder = partial(json.JSONDecoder, parse_int=str, parse_float=_float_text, parse_constant=lambda _: None)
parse_json = decoder().decode


def text_of(value: Any) -> str | None:
    return value if isinstance(value, str) else None


def column_of(role: str, values: list[Any]) -> pl.Series:
    if role != "time" and any(isinstance(value, list) for value in values):
        lists = [
            [*map(text_of, value)] if isinstance(value, list) else [] if value is None else [text_of(value)]
            for value in values
        ]
        return pl.Series(role, lists, pl.List(pl.String))
    return pl.Series(role, map(text_of, values), pl.String)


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


def records_layout(request: Request, records: list[Any]) -> tuple[TableLayout, dict[str, str]]:
    """The layout, and the key of each role."""
    flat = [_flat(record) for record in records[:1000]]
    keys = list(
        {key: None for record in flat for key, value in record.items() if not isinstance(value, dict)}
    )[:500]
    rows = [[text_of(record.get(key)) or "" for key in keys] for record in flat]
    named = any(isinstance(record, dict) for record in records[:1000])
    layout = table_of(request, keys if named else [], rows, len(keys), list(range(len(keys))))
    return layout, {role: keys[place] for role, place in roles_in(layout).items()}


def records_frame(records: list[Any], keys: dict[str, str]) -> pl.DataFrame:
    flat = [_flat(record) for record in records]
    return pl.DataFrame([column_of(role, [record.get(key) for record in flat]) for role, key in keys.items()])


def records_part(request: Request, records: list[Any], format_name: str = "JSON") -> Part:
    if not records:
        return Part(format_name, NO_ROWS, [])
    layout, keys = records_layout(request, records)
    return frame_part(format_name, request, layout, [records_frame(records, keys)], "record")
