"""Gathers the good rows of all inputs by kind, with their ids as integers."""

from collections import defaultdict
from typing import Any

import polars as pl

from fofgraph.graph.build import Coding, Dropped, build_graph
from fofgraph.graph.graph import Graph
from fofgraph.readers.assembly.codes import CODE, Codes
from fofgraph.readers.assembly.ids import all_valid, as_integers
from fofgraph.readers.assembly.profiles import as_json
from fofgraph.readers.assembly.rows import FAULT, bad_row, checked, id_roles
from fofgraph.readers.layout import Layout

SAMPLE_PAIRS = 5


class Collector:
    def __init__(self) -> None:
        self.batches: dict[Any, list[pl.DataFrame]] = defaultdict(list)  # by kind
        self.erased: set[str] = set()
        self.sample: list[tuple[str, str]] = []
        self.bad_rows = 0
        self.other_users: pl.Series | None = None  # whose follows are read elsewhere
        self._codes = Codes()
        self._codes_valid = True  # whether every id that has a code is valid as it stands

    def add(self, layout: Layout, unit: str, kind: str, rows: pl.DataFrame) -> int:
        """Gives the number of good rows."""
        if not len(rows):
            return 0
        roles = id_roles(kind)
        if kind == "avoid":
            rows = checked(layout, rows, ["target"])
        coded = None if kind == "erased" else self._coded_as_they_stand(layout, rows.select(roles))
        rows = self._good(layout, unit, rows.with_columns(coded) if coded else checked(layout, rows, roles))
        if kind == "erased":
            self.erased.update(rows["source"])
        elif len(rows):
            rows = rows if coded else rows.with_columns(self._codes.encode(rows.select(roles))[0])
            if kind == layout.request.kind and "target" in rows:
                first = rows.head(SAMPLE_PAIRS - len(self.sample)).select("source", "target")
                self.sample += zip(*map(self._as_text, first), strict=True)
            self.batches[kind].append(rows.drop("line"))
        return len(rows)

    def _coded_as_they_stand(self, layout: Layout, ids: pl.DataFrame) -> list[pl.Series] | None:
        """The usual case: checking each distinct id once shows that no row needs mending or refusing."""
        integers = [numbers for column in ids if (numbers := as_integers(column)) is not None]
        if len(integers) == ids.width:
            small = all(numbers.dtype == pl.UInt32 for numbers in integers)
            return integers if small else self._codes.encode(pl.DataFrame(integers))[0]
        if not self._codes_valid or any(ids.null_count().row(0)):
            return None
        columns, fresh = self._codes.encode(ids.cast(pl.String))
        self._codes_valid = all_valid(layout, fresh)
        return columns if self._codes_valid else None

    def _good(self, layout: Layout, unit: str, rows: pl.DataFrame) -> pl.DataFrame:
        if "fault" not in rows:
            return rows
        bad = rows.filter(FAULT.is_not_null())
        if len(bad) and not layout.request.reading.skip_bad_rows:
            line, fault = bad.select("line", "fault").row(0)
            raise bad_row(f"{layout.request.name}, {unit} {line}", fault, line)
        self.bad_rows += bad["line"].n_unique()
        return rows.filter(FAULT.is_null()).drop("fault")

    def _as_text(self, ids: pl.Series) -> pl.Series:
        return self._codes.names.gather(ids) if ids.dtype == CODE and len(ids) else ids.cast(pl.String)

    def users(self) -> pl.Series:
        """Those so far, perhaps with repeats."""
        if self.other_users is not None:
            return self.other_users
        columns = (
            rows[role] for kind, each in self.batches.items() for rows in each for role in id_roles(kind)
        )
        numbers = [ids.unique().cast(pl.Int64) for ids in columns if ids.dtype != CODE]
        return pl.concat(
            [self._codes.names, *([pl.concat(numbers).unique().cast(pl.String)] if numbers else [])]
        )

    def profiles(self) -> pl.DataFrame:
        """With their ids as text, and their values as JSON."""
        found = [
            as_json(rows).with_columns(source=self._as_text(rows["source"]))
            for rows in self.batches["profile"]
        ]
        return pl.concat([pl.DataFrame(schema={"source": pl.String, "profile": pl.String}), *found])

    def build(self, undirected: bool, fold_case: bool) -> tuple[Graph, Dropped]:
        if len(self.batches.get("profile", ())) > 1:
            self.batches["profile"] = [*map(as_json, self.batches["profile"])]
        coded = any(rows["source"].dtype == CODE for each in self.batches.values() for rows in each)
        tables = {
            kind: pl.concat(
                [self._with_codes(kind, rows) for rows in each] if coded else each,
                how="diagonal_relaxed",
                rechunk=False,
            )
            for kind, each in self.batches.items()
        }
        # A bad row's ids have codes too, and so has an id as it was before it was normalised.
        coding = (
            Coding(self._codes.names.rechunk(), self._codes_valid and not self.bad_rows) if coded else None
        )
        return build_graph(
            tables, undirected=undirected, fold_case=fold_case, coding=coding, erased=self.erased
        )

    def _with_codes(self, kind: str, rows: pl.DataFrame) -> pl.DataFrame:
        if rows["source"].dtype == CODE:
            return rows
        return rows.with_columns(self._codes.encode(rows.select(id_roles(kind)))[0])
