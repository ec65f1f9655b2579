"""Runs Spark jobs in a JVM of their own, and reads what they cost from Spark's own stage metrics."""

import multiprocessing
import os
import tempfile
import threading
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import polars as pl
import psutil

from benchmarks.measure import timed
from fofgraph.api import spark_job
from fofgraph.api.spark import write_suggestions_on_spark
from fofgraph.engines.spark import plan
from fofgraph.engines.spark.session import open_session
from fofgraph.engines.sparse import rank_users
from fofgraph.graph.ranking import Ranking
from fofgraph.output.tables import suggestion_frames
from fofgraph.readers.options import Reading


class Cost(NamedTuple):
    seconds: float
    task_seconds: list[float]  # by stage
    shuffled: list[int]
    slices: int | None


def fofgraph_job(session, path, out, memory=None, slices=None):
    """Gives the number of slices, which `slices` forces.

    Then each has a task of its own, as in a large graph, or the copies in one task would compress to one.
    """
    plans, count = [], (lambda *_: slices) if slices else plan.slice_count

    def plan_for(*arguments):
        plans.append(plan.plan_for(*arguments))
        return replace(plans[0], most_tasks=slices) if slices else plans[0]

    with mock.patch.object(plan, "slice_count", count), mock.patch.object(spark_job, "plan_for", plan_for):
        write_suggestions_on_spark([path], out, ranking=Ranking(), reading=Reading(), task_memory=memory)
    return len(plans[0].slices)


def _finished_stages(session):
    context, jvm = session.sparkContext, session._jvm
    context._jsc.sc().listenerBus().waitUntilEmpty()
    no_quantiles, anything = context._gateway.new_array(jvm.double, 0), jvm.java.util.ArrayList()
    stages = context._jsc.sc().statusStore().stageList(anything, False, False, no_quantiles, anything)
    stages = map(stages.apply, range(stages.size()))
    return {stage.stageId(): stage for stage in stages if stage.numCompleteTasks()}


def _measure(session, job, path, out, *options):
    before = _finished_stages(session)
    seconds, slices = timed(job, session, str(path), str(out), *options)
    stages = [stage for number, stage in sorted(_finished_stages(session).items()) if number not in before]
    task_seconds = [stage.executorRunTime() / 1000 for stage in stages]
    return Cost(seconds, task_seconds, [stage.shuffleWriteBytes() for stage in stages], slices)


def _run_jobs(job, runs, warm, master, environment):
    os.environ.update(environment)
    with open_session(master) as session, tempfile.TemporaryDirectory() as folder:
        if warm:
            small = Path(folder, "small.txt")
            small.write_text("".join(f"{n % 99} {n % 101}\n" for n in range(1000)))
            _measure(session, job, small, Path(folder, "out"))
        return [_measure(session, job, *run) for run in runs]


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def in_new_jvm(job, runs, *, warm=True, master="local[2]", environment=frozendict()):
    """A warm JVM has done the same job on a thousand follows, which loads its classes and starts Python."""
    return in_new_process(_run_jobs, job, runs, warm, master, dict(environment))


@contextmanager
def largest_worker():
    """Yields a list of the resident bytes, from moment to moment, of the largest Python that Spark started."""
    sizes, done = [0], threading.Event()

    def watch():
        while not done.wait(0.25):
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    if "pyspark.daemon" in process.cmdline():
                        sizes.append(process.memory_info().rss)

    (watcher := threading.Thread(target=watch)).start()
    try:
        yield sizes
    finally:
        done.set()
        watcher.join()


def check(graph, *outs):
    def fingerprint(rows):
        columns = pl.col("user", "candidate").cast(pl.String), pl.col("rank", "mutuals").cast(pl.Int32)
        return rows.select(columns).hash_rows().cast(pl.Int128).sum()

    expected = sum(map(fingerprint, suggestion_frames(graph, rank_users(graph, Ranking()))))
    for out in outs:
        found = sum(fingerprint(pl.read_parquet(part)) for part in out.glob("part-*"))
        assert found == expected, f"{out} differs from the sparse engine's answer"
