"""MapReduce in one process: map, combine, partition, secondary sort, group, reduce."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, islice
from operator import itemgetter
from typing import Any
from zlib import crc32

Record = tuple[Any, Any]  # a key and a value
Step = Callable[[Any, Any], Iterable[Record]]


@dataclass(frozen=True)
class Job:
    """Keys are tuples. Records are sorted on the whole key, but partitioned and grouped on its first part."""

    mapper: Step
    reducer: Step  # gets that first part, and its records in key order
    combiner: Callable[[Any, Any], Any] | None = None  # folds two values that have the same key


@dataclass(frozen=True)
class Cluster:
    reducers: int = 3
    split_size: int = 100_000  # input records for each map task

    def run(self, job: Job, records: Iterable[Record]) -> Iterator[Record]:
        partitions: dict[int, list[Record]] = defaultdict(list)
        records = iter(records)
        while split := list(islice(records, self.split_size)):
            mapped = (output for key, value in split for output in job.mapper(key, value))
            for key, value in _combine(job.combiner, mapped) if job.combiner else mapped:
                partitions[crc32(repr(key[0]).encode()) % self.reducers].append((key, value))
        for partition in partitions.values():
            partition.sort(key=itemgetter(0))
            for group, members in groupby(partition, key=lambda record: record[0][0]):
                yield from job.reducer(group, members)


def _combine(fold: Callable[[Any, Any], Any], records: Iterable[Record]) -> Iterable[Record]:
    folded: dict[Any, Any] = {}
    for key, value in records:
        folded[key] = fold(folded[key], value) if key in folded else value
    return folded.items()
