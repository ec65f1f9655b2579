"""The memory of the service's workers over time: `python -m benchmarks.service_memory [MINUTES]`.

Two workers on the synthetic graph get 500 questions a second and 1,000 events, ten a request. A worker's own
memory is its unique set size: the pages that no other process has, and so what one more worker would cost.
"""

import asyncio
import sys
import tempfile
from pathlib import Path

import fofgraph
from benchmarks.graphs import UNTUNED_SEED, synthetic
from benchmarks.measure import print_table
from benchmarks.service_load import follow_requests, paced, suggestion_requests
from benchmarks.service_process import Service, running_service


def by_minute(service: Service, ids: list[str], minutes: int):
    questions, edits = suggestion_requests(service, ids), follow_requests(service, ids, 10)

    async def minute() -> None:
        await asyncio.gather(paced(service, questions, 500, 60), paced(service, edits, 100, 60))

    for passed in range(minutes + 1):
        if passed:
            asyncio.run(minute())
        memory = [worker.memory_full_info() for worker in service.workers()]
        yield (
            passed,
            *(f"{each.uss / 1e6:.0f} MB" for each in memory),
            f"{(memory[0].rss - memory[0].uss) / 1e6:.0f} MB",
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        with fofgraph.open_store(home) as store:
            fofgraph.load(store, synthetic(seed=UNTUNED_SEED))
            everyone = list(store.graph().ids)
        with running_service(Path(home), "--workers", 2) as running:
            header = "Minute", "First worker's own", "Second worker's own", "Shared"
            print_table(header, by_minute(running, everyone, int(sys.argv[1]) if sys.argv[1:] else 10))
