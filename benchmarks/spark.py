"""The Spark engine against the textbook job, at three sizes on a cluster, and carried to 500M users.

Every run has a JVM of its own, and its answer is compared with the sparse engine's. Times leave out the
start of the session. A warm run comes after the same job on a thousand follows, which loads the JVM's
classes and starts Python. Shuffle bytes and task times are Spark's own stage metrics.
The cluster is a standalone master and two workers on loopback, each with one core and a 2 GB executor.
`python -m benchmarks.spark textbook` and `... sizes` run one half each.
"""

import multiprocessing
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import polars as pl

from benchmarks.graphs import PUBLIC, synthetic
from benchmarks.measure import print_table, timed
from benchmarks.spark_baseline import write_textbook_suggestions
from benchmarks.spark_cluster import standalone_cluster
from benchmarks.spark_estimate import Sample, entries_sent, print_estimate, print_replication
from fofgraph.api.spark import suggest_all_on_spark, write_suggestions_on_spark
from fofgraph.engines.spark.session import open_session
from fofgraph.engines.sparse import rank_users
from fofgraph.graph.ranking import Ranking
from fofgraph.output.tables import suggestion_frame
from fofgraph.readers import read
from fofgraph.readers.options import Reading

# Users, and the blocks to force. The last run shows what a list costs to send, apart from what a follow costs.
SIZES = ((25_000, None), (100_000, None), (400_000, None), (100_000, 32))


class Cost(NamedTuple):
    seconds: float
    task_seconds: float
    shuffled: int
    blocks: int


def fofgraph_job(session, path, out, blocks=None):
    if blocks:
        suggest_all_on_spark(session.read.csv(path, sep="\t"), blocks=blocks).write.parquet(out)
    else:
        write_suggestions_on_spark([path], out, ranking=Ranking(), reading=Reading())


def finished_stages(session):
    context, jvm = session.sparkContext, session._jvm
    context._jsc.sc().listenerBus().waitUntilEmpty()
    no_quantiles, anything = context._gateway.new_array(jvm.double, 0), jvm.java.util.ArrayList()
    stages = context._jsc.sc().statusStore().stageList(anything, False, False, no_quantiles, anything)
    return {(stage := stages.apply(place)).stageId(): stage for place in range(stages.size())}


def measure(session, job, path, out, *options):
    before = finished_stages(session)
    seconds, _ = timed(job, session, str(path), str(out), *options)
    stages = [stage for number, stage in sorted(finished_stages(session).items()) if number not in before]
    task_seconds = sum(stage.executorRunTime() for stage in stages) / 1000
    return Cost(
        seconds, task_seconds, sum(stage.shuffleWriteBytes() for stage in stages), stages[-1].numTasks()
    )


def run_jobs(master, environment, warm, job, runs):
    os.environ.update(environment)
    with open_session(master) as session, tempfile.TemporaryDirectory() as folder:
        if warm:
            (small := Path(folder, "small.txt")).write_text(
                "".join(f"{n % 99} {n % 101}\n" for n in range(1000))
            )
            measure(session, job, small, Path(folder, "out"))
        return [measure(session, job, *run) for run in runs]


def in_new_jvm(*arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(run_jobs, *arguments).result()


def check(out, graph):
    columns = pl.col("user", "candidate").cast(pl.String), pl.col("rank", "mutuals").cast(pl.Int32)
    ids = graph.ids.to_series()
    expected = pl.concat(suggestion_frame(ids, ranked) for ranked in rank_users(graph, Ranking()))
    found, expected = (
        rows.select(columns).sort("user", "rank") for rows in (pl.read_parquet(out / "part-*"), expected)
    )
    assert found.equals(expected), f"{out} differs from the sparse engine's answer"


def against_the_textbook(folder):
    path = PUBLIC["Twitter"][0]
    graph, costs = read(path).graph, {}
    for name, job, warm in (
        ("textbook, warm", write_textbook_suggestions, True),
        ("fofgraph, warm", fofgraph_job, True),
        ("fofgraph, first job of the session", fofgraph_job, False),
    ):
        [cost] = in_new_jvm("local[2]", {}, warm, job, [(path, folder / name)])
        check(folder / name, graph)
        textbook = costs.setdefault("textbook", cost)
        speed, saving = textbook.seconds / cost.seconds, textbook.shuffled / cost.shuffled
        yield name, f"{cost.seconds:.1f}", f"{speed:.1f}x", f"{cost.shuffled / 1e6:,.0f}", f"{saving:.1f}x"


def at_three_sizes(folder):
    runs = [(synthetic(users), folder / f"{users}-{blocks}", blocks) for users, blocks in SIZES]
    with standalone_cluster(folder / "cluster", {"spark.executor.memory": "2g"}) as cluster:
        costs = in_new_jvm(cluster.url, cluster.environment, True, fofgraph_job, runs)
    graphs = {path: read(path).graph for path, _, _ in runs}
    samples, rows = [], []
    for (path, out, _), cost in zip(runs, costs, strict=True):
        check(out, graph := graphs[path])
        follows, sent = len(graph.follows), entries_sent(graph, cost.blocks)
        samples.append(
            Sample(follows, sent, cost.task_seconds, cost.shuffled, len(graph.ids.text) / graph.users)
        )
        counts = graph.users, follows, cost.blocks, sent, cost.seconds, cost.task_seconds, cost.shuffled / 1e6
        rows.append([f"{count:,.0f}" for count in counts])
    print_table(
        ("users", "follows", "blocks", "list entries sent", "seconds", "task seconds", "MB shuffled"), rows
    )
    print_replication(max(graphs.values(), key=lambda graph: graph.users))
    print_estimate(samples)


def main(halves):
    with tempfile.TemporaryDirectory() as folder:
        if "textbook" in halves:
            header = "Twitter on local[2]", "seconds", "speed", "MB shuffled", "fewer bytes"
            print_table(header, against_the_textbook(Path(folder)))
        if "sizes" in halves:
            at_three_sizes(Path(folder))


if __name__ == "__main__":
    main(sys.argv[1:] or ("textbook", "sizes"))
