"""Checks rows, and gathers the good ones by kind."""

from collections import defaultdict
from dataclasses import replace
from typing import Any, get_args

import polars as pl

from fofgraph.errors import InputError
from fofgraph.model.build import Tables
from fofgraph.model.graph import PAIR_KINDS, Kind
from fofgraph.model.ids import MAX_ID_BYTES
from fofgraph.model.layout import MISSING_ID, PADDING, RUINED_ID
from fofgraph.model.text import FORMULA_START, HANDLE_OR_NUMBER, printable
from fofgraph.readers.columns import EXPORT_KINDS
from fofgraph.readers.frames import roles_in
from fofgraph.readers.part import Part, Request, shown
from fofgraph.readers.times import is_blank, seconds_of

SAMPLE_PAIRS = 5

_SETTINGS: dict[tuple[str, str], dict[str, Any]] = {
    ("undirected", "true"): {"undirected": True},
    ("undirected", "false"): {"undirected": False},
    ("case", "fold"): {"case": "fold"},
    ("case", "keep"): {"case": "keep"},
}
_SWALLOWED = r"\n.*[,;|\t]|[,;|\t].*\n"
_KIND, _FAULT = pl.col("kind"), pl.col("fault")


def _tidied(ids: pl.Expr, part: Part) -> pl.Expr:
    if not part.is_export:
        ids = ids.str.strip_chars(PADDING)
        return ids.str.normalize("NFC") if part.from_file else ids
    ids = ids.str.strip_chars()
    if not part.is_delimited:
        return ids
    rest = ids.str.slice(1)
    guarded = (
        ids.str.starts_with("'") & rest.str.contains(FORMULA_START) & ~rest.str.contains(HANDLE_OR_NUMBER)
    )
    return pl.when(guarded).then(rest).otherwise(ids)


def _id_fault(ids: pl.Expr, part: Part) -> pl.Expr:
    """Why an id is bad, or null. An export holds any id a store did."""
    missing = ids.is_null() | (ids == "" if part.is_export else ids.str.contains(MISSING_ID))
    fault = pl.when(missing).then(pl.lit("an id is missing"))
    fault = fault.when(ids.str.len_bytes() > MAX_ID_BYTES).then(
        pl.lit(f"an id is over the limit of {MAX_ID_BYTES:,} bytes")
    )
    if part.is_delimited or not part.is_export:
        ruined = pl.format(
            "the id {} has been ruined by a spreadsheet or a float (save the ids as text)", ids
        )
        fault = fault.when(ids.str.contains(RUINED_ID)).then(ruined)
    if not part.is_export:
        fault = fault.when(ids.str.contains("\0", literal=True)).then(pl.lit("an id holds a NUL character"))
    if part.is_delimited and not part.is_export:
        fault = fault.when(ids.str.contains(_SWALLOWED)).then(pl.lit("a quote is not closed"))
    return fault


def _as_integers(ids: pl.Series) -> pl.Series | None:
    """If every id is a small whole number, written in the one way that gives it back."""
    if ids.dtype == pl.UInt32:
        return ids
    if ids.head(1).cast(pl.UInt32, strict=False).null_count():
        return None
    numbers = ids.cast(pl.UInt32, strict=False)
    # Zeros, signs and spaces in front all sort before "1".
    return None if numbers.null_count() or (ids.filter(ids < "1") != "0").any() else numbers


class Collector:
    def __init__(self, kind: Kind, every_kind: bool) -> None:
        self.kind, self.every_kind = kind, every_kind
        self.batches: dict[Kind, list[pl.DataFrame]] = defaultdict(list)
        self.sample: list[tuple[str, str]] = []
        self.rows = self.bad_rows = 0
        self._codes = pl.Series(dtype=pl.Categorical(pl.Categories.random()))  # keeps the categories alive
        self._checked = 0  # codes below this are of ids that are valid as they stand
        self._spotless = True

    def add(self, request: Request, part: Part) -> Part:
        """Takes the part's rows, and gives it back with its settings and without them."""
        for batch in part.batches:
            batch = self._timed(_without_headers(batch, part), part)
            if not len(batch):
                continue
            if part.is_export:
                part = with_settings(request, part, batch)
                self._add_export(request, part, batch)
            else:
                self._add(
                    request, part, self.kind if "target" in batch or not request.pairs else "user", batch
                )
        return replace(part, batches=())

    def _timed(self, batch: pl.DataFrame, part: Part) -> pl.DataFrame:
        if "time" not in batch:
            return batch
        written = batch["time"]
        batch = batch.with_columns(seconds_of(written, part.layout and part.layout.time_format).alias("time"))
        if batch["time"].null_count() == written.null_count():
            return batch
        cause = "the time {} cannot be read (see --time-format, or give --time-column none)"
        unread = pl.when(batch["time"].is_null() & ~is_blank(written))
        return _faulted(batch, unread.then(pl.format(cause, pl.lit(written).cast(pl.String).str.head(40))))

    def _add_export(self, request: Request, part: Part, batch: pl.DataFrame) -> None:
        batch = batch.with_columns(_keyword("kind"))
        cause = pl.format(f"the kind {{}} is not one of {', '.join(get_args(Kind))}", _KIND.str.head(40))
        self._without_bad_rows(request, part, _faulted(batch.filter(~_KIND.is_in(EXPORT_KINDS)), cause))
        for kind in get_args(Kind) if self.every_kind else (self.kind,):
            unused = ["kind", *["target"] * (kind not in PAIR_KINDS), *["time"] * (kind != "follow")]
            if len(rows := batch.filter(_KIND == kind).drop(unused, strict=False)):
                self._add(request, part, kind, rows)

    def _add(self, request: Request, part: Part, kind: Kind, batch: pl.DataFrame) -> None:
        roles = [role for role in ("source", "target") if role in batch]
        batch = self._without_bad_rows(request, part, batch)
        coded = self._coded_as_they_stand(batch, roles, part)
        if coded is None:
            batch = batch.with_columns(
                _tidied(pl.col(role).cast(pl.String), part).alias(role) for role in roles
            )
            batch = _faulted(batch, pl.coalesce(_id_fault(pl.col(role), part) for role in roles))
            batch = self._without_bad_rows(request, part, batch)
            coded = batch.with_columns(pl.col(roles).cast(self._codes.dtype))
        if request.reading.reverse and kind == self.kind and "target" in coded:
            coded = coded.rename({"source": "target", "target": "source"})
        if kind == self.kind and "target" in coded:
            self.sample += (
                coded.head(SAMPLE_PAIRS - len(self.sample)).select(pl.col(roles).cast(pl.String)).rows()
            )
        self.rows += len(coded) if kind != "user" or kind == self.kind or part.is_export else 0
        self.batches[kind].append(coded.drop("line"))

    def _coded_as_they_stand(self, batch: pl.DataFrame, roles: list[str], part: Part) -> pl.DataFrame | None:
        """The usual case: checking each distinct id once shows that no row needs mending or refusing."""
        integers = [numbers for role in roles if (numbers := _as_integers(batch[role])) is not None]
        if len(integers) == len(roles):
            return batch.with_columns(integers)
        if not self._spotless or any(batch[role].null_count() for role in roles):
            return None
        coded = batch.with_columns(pl.col(roles).cast(pl.String).cast(self._codes.dtype))
        fresh = pl.concat(
            coded[role].filter(coded[role].to_physical() >= self._checked) for role in roles
        ).unique()
        ids = pl.first().cast(pl.String)
        flawed = fresh.to_frame().select(
            ((_tidied(ids, part) != ids) | _id_fault(ids, part).is_not_null()).any()
        )
        self._spotless = not flawed.item()
        self._checked += len(fresh)
        return coded if self._spotless else None

    def _without_bad_rows(self, request: Request, part: Part, batch: pl.DataFrame) -> pl.DataFrame:
        if "fault" not in batch:
            return batch
        bad = batch.filter(_FAULT.is_not_null())
        if len(bad) and not request.reading.skip_bad_rows:
            raise InputError(
                f"{request.name}, {part.unit} {bad['line'][0]}: {printable(bad['fault'][0])}; "
                "mend it, or give --skip-bad-rows."
            )
        self.bad_rows += len(bad)
        return batch.filter(_FAULT.is_null()).drop("fault")

    def tables(self) -> Tables:
        """Hands over what was gathered, with every id column of one type."""
        batches, self.batches = self.batches, defaultdict(list)
        ids = pl.selectors.by_name("source", "target", require_all=False)
        if any(batch["source"].dtype != pl.UInt32 for each in batches.values() for batch in each):
            as_codes = (ids & pl.selectors.integer()).cast(pl.String).cast(self._codes.dtype)
            batches = {
                kind: [batch.with_columns(as_codes) for batch in each] for kind, each in batches.items()
            }
        return {kind: pl.concat(each, how="diagonal", rechunk=False) for kind, each in batches.items()}


def _keyword(column: str) -> pl.Expr:
    return pl.col(column).cast(pl.String).str.strip_chars().str.to_lowercase().fill_null("")


def with_settings(request: Request, part: Part, batch: pl.DataFrame) -> Part:
    """The part of an export table, with what its `setting` rows say."""
    part = replace(part, undirected=bool(part.undirected))
    for setting in (
        batch.filter(_keyword("kind") == "setting").select(_keyword("source"), _keyword("target")).rows()
    ):
        if setting not in _SETTINGS:
            raise request.refusal(f"has the unknown setting {shown(' '.join(setting))}; remove that row")
        part = replace(part, **_SETTINGS[setting])
    return part


def _faulted(batch: pl.DataFrame, fault: pl.Expr) -> pl.DataFrame:
    return batch.with_columns(fault=pl.coalesce(_FAULT, fault) if "fault" in batch else fault)


def _without_headers(batch: pl.DataFrame, part: Part) -> pl.DataFrame:
    """Less the header, where files have been joined end to end."""
    if not (part.layout and part.is_delimited and part.layout.names):
        return batch
    roles = {role: place for role, place in roles_in(part.layout).items() if role in batch}
    first = part.layout.names[part.layout.source]
    if not batch["source"].str.contains(first, literal=True).any():
        return batch
    named = (
        pl.col(role).str.strip_chars(PADDING).eq_missing(part.layout.names[place])
        for role, place in roles.items()
    )
    return batch.filter(~pl.all_horizontal(named))
