"""Spark for tests, and its tasks as plain functions for those that have no need of a JVM."""

from contextlib import contextmanager
from functools import partial

import polars as pl
import pyarrow as pa

from fofgraph.api.spark_job import prepared
from fofgraph.base.progress import SILENT
from fofgraph.engines.spark import census, inputs, lists, merging, numbering, pieces, slices
from fofgraph.engines.spark.session import open_session
from fofgraph.engines.sparse import rank_users
from fofgraph.output.export import export_frames
from fofgraph.output.tables import suggestion_frames
from fofgraph.readers.distributed import frame_layout
from fofgraph.readers.options import Reading
from tests.support.environment import require_java

# On tiny tables, planning and compiling take longer than the work.
QUICK = {"spark.sql.adaptive.enabled": "false", "spark.sql.codegen.wholeStage": "false"}


@contextmanager
def spark_session():
    """Quiet, on loopback and with no UI. Inside another, it is that one."""
    with open_session("local[2]", java_home=require_java(), settings=QUICK) as session:
        yield session


def export_table(graph):
    return pieces.as_arrow(pl.concat(export_frames(graph)))


def shuffled(batches):
    order = [(name, "ascending") for name in pieces.ORDER]
    return pa.Table.from_batches(batches, pieces.ARROW_SCHEMA).sort_by(order).to_batches()


def through(batches, reducer):
    return list(pieces.reduced(reducer, shuffled(batches)))


class Tasks:
    """The engine on an Arrow table, a stage at a time, with a sort in this process between the stages."""

    def __init__(self, table, ranking, resources, progress=SILENT, **options):
        reading = Reading(time_column="none", **options)
        layout = frame_layout("The table", table, reading)
        cells = table.select(layout.columns).to_batches(2**14)
        self._batches = [inputs.Batch(inputs.rules_for(layout), "the table", each, False) for each in cells]
        self.job, self._erased = prepared(self._census, layout, reading, ranking, resources, progress)

    def _census(self, fold_case, sought):
        ids = pieces.sent(census.checked(2, self._batches), 0)
        return census.Census.of(
            pieces.received(through(ids, partial(census.counted, fold_case, sought, 2**16)))
        )

    def routed(self):
        return list(pieces.sent(numbering.routed(self.job, self._erased, self._batches), 0))

    def stages(self):
        return [partial(stage, self.job) for stage in (numbering.numbered, lists.listed, slices.ranked)]

    def rows(self):
        batches = self.routed()
        for stage in self.stages():
            batches = through(batches, stage)
        return pa.Table.from_batches(
            merging.merged(self.job, shuffled(batches)), merging.result_schema(self.job)
        )


def local_rows(graph, ranking):
    """The sparse engine's answer."""
    return in_order(pl.concat(suggestion_frames(graph, rank_users(graph, ranking))))


def in_order(rows):
    return pl.DataFrame(rows).sort("user", "rank")


def parts_in(folder):
    return in_order(pl.concat(map(pl.read_parquet, folder.glob("part-*"))))
