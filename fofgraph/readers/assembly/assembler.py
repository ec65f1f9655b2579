"""Takes tables one after another, and makes one graph of them."""

from collections import Counter

import polars as pl

from fofgraph.base.progress import Progress
from fofgraph.errors import InputError, Option
from fofgraph.graph.graph import KINDS, Graph, Kind
from fofgraph.readers.assembly import checks, inputs
from fofgraph.readers.assembly.collector import Collector
from fofgraph.readers.assembly.columns import layout_of
from fofgraph.readers.assembly.ids import typed_ids
from fofgraph.readers.assembly.profiles import node_profiles, profile_rows, with_id_column
from fofgraph.readers.assembly.rows import Counts, conclude, rows_by_kind
from fofgraph.readers.dataset import Dataset
from fofgraph.readers.formats.frames import frame_table
from fofgraph.readers.layout import Layout, Table
from fofgraph.readers.options import Reading
from fofgraph.readers.request import Request


class Assembler:
    """With `as_graph`, the tables are a graph of their own, so an export's other kinds and nodes' attributes count."""

    def __init__(self, reading: Reading, *, as_graph: bool) -> None:
        self._reading, self._as_graph = reading, as_graph
        self.collector = Collector()
        self._findings: list[inputs.Finding] = []
        self._kinds: set[Kind] = set()
        self._rows = self._left_out = 0

    def add(self, request: Request, table: Table) -> None:
        self._kinds.add(request.kind)
        if table.nodes is not None and not request.pairs:
            table = frame_table(table.format, table.nodes, ids=(0, None))
        if not table.width:
            return
        if request.kind == "profile" and not table.ids and table.names[:3] != ("kind", "source", "target"):
            table = with_id_column(request, table, self.collector.users)
        layout, counts = layout_of(request, table), Counter[tuple[str, str]]()
        if request.kind == "profile" and not layout.is_export:
            good = self.collector.add(layout, table.unit, "profile", profile_rows(layout, table, counts))
            self._rows += 0 if self._as_graph else good
        else:
            self._add_rows(layout, table, counts)
        if table.nodes is not None:
            self._add_nodes(layout, table.nodes)
        undirected, case = conclude(layout, counts)
        self._left_out += counts["rows", "left out"]
        # Without its rows, which would otherwise stay in memory.
        described = Table(
            format=table.format, width=table.width, direction=table.direction, owner=table.owner
        )
        self._findings.append(inputs.Finding(layout, described, undirected, case))

    def _add_rows(self, layout: Layout, table: Table, counts: Counts) -> None:
        wanted, every_kind = layout.request.kind, self._as_graph and layout.request.kind == "follow"
        self._kinds.update(KINDS if layout.is_export and every_kind else ())
        for batch in table.read(layout.columns):
            for kind, rows in rows_by_kind(layout, batch, counts).items():
                if not layout.is_export or every_kind or kind == wanted or kind not in (*KINDS, "erased"):
                    good = self.collector.add(layout, table.unit, kind, rows)
                    self._rows += good if kind == wanted or layout.is_export else 0

    def _add_nodes(self, layout: Layout, nodes: pl.DataFrame) -> None:
        users = typed_ids(layout.request, nodes["id"]).to_frame("source").with_row_index("line", 1)
        if self._as_graph and (profiles := node_profiles(nodes)) is not None:
            self._kinds.add("profile")
            self.collector.add(layout, "node", "profile", users.with_columns(profile=profiles))
        else:
            self.collector.add(layout, "node", "user", users)

    def refuse_if_empty(self, name: str) -> None:
        if self.collector.batches or any(each.layout.is_export for each in self._findings):
            return
        if self._left_out:
            rules = Option("keep", list(self._reading.keep or ()))
            raise InputError(t"No row of {name} satisfies {rules}; check the rule.", code="no_rows")
        skipped = f" but {self.collector.bad_rows:,} bad" if self.collector.bad_rows else ""
        raise InputError(
            f"{name} is empty: it has no rows{skipped}; check that it is the right file.", code="no_rows"
        )

    def dataset(self, progress: Progress) -> Dataset:
        reading, findings, collector = self._reading, self._findings, self.collector
        if self._as_graph:
            inputs.check_owners(findings)
        inputs.check_agreement(findings, reading)
        undirected = inputs.holds_friendships(findings, reading)
        case = reading.case_given({each.case for each in findings if each.case})
        with progress.step("Numbering the users"):
            graph, dropped = collector.build(bool(undirected), fold_case=case == "fold")
        self._check_ids(graph, case)
        self._check_totals(graph)
        return Dataset(
            graph=graph,
            rows=self._rows,
            repeats=dropped.repeats,
            self_follows=dropped.self_follows,
            bad_rows=collector.bad_rows,
            left_out=self._left_out,
            sample=tuple(collector.sample),
            readings=inputs.readings(findings),
            hints=tuple(inputs.hints(findings)),
            states_direction=undirected is not None,
            states_case=case is not None,
            kinds=frozenset(self._kinds),
        )

    def _check_ids(self, graph: Graph, case: str | None) -> None:
        ids, text = graph.ids, graph.ids.text.tobytes()
        exported = all(each.layout.is_export for each in self._findings)
        if case is None and not (text.isascii() and text == text.lower()):
            checks.check_case(ids.to_series())
        # A formatted number sorts after the whole numbers, and before any id that starts with a letter.
        if case != "keep" and not exported and ids.place("\0") != ids.place(":"):
            checks.check_numbers(ids.to_series())

    def _check_totals(self, graph: Graph) -> None:
        layouts = [each.layout for each in self._findings if each.layout.request.kind == "follow"]
        if not any(layout.text and not layout.is_export for layout in layouts):
            return
        ids, reading, sample = graph.ids, self._reading, self.collector.sample
        users = {word: user for word in checks.TOTAL_WORDS if (user := ids.find(word)) is not None}
        totals = [(word, ids[other]) for word, user in users.items() for other in graph.follows.of(user)[:2]]
        bare = all(layout.text and not (layout.names or layout.text.lists) for layout in layouts)
        first = sample[0] if bare and sample and reading.header is None and not reading.skip_lines else None
        checks.check_totals(first, totals, graph.users, self._rows)
