"""What a session has to work with."""

import re

from pyspark import SparkContext


def is_local(master: str) -> bool:
    return bool(re.fullmatch(r"local(\[.+\])?", master))


def executor_count(context: SparkContext) -> int:
    return len(context._jsc.sc().statusTracker().getExecutorInfos()) - 1  # less the driver


def task_memory(context: SparkContext) -> int:
    """Bytes for one task's block: half of its share of the executor, whose JVM is working too."""
    conf = context.getConf()
    heap = conf.get("spark.driver.memory" if is_local(str(context.master)) else "spark.executor.memory", "1g")
    memory = conf.get("spark.executor.pyspark.memory", heap)
    megabytes = context._jvm.org.apache.spark.network.util.JavaUtils.byteStringAsMb(memory)  # type: ignore[union-attr]
    # Unless it is told otherwise, a standalone executor takes all of its worker's cores.
    cores = int(
        conf.get("spark.executor.cores") or context.defaultParallelism // max(1, executor_count(context))
    )
    return int(megabytes) * 2**20 // 2 // max(1, cores // int(conf.get("spark.task.cpus", "1")))
