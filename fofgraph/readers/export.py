"""The `kind, source, target, time` table that `export` writes."""

from dataclasses import replace
from typing import Any

import polars as pl

from fofgraph.base.text import cited
from fofgraph.graph.graph import KINDS, PAIR_KINDS, Kind
from fofgraph.readers.part import Part, Request
from fofgraph.readers.table import EXPORT_KINDS

_SETTINGS: dict[tuple[str, str], dict[str, Any]] = {
    ("undirected", "true"): {"undirected": True},
    ("undirected", "false"): {"undirected": False},
    ("case", "fold"): {"case": "fold"},
    ("case", "keep"): {"case": "keep"},
}


def _keyword(column: str) -> pl.Expr:
    return pl.col(column).cast(pl.String).str.strip_chars().str.to_lowercase().fill_null("")


def with_settings(request: Request, part: Part, batch: pl.DataFrame) -> Part:
    """The part of an export table, with what its `setting` rows say."""
    part = replace(part, undirected=bool(part.undirected))
    for setting in (
        batch.filter(_keyword("kind") == "setting").select(_keyword("source"), _keyword("target")).rows()
    ):
        if setting not in _SETTINGS:
            raise request.refusal(f"has the unknown setting {cited(' '.join(setting))}; remove that row")
        part = replace(part, **_SETTINGS[setting])
    return part


def rows_by_kind(batch: pl.DataFrame) -> dict[Kind, pl.DataFrame]:
    """Each with just the columns that its kind has."""
    kinds, found = batch.select(_keyword("kind")).to_series(), {}
    for kind in KINDS:
        unused = ["kind", *["target"] * (kind not in PAIR_KINDS), *["time"] * (kind != "follow")]
        found[kind] = batch.filter(kinds == kind).drop(unused, strict=False)
    return found


def rows_of_no_kind(batch: pl.DataFrame) -> pl.DataFrame:
    fault = pl.format(f"the kind '{{}}' is not one of {', '.join(KINDS)}", _keyword("kind").str.head(40))
    return batch.filter(~_keyword("kind").is_in(EXPORT_KINDS)).with_columns(fault=fault)
