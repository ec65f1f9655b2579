"""The two Spark jobs: a census, and then the suggestions in four shuffles. docs/spark.md says why."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from functools import partial, reduce

from pyspark import TaskContext
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema

from fofgraph.engines.spark.census import Census, checked, counted
from fofgraph.engines.spark.cluster import Resources
from fofgraph.engines.spark.inputs import Batch, Rules, Table, batches_of
from fofgraph.engines.spark.job import Job
from fofgraph.engines.spark.lists import listed
from fofgraph.engines.spark.merging import merged, result_schema
from fofgraph.engines.spark.numbering import numbered, routed
from fofgraph.engines.spark.pieces import SCHEMA, Batches, Piece, received, sent, shuffled, through
from fofgraph.engines.spark.slices import ranked

type Mapper = Callable[[Iterator[Batch]], Iterable[Piece]]

_ROW_BYTES = 200  # of a task's memory, while a row is read and sent on


def take_census(tables: Sequence[Table], resources: Resources, fold_case: bool, sought: Set[str]) -> Census:
    buckets = min(max(resources.cores, 16), 256)
    ids = _read(tables, partial(checked, buckets), resources)
    totals = through(
        ids, partial(counted, fold_case, sought, resources.memory // 16), min(buckets, resources.cores)
    )
    return Census.of(received(totals.toArrow().to_batches()))


def suggest_all(tables: Sequence[Table], resources: Resources, job: Job, erased: Set[str]) -> DataFrame:
    """Lazy, and with nothing cached."""
    plan, tasks = job.plan, job.plan.tasks(len(job.plan.buckets))
    pieces = _read(tables, partial(routed, job, erased), resources)
    pieces = through(pieces, partial(numbered, job), tasks)
    pieces = through(pieces, partial(listed, job), tasks)
    pieces = through(pieces, partial(ranked, job), plan.tasks(len(plan.slices) * plan.groups))
    return shuffled(pieces, tasks).mapInArrow(partial(merged, job), from_arrow_schema(result_schema(job)))


def _read(tables: Sequence[Table], mapper: Mapper, resources: Resources) -> DataFrame:
    size = min(max(resources.memory // _ROW_BYTES, 2**14), 2**21)
    read = (rows.mapInArrow(partial(_mapped, rules, size, mapper), SCHEMA) for rows, rules in tables)
    return reduce(DataFrame.union, read)


def _mapped(rules: Rules, size: int, mapper: Mapper, batches: Batches) -> Batches:
    task = TaskContext.get()
    return sent(mapper(batches_of(rules, size, batches)), task.partitionId() if task else 0)
