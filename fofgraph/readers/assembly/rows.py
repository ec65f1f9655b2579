"""The rules for rows: takes a batch of any table to rows by kind, here and in Spark's tasks alike."""

from collections import Counter

import polars as pl

from fofgraph.base.text import printable
from fofgraph.errors import InputError, Message, Option
from fofgraph.graph.graph import PAIR_KINDS
from fofgraph.readers.assembly.export import SETTINGS_KINDS, export_rows, keyword, stated
from fofgraph.readers.assembly.ids import id_fault, normalised, typed_ids
from fofgraph.readers.assembly.keep import satisfying
from fofgraph.readers.assembly.meaning import check_values, value_counts
from fofgraph.readers.detect.words import DIRECTIONS
from fofgraph.readers.layout import Layout
from fofgraph.readers.options import Case
from fofgraph.readers.request import AS_LISTS
from fofgraph.readers.values import is_blank, seconds_of

# How often each value was seen, by a column's place as text, or by "rows" or "setting".
type Counts = Counter[tuple[str, str]]

FAULT = pl.col("fault")

_LIST_ITEM = r"""[^\s,;|\[\]'"](?:[^,;|\[\]"]*[^\s,;|\[\]'"])?"""
_NO_LIST = ["None", "nan", "NaN", "NULL", "N/A", "\\N"]


def rows_by_kind(layout: Layout, batch: pl.DataFrame, counts: Counts) -> dict[str, pl.DataFrame]:
    """Each with `line`, `source`, the other columns of its kind and perhaps `fault`. Ids are not yet checked."""
    request = layout.request
    counts["rows", "read"] += len(batch)
    batch = kept(layout, batch, counts)
    for place in layout.watched:
        good = batch.filter(FAULT.is_null()) if "fault" in batch else batch
        counts.update({(str(place), value): n for value, n in value_counts(good[str(place)]).items()})
    roles = {role: str(place) for role, place in layout.roles.items()}
    batch = _timed(layout, batch.select(pl.selectors.by_name("line", "fault", require_all=False), **roles))
    found = export_rows(layout, batch, counts) if layout.is_export else _without_lists(layout, batch)
    if request.reading.reverse and request.pairs and request.kind in found:
        pairs = found[request.kind]  # whose columns keep their order, since Spark takes them by place
        found[request.kind] = pairs.rename({"source": "target", "target": "source"}).select(pairs.columns)
    return {
        kind: rows.with_columns(
            typed_ids(request, rows[role]) for role in ("source", "target") if role in rows
        )
        for kind, rows in found.items()
        if len(rows)
    }


def kept(layout: Layout, batch: pl.DataFrame, counts: Counts) -> pl.DataFrame:
    """The rows that satisfy the rules, and the bad ones. An export's exclusions go only by a rule on the kind."""
    for place, rule, time_format in layout.rules:
        keep = satisfying(batch[str(place)], rule, time_format)
        if layout.is_export:
            kinds = keyword(batch[str(layout.kind)])
            keep |= kinds.is_in(SETTINGS_KINDS) if place == layout.kind else kinds != layout.request.kind
        keep |= batch["fault"].is_not_null() if "fault" in batch else False
        counts["rows", "left out"] += len(batch) - int(keep.sum())
        batch = batch.filter(keep)
    return batch


def faulted(batch: pl.DataFrame, fault: pl.Expr) -> pl.DataFrame:
    return batch.with_columns(fault=pl.coalesce(FAULT, fault) if "fault" in batch else fault)


def _timed(layout: Layout, batch: pl.DataFrame) -> pl.DataFrame:
    if "time" not in batch:
        return batch
    if (written := batch["time"]).dtype.is_nested() or written.dtype in (pl.Binary, pl.Duration, pl.Object):
        raise layout.request.refusal(
            "bad_times",
            t"has times of the type {written.dtype}; give {Option('time_column')} another column, or none",
        )
    batch = batch.with_columns(time=seconds_of(written, layout.time_format))
    if batch["time"].null_count() == written.null_count():
        return batch
    cause = pl.format("the time '{}' cannot be read", pl.lit(written).cast(pl.String).str.head(40))
    return faulted(batch, pl.when(batch["time"].is_null() & ~is_blank(written)).then(cause))


def _without_lists(layout: Layout, batch: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """Where a column holds lists: a row for each id, and the users whose lists are empty."""
    kind = layout.request.kind
    for role, other in (("target", "source"), ("source", "target")) if "target" in batch else ():
        listed = pl.col(role)
        if layout.lists == layout.roles[role] and batch[role].dtype == pl.String:
            batch = batch.with_columns(listed.str.extract_all(_LIST_ITEM))
        if batch[role].dtype != pl.List:
            continue
        pairs = batch.explode(role, empty_as_null=False, keep_nulls=False)
        if pairs[role].dtype == pl.String:  # a word for nothing is an empty list, unless a user has that name
            only = pl.when(listed.list.len() == 1).then(listed.list.first())
            empty = batch.filter(only.is_in(_NO_LIST) & ~only.is_in(pl.col(other).cast(pl.String).implode()))
            pairs = pairs.filter(~pl.col("line").is_in(empty["line"].implode())) if len(empty) else pairs
        if layout.text and (pairs[role] < "!").any():
            pairs = pairs.filter(listed.str.strip_chars(" \t") != "")
        lone = batch.filter(~pl.col("line").is_in(pairs["line"].set_sorted().unique().implode()))
        return {kind: pairs, "user": lone.drop(role, "time", strict=False).rename({other: "source"})}
    return {kind: batch}


def id_roles(kind: str) -> list[str]:
    return ["source", "target"] if kind in PAIR_KINDS else ["source"]


def checked(layout: Layout, rows: pl.DataFrame, roles: list[str]) -> pl.DataFrame:
    """With those columns as normal ids, and a `fault` where one is bad."""
    rows = rows.with_columns(normalised(layout, pl.col(role).cast(pl.String)).alias(role) for role in roles)
    return faulted(rows, pl.coalesce(id_fault(layout, pl.col(role)) for role in roles))


def bad_row(where: str, fault: str, line: int | None = None) -> InputError:
    other: Message = ""
    if fault.startswith("the time"):
        other = t" (see {Option('time_format')}, or give {Option('time_column', 'none')})"
    elif "where most rows have" in fault:
        other = t" (if the rows are lists, give {AS_LISTS})"
    return InputError(
        t"{where}: {printable(fault)}{other}; mend it, or give {Option('skip_bad_rows', True)}.",
        code="bad_row",
        line=line,
        fault=fault,
    )


def conclude(layout: Layout, counts: Counts) -> tuple[bool | None, Case | None]:
    """What a table says of direction and case, once all its rows are counted. Refuses what is not as it seemed."""
    reading, undirected = layout.request.reading, layout.undirected
    if layout.is_export:
        return stated(layout, counts)
    for place in layout.watched:
        values = Counter({value: count for (key, value), count in counts.items() if key == str(place)})
        said = {*map(str.lower, values)} & DIRECTIONS
        if len(said) > 1 and not (reading.undirected or reading.directed):
            raise layout.request.refusal(
                "mixed_direction",
                t"mixes directed and undirected rows; write the latter both ways, or give {Option('undirected', True)}",
            )
        undirected = said == {"undirected"} if said else undirected
        if not reading.keeps_all:
            check_values(layout, place, values)
    return undirected, None
