"""Turns tables of profiles and avoided groups into arrays."""

import json

import numpy as np
import polars as pl

from fofgraph.graph.build.ordering import numbered_in_order
from fofgraph.graph.graph import Kind
from fofgraph.graph.ids import Ids
from fofgraph.graph.links import Links, Numbers
from fofgraph.graph.profiles import BOOLEAN, DATE, FLOAT, INTEGER, TEXT, Column, Profiles
from fofgraph.graph.values import GROUP, MAX_TEXT_LENGTH, NAME, checked_column, profile_value

_WIDE_INTEGERS = (pl.UInt64, pl.Int128, pl.UInt128)  # which may not fit 64 bits with a sign


def build_profiles(
    tables: dict[Kind, pl.DataFrame], described: Numbers, avoiding: Numbers, users: int
) -> Profiles:
    """`described` and `avoiding` are the users of the rows of those two tables."""
    if not len(described) and not len(avoiding):
        return Profiles.none(users)
    groups = [profile_value(GROUP, group) for group in tables["avoid"]["target"]] if len(avoiding) else []
    avoids = [(user, str(group)) for user, group in zip(avoiding.tolist(), groups, strict=True) if group]
    given = tables["profile"]["profile"] if len(described) else pl.Series(dtype=pl.String)
    if given.dtype == pl.String:
        rows = zip(
            described.tolist(), json.loads(f"[{given.fill_null('{}').str.join(',').item()}]"), strict=True
        )
        loose = [(user, column, value) for user, row in rows for column, value in row.items()]
        fields = []
    else:
        fields = [
            field.cast(pl.String) if field.name in (NAME, GROUP) else field for field in given.struct.unnest()
        ]
        judged = [(field, _is_plain(field)) for field in fields]
        loose = [
            (int(described[row]), field.name, field[row])
            for field, plain in judged
            for row in (~plain & field.is_not_null()).arg_true()
        ]
        fields = [field.clone().scatter((~plain).arg_true(), None) for field, plain in judged if plain.any()]
    for column in {column for _, column, _ in loose} | {field.name for field in fields}:
        checked_column(column)
    values = [
        (user, column, kept)
        for user, column, value in loose
        if (kept := profile_value(column, value)) is not None
    ]
    return _plain_profiles(fields, described, users).overlaid(Profiles.from_values(users, values, avoids))


def _is_plain(values: pl.Series) -> pl.Series:
    """Which values are kept as they are, or by a plain cast. The rest go through `profile_value`, one by one."""
    if values.dtype == pl.String:
        start = "" if values.name in (NAME, GROUP) else r"|^\d{4}-"
        odd = values.str.contains(rf"^[\s\x1c-\x1f]|[\s\x1c-\x1f]$|^${start}")
        lengths = values.str.len_chars()
        plain = ~odd & (lengths <= MAX_TEXT_LENGTH)
        if (lengths != values.str.len_bytes()).any():  # ASCII is in every normal form
            plain &= values == values.str.normalize("NFC")
    elif values.dtype.is_float():
        plain = values.is_finite() & (values != values.floor())
    else:
        castable = values.dtype.is_integer() or values.dtype in (pl.Boolean, pl.Date, pl.Datetime)
        plain = values.is_not_null() & (castable and values.dtype not in _WIDE_INTEGERS)
    return plain.fill_null(False)


def _plain_profiles(fields: list[pl.Series], described: Numbers, users: int) -> Profiles:
    texts = [field.drop_nulls() for field in fields if field.dtype == pl.String]
    ordered, numbers = numbered_in_order(pl.concat([pl.Series(dtype=pl.String), *texts]).rechunk())
    columns: dict[str, Column] = {}
    for field in fields:
        owners, values = described[field.is_not_null().to_numpy()], field.drop_nulls()
        if values.dtype == pl.String:
            type_, cells, numbers = TEXT, numbers[: len(values)], numbers[len(values) :]
        elif values.dtype.is_float():
            type_, cells = FLOAT, values.cast(pl.Float64).to_numpy().view(np.int64)
        elif values.dtype.is_temporal():
            type_, cells = DATE, values.dt.epoch("s").to_numpy()
        else:
            type_, cells = BOOLEAN if values.dtype == pl.Boolean else INTEGER, values.to_numpy()
        types, column = columns[field.name] = np.zeros(users, np.uint8), np.zeros(users, np.int64)
        types[owners], column[owners] = type_, cells
    return Profiles.from_columns(columns, Ids.from_series(ordered), Links.none(users))
