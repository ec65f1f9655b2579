"""Checks rows, and gathers the good ones by kind."""

from collections import defaultdict
from dataclasses import replace

import polars as pl

from fofgraph.base.text import printable
from fofgraph.errors import InputError
from fofgraph.graph.build import Coding, Dropped, build_graph
from fofgraph.graph.graph import Graph, Kind
from fofgraph.graph.ids import PADDING
from fofgraph.readers.codes import CODE, Codes
from fofgraph.readers.export import rows_by_kind, rows_of_no_kind, with_settings
from fofgraph.readers.frames import roles_in
from fofgraph.readers.part import Part, Request
from fofgraph.readers.times import is_blank, seconds_of
from fofgraph.readers.valid import all_valid, as_integers, id_fault, tidied

SAMPLE_PAIRS = 5

_FAULT = pl.col("fault")
_IDS = pl.selectors.by_name("source", "target", require_all=False)


class Collector:
    """Gathers rows as `kind`. With `every_kind`, an export table gives its other kinds too."""

    def __init__(self, kind: Kind, every_kind: bool) -> None:
        self.kind, self._every_kind = kind, every_kind
        self.batches: dict[Kind, list[pl.DataFrame]] = defaultdict(list)
        self.sample: list[tuple[str, str]] = []
        self.rows = self.bad_rows = 0
        self._codes = Codes()
        self._spotless = True  # every id that has a code is valid as it stands

    def add(self, request: Request, part: Part) -> Part:
        """Takes the part's rows, and gives it back without them and with its settings."""
        for batch in part.batches:
            batch = _timed(_without_headers(batch, part), part)
            if not part.is_export:
                if "target" in batch and not request.pairs:
                    raise request.refusal("holds pairs, where single ids are needed; give one id a line")
                self._add(
                    request, part, self.kind if "target" in batch or not request.pairs else "user", batch
                )
                continue
            part = with_settings(request, part, batch)
            self._without_bad_rows(request, part, rows_of_no_kind(batch))
            for kind, rows in rows_by_kind(batch).items():
                if self._every_kind or kind == self.kind:
                    self._add(request, part, kind, rows)
        return replace(part, batches=())

    def _add(self, request: Request, part: Part, kind: Kind, batch: pl.DataFrame) -> None:
        if not len(batch) or not len(batch := self._checked(request, part, batch)):
            return
        if kind == self.kind and request.pairs:
            if request.reading.reverse:
                batch = batch.rename({"source": "target", "target": "source"})
            first = batch.head(SAMPLE_PAIRS - len(self.sample))
            self.sample += zip(*map(self._as_text, first.select("source", "target")), strict=True)
        self.rows += len(batch) if kind == self.kind or part.is_export else 0
        self.batches[kind].append(batch.drop("line"))

    def _as_text(self, ids: pl.Series) -> pl.Series:
        return self._codes.names.gather(ids) if ids.dtype == CODE and len(ids) else ids.cast(pl.String)

    def _checked(self, request: Request, part: Part, batch: pl.DataFrame) -> pl.DataFrame:
        """The good rows, with their ids as integers or codes."""
        ids = batch.select(_IDS)
        coded = _all_integers(ids) or (self._spotless and self._coded_as_they_stand(ids, part))
        if not coded:
            batch = batch.with_columns(
                tidied(pl.col(role).cast(pl.String), part).alias(role) for role in ids.columns
            )
            batch = _faulted(batch, pl.coalesce(id_fault(pl.col(role), part) for role in ids.columns))
            batch = self._without_bad_rows(request, part, batch)
            return batch.with_columns(self._codes.encode(batch.select(_IDS))[0]) if len(batch) else batch
        return self._without_bad_rows(request, part, batch.with_columns(coded))

    def _coded_as_they_stand(self, ids: pl.DataFrame, part: Part) -> list[pl.Series] | None:
        """The usual case: checking each distinct id once shows that no row needs mending or refusing."""
        if any(ids.null_count().row(0)):
            return None
        columns, fresh = self._codes.encode(ids.cast(pl.String))
        self._spotless = all_valid(fresh, part)
        return columns if self._spotless else None

    def _without_bad_rows(self, request: Request, part: Part, batch: pl.DataFrame) -> pl.DataFrame:
        if "fault" not in batch:
            return batch
        bad = batch.filter(_FAULT.is_not_null())
        if len(bad) and not request.reading.skip_bad_rows:
            where = f"{request.name}, {part.unit} {bad['line'][0]}"
            raise InputError(f"{where}: {printable(bad['fault'][0])}; mend it, or give --skip-bad-rows.")
        self.bad_rows += len(bad)
        return batch.filter(_FAULT.is_null()).drop("fault")

    def build(self, undirected: bool, fold_case: bool) -> tuple[Graph, Dropped]:
        coded = any(batch["source"].dtype == CODE for each in self.batches.values() for batch in each)
        tables = {
            kind: pl.concat(map(self._with_codes, each) if coded else each, how="diagonal", rechunk=False)
            for kind, each in self.batches.items()
        }
        # A bad row's ids have codes too, and so has an id as it was before it was tidied.
        coding = Coding(self._codes.names.rechunk(), self._spotless and not self.bad_rows) if coded else None
        return build_graph(tables, undirected=undirected, fold_case=fold_case, coding=coding)

    def _with_codes(self, batch: pl.DataFrame) -> pl.DataFrame:
        if batch["source"].dtype == CODE:
            return batch
        return batch.with_columns(self._codes.encode(batch.select(_IDS).cast(pl.String))[0])


def _all_integers(ids: pl.DataFrame) -> list[pl.Series] | None:
    columns = [numbers for column in ids if (numbers := as_integers(column)) is not None]
    return columns if len(columns) == ids.width else None


def _faulted(batch: pl.DataFrame, fault: pl.Expr) -> pl.DataFrame:
    return batch.with_columns(fault=pl.coalesce(_FAULT, fault) if "fault" in batch else fault)


def _timed(batch: pl.DataFrame, part: Part) -> pl.DataFrame:
    if "time" not in batch or part.layout is None:
        return batch
    written = batch["time"]
    batch = batch.with_columns(time=seconds_of(written, part.layout.time_format))
    if batch["time"].null_count() == written.null_count():
        return batch
    cause = "the time '{}' cannot be read (see --time-format, or give --time-column none)"
    unread = pl.when(batch["time"].is_null() & ~is_blank(written))
    return _faulted(batch, unread.then(pl.format(cause, pl.lit(written).cast(pl.String).str.head(40))))


def _without_headers(batch: pl.DataFrame, part: Part) -> pl.DataFrame:
    """Less the header, where files have been joined end to end."""
    if not (part.layout and part.is_delimited and part.layout.names):
        return batch
    names = {role: part.layout.names[place] for role, place in roles_in(part.layout).items() if role in batch}
    if not batch["source"].str.contains(names["source"], literal=True).any():
        return batch
    named = (pl.col(role).str.strip_chars(PADDING).eq_missing(name) for role, name in names.items())
    return batch.filter(~pl.all_horizontal(named))
