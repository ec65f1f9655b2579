"""The `kind, source, target, time` table that `export` writes."""

import json
import re
from collections import Counter
from collections.abc import Iterable

import polars as pl

from fofgraph.base.text import cited
from fofgraph.errors import Option
from fofgraph.graph.erasure import ERASURE_PATTERN
from fofgraph.graph.graph import KINDS, TARGET_KINDS
from fofgraph.readers.layout import Layout
from fofgraph.readers.options import CASES, Case
from fofgraph.readers.values import text_of

SETTINGS_KINDS = ["setting", "erased"]

_SETTING = r"undirected (?:true|false)|case (?:keep|fold)|rows [0-9]{1,18}"


def keyword(cells: pl.Series) -> pl.Series:
    return text_of(cells).str.to_lowercase()


def export_rows(
    layout: Layout, batch: pl.DataFrame, counts: Counter[tuple[str, str]]
) -> dict[str, pl.DataFrame]:
    """Each kind with just the columns that it has. Settings go to the counts."""
    found = {}
    batch = batch.with_columns(keyword(batch["kind"]))
    for (kind,), rows in batch.partition_by("kind", as_dict=True, include_key=False).items():
        rows = rows if kind == "follow" else rows.drop("time", strict=False)
        if kind == "setting":
            counts.update(
                ("setting", each) for each in keyword(rows["source"]) + " " + keyword(rows["target"])
            )
            continue
        if kind not in TARGET_KINDS:
            rows = rows.rename({"target": "profile"}) if kind == "profile" else rows.drop("target")
        if (faults := _faults(kind, rows)) is not None:
            rows = rows.with_columns(fault=rows["fault"].fill_null(faults) if "fault" in rows else faults)
        found[kind] = rows
    return found


def _faults(kind: str, rows: pl.DataFrame) -> pl.Series | None:
    valid: Iterable[object]
    if kind == "profile":
        valid, cause = map(_is_json_object, text_of(rows["profile"])), "a profile is not a JSON object"
    elif kind == "erased":
        valid, cause = (
            text_of(rows["source"]).str.contains(f"^{ERASURE_PATTERN}$"),
            "that is not an erased id's hash",
        )
    elif kind in KINDS:
        return None
    else:
        valid, cause = [False] * len(rows), f"the kind '{kind[:40]}' is not one of {', '.join(KINDS)}"
    return pl.Series([None if each else cause for each in valid], dtype=pl.String)


def _is_json_object(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict)
    except ValueError, RecursionError:
        return False


def stated(layout: Layout, counts: Counter[tuple[str, str]]) -> tuple[bool | None, Case | None]:
    """Whether it holds friendships, and how it treats case. Refuses one that is cut off."""
    request = layout.request
    settings = {setting: count for (key, setting), count in counts.items() if key == "setting"}
    if unknown := [setting for setting in settings if not re.fullmatch(_SETTING, setting)]:
        raise request.refusal(
            "unknown_setting", f"has the unknown setting {cited(unknown[0])}; remove that row"
        )
    rows = counts["rows", "read"]
    expected = sum(
        int(setting[5:]) * count for setting, count in settings.items() if setting.startswith("rows")
    )
    if rows < expected and not request.reading.force:
        raise request.refusal(
            "cut_off",
            t"is cut off: it has {rows:,} of the {expected:,} rows that it states; "
            t"export it again, or give {Option('force', True)} to read it as it is",
            rows=rows,
            stated=expected,
        )
    undirected = True if "undirected true" in settings else False if "undirected false" in settings else None
    return undirected, request.reading.case_given({case for case in CASES if f"case {case}" in settings})
