"""The textbook friends-of-friends job: self-join, group, anti-join and window."""

from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as F


def write_textbook_suggestions(session: SparkSession, path: str, out: str, top: int = 10) -> None:
    """For a file of `a b` lines. Reading the ids as integers, and caching them, is in its favour."""
    pairs = session.read.csv(path, sep=" ", schema="user long, followed long")
    follows = pairs.where("user != followed").distinct().cache()
    paths = follows.join(follows.toDF("followed", "candidate"), "followed").where("user != candidate")
    counts = paths.groupBy("user", "candidate").agg(F.count("*").alias("mutuals"))
    new = counts.join(follows.toDF("user", "candidate"), ["user", "candidate"], "left_anti")
    order = Window.partitionBy("user").orderBy(F.desc("mutuals"), "candidate")
    new.withColumn("rank", F.row_number().over(order)).where(F.col("rank") <= top).write.parquet(out)
