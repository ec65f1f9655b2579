"""The first pass, which checks every row and counts the users and links of each cell.

The driver gets only those totals, a report from each task, and a few ids that may be one user written twice.
"""

import pickle
from collections import Counter
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass, field

import numpy as np
import polars as pl
import pyarrow as pa

from fofgraph.engines.spark.cells import CELLS, cells_of
from fofgraph.engines.spark.inputs import Batch
from fofgraph.engines.spark.numbering import folded
from fofgraph.engines.spark.pieces import Piece, as_arrow, dealt, joined
from fofgraph.engines.spark.plan import Totals
from fofgraph.errors import InputError
from fofgraph.graph.build import build_graph
from fofgraph.graph.graph import PAIR_KINDS
from fofgraph.graph.ids import WHOLE_NUMBER
from fofgraph.readers.distributed import FORMATTED_NUMBER, NUMBER_FORMATTING, TOTAL_WORDS, Tidy

_TOTAL_ROWS_KEPT = 100


@dataclass
class Report:
    """What the readers' rules found."""

    counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    rows: Counter[str] = field(default_factory=Counter)  # by kind
    bad_rows: int = 0
    faults: list[tuple[str, str]] = field(default_factory=list)  # what is wrong, and where
    refusals: list[tuple[str, InputError]] = field(default_factory=list)  # by file
    erased: set[str] = field(default_factory=set)
    columns: set[str] = field(default_factory=set)  # of the profiles
    first_pairs: list[tuple[str, str, str]] = field(default_factory=list)  # a file, and its first follow
    total_rows: list[tuple[str, str]] = field(default_factory=list)

    def add(self, other: Report) -> None:
        self.counts.update(other.counts)
        self.rows.update(other.rows)
        self.bad_rows += other.bad_rows
        self.faults = sorted(self.faults + other.faults)[:1]
        self.refusals += other.refusals
        self.erased |= other.erased
        self.columns |= other.columns
        self.first_pairs = sorted(self.first_pairs + other.first_pairs)[:1]
        self.total_rows = sorted(self.total_rows + other.total_rows)[:_TOTAL_ROWS_KEPT]


@dataclass(frozen=True)
class Census:
    report: Report
    totals: Totals
    suspects: pl.Series

    @classmethod
    def of(cls, pieces: Iterable[Piece]) -> Census:
        report, sums, suspects = Report(), np.zeros((len(Totals._fields), CELLS), np.int64), set()
        for _, topic, table in pieces:
            if topic == "report":
                report.add(pickle.loads(table[0][0].as_py()))
            elif topic == "user":
                suspects.update(table["id"].to_pylist())
            else:
                sums[:, table["cell"].to_numpy()] += [table[name].to_numpy() for name in Totals._fields]
        return cls(report, Totals(*sums), pl.Series("id", sorted(suspects), pl.String))


def checked(buckets: int, batches: Iterator[Batch]) -> Iterator[Piece]:
    """Sends each id with its counts to a bucket, and ids that look alike to the same one."""
    report = Report()
    for batch in batches:
        try:
            report.add(_report(batch, tidy := batch.tidy()))
        except InputError as error:
            report.refusals.append((batch.file, error))
            break
        if mentions := [frame for kind, rows in tidy.kinds.items() for frame in _mentions(kind, rows)]:
            ids = _summed(pl.concat(mentions, how="diagonal"))
            yield from dealt(ids, cells_of(_plain_form(ids["id"])) % buckets, "user")
    yield Piece(0, "report", pa.table({"report": [pickle.dumps(report)]}))


def _report(batch: Batch, tidy: Tidy) -> Report:
    report = Report(
        tidy.counts, Counter({kind: len(rows) for kind, rows in tidy.kinds.items()}), len(tidy.bad)
    )
    report.faults = [(bad["fault"], batch.place(bad["line"] - 1)) for bad in tidy.bad.head(1).to_dicts()]
    if "erased" in tidy.kinds:
        report.erased = set(tidy.kinds["erased"]["source"])
    if "profile" in tidy.kinds:
        described = build_graph({"profile": tidy.kinds["profile"]}, undirected=False, fold_case=False)[0]
        report.columns = set(described.profiles.columns)
    if "follow" in tidy.kinds:
        follows = tidy.kinds["follow"].select("source", "target")
        report.first_pairs = [(batch.file, a, b) for a, b in follows.head(batch.is_first).rows()]
        report.total_rows = follows.filter(pl.col("source").is_in(TOTAL_WORDS)).head(_TOTAL_ROWS_KEPT).rows()
    return report


def _mentions(kind: str, rows: pl.DataFrame) -> Iterator[pl.DataFrame]:
    if kind in PAIR_KINDS:
        for end, count in (("source", "outward"), ("target", "inward")):
            counts = ("inward", "outward") if kind == "block" else (count,)
            yield rows.group_by(id=end).agg(pl.len().cast(pl.Int64).alias(name) for name in counts)
    elif kind != "erased":
        size = pl.sum_horizontal(pl.all().str.len_bytes()).cast(pl.Int64)
        yield rows.select(id="source", profile_bytes=size)


def _summed(mentions: pl.DataFrame) -> pl.DataFrame:
    counts = ("inward", "outward", "profile_bytes")
    zero = pl.lit(0, pl.Int64)
    return mentions.group_by("id").agg(
        (pl.col(name).sum() if name in mentions else zero).alias(name) for name in counts
    )


def _plain_form(ids: pl.Series) -> pl.Series:
    number = ids.str.replace_all(NUMBER_FORMATTING, "")
    return number.zip_with(ids.str.contains(FORMATTED_NUMBER), ids.str.to_lowercase())


def counted(
    fold_case: bool, sought: Set[str], room: int, bucket: int, pieces: Iterator[Piece]
) -> Iterator[Piece]:
    """Sums what arrives whenever there is `room` bytes of it, so that each id is held about once."""
    held: list[Piece] = []
    size = 0
    for piece in pieces:
        if piece.topic == "report":
            yield piece
            continue
        held.append(piece)
        if (size := size + piece.table.nbytes) > max(room, held[0].table.nbytes):
            held, size = [piece._replace(table=as_arrow(_summed(joined(held)["user"])))], 0
    if held:
        ids = _summed(joined(held)["user"])
        yield Piece(bucket, "user", as_arrow(_suspects(ids["id"], sought)))
        yield Piece(bucket, "account", as_arrow(_by_cell(ids, fold_case)))


def _suspects(ids: pl.Series, sought: Set[str]) -> pl.DataFrame:
    """A few ids of each sort that the readers' checks for look-alikes go by, and any like those `sought`."""
    frame = pl.DataFrame({"id": ids, "form": _plain_form(ids)})
    formatted, whole = (
        pl.col("id").str.contains(FORMATTED_NUMBER),
        pl.col("id").str.contains(f"^(?:{WHOLE_NUMBER})$"),
    )
    twins = frame.filter(pl.col("form").is_duplicated()).sort("form", "id")
    samples = [
        twins.filter(~formatted & ~whole).head(2),
        twins.filter(whole.any().over("form")).head(2),
        frame.filter(pl.col("id") != pl.col("id").str.to_lowercase()).head(1),
        frame.filter(formatted).bottom_k(1, by="id"),
        frame.filter(~formatted & ~whole).head(1),
        frame.filter(pl.col("form").is_in(_plain_form(pl.Series(list(sought), dtype=pl.String)).implode())),
    ]
    return pl.concat(samples).select("id")


def _by_cell(ids: pl.DataFrame, fold_case: bool) -> pl.DataFrame:
    ids = ids.with_columns(cell=cells_of(folded(ids["id"]) if fold_case else ids["id"]))
    totals = ids.group_by("cell").agg(
        pl.col("inward", "outward", "profile_bytes").sum(),
        users=pl.len(),
        listing=(pl.col("outward") > 0).sum(),
        id_bytes=pl.col("id").str.len_bytes().cast(pl.Int64).sum(),
    )
    return totals.cast(pl.Int64)
