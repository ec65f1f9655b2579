"""What a session has to work with."""

import re
from typing import NamedTuple

from pyspark import SparkContext


class Resources(NamedTuple):
    memory: int  # bytes for the graph's arrays in one task
    cores: int  # tasks that can run at once


def is_local(master: str) -> bool:
    return bool(re.fullmatch(r"local(\[.+\])?", master))


def executor_count(context: SparkContext) -> int:
    return len(context._jsc.sc().statusTracker().getExecutorInfos()) - 1  # less the driver


def resources_of(context: SparkContext, task_memory: int | None) -> Resources:
    """Unless it is told otherwise, a task takes half of its share of the executor, whose JVM is working too."""
    conf = context.getConf()
    heap = conf.get("spark.driver.memory" if is_local(str(context.master)) else "spark.executor.memory", "1g")
    memory = conf.get("spark.executor.pyspark.memory", heap)
    megabytes = context._jvm.org.apache.spark.network.util.JavaUtils.byteStringAsMb(memory)  # type: ignore[union-attr]
    # By default, a standalone executor takes all of its worker's cores.
    cores, each = context.defaultParallelism, int(conf.get("spark.task.cpus", "1"))
    per_executor = int(conf.get("spark.executor.cores") or cores // max(1, executor_count(context)))
    share = int(megabytes) * 2**20 // 2 // max(1, per_executor // each)
    return Resources(task_memory or share, max(1, cores // each))
