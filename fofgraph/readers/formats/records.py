"""Values of Python and of JSON as a table, with no number rounded on the way."""

import json
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import partial
from itertools import chain
from numbers import Integral, Real
from typing import Any

import numpy as np
import polars as pl

from fofgraph.readers.formats.frames import frame_table
from fofgraph.readers.layout import Table

_MOST_KEYS = 500


def _float_text(number: Any) -> str | None:
    """One that may have been rounded comes out in a form that is refused as a ruined id."""
    exact = abs(float(number)) < (2**24 if getattr(number, "itemsize", 8) < 8 else 2**53)
    return None if number != number else str(number).removesuffix(".0") if exact else f"{float(number):.16e}"


decoder = partial(
    json.JSONDecoder,
    parse_int=str,
    parse_float=lambda text: _float_text(float(text)),
    parse_constant=lambda _: None,
)
parse_json = decoder().decode


def is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _text(value: Any) -> str | None:
    if type(value) in (str, int):
        return str(value)
    if value is None or isinstance(value, bool | dict | list):
        return None
    if isinstance(value, Real) and not isinstance(value, Integral):
        return _float_text(value)
    return value.decode() if isinstance(value, bytes) else str(value)


def list_column(name: str, values: Iterable[Any]) -> pl.Series:
    lists = [
        [*map(_text, each if is_collection(each) else [] if each is None else [each])] for each in values
    ]
    return pl.Series(name, lists, pl.List(pl.String))


def column_of(name: str, values: Sequence[Any]) -> pl.Series:
    """Text, booleans or lists. A tuple is one id, as in NetworkX."""
    types = set(map(type, values)) - {type(None)}
    if any(issubclass(each, list | Set | np.ndarray) for each in types):
        return list_column(name, values)
    if types == {bool}:
        return pl.Series(name, values, pl.Boolean)
    return pl.Series(name, values if types == {str} else map(_text, values), pl.String)


def flat(record: Any) -> dict[str, Any]:
    """A record by its keys, a pair by its places; `{"user": {"id": 7}}` has the key `user.id`."""
    if not isinstance(record, Mapping):
        record = dict(enumerate(record if isinstance(record, list | tuple) else [record]))
    found: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            found |= {f"{key}.{name}": inner for name, inner in value.items()}
        else:
            found[str(key)] = value
    return found


def keys_in(records: Iterable[Mapping[Any, Any]]) -> list[Any]:
    return list(dict.fromkeys(chain.from_iterable(records)))[:_MOST_KEYS]


def columns_of(records: Sequence[Mapping[Any, Any]], keys: Mapping[str, Any]) -> list[pl.Series]:
    """`keys` has the key of each column, by its name."""
    return [column_of(name, [record.get(key) for record in records]) for name, key in keys.items()]


def records_table(format_name: str, records: Iterable[Any], **fields: Any) -> Table:
    """Of records, or of pairs that may have further values."""
    rows = [*map(flat, records)]
    keys = keys_in(rows)
    frame = pl.DataFrame(columns_of(rows, {key: key for key in keys}))
    if keys[:2] == ["0", "1"] and any("." in key for key in keys):  # pairs with a dictionary of attributes
        fields["names"] = ["source", "target", *(key.partition(".")[2] or key for key in keys[2:])]
    return frame_table(format_name, frame, **fields)
