import numpy as np
import pytest

from fofgraph.graph.build import link_follows
from fofgraph.graph.graph import NO_TIME


@pytest.mark.parametrize("timed", [False, True])
@pytest.mark.parametrize(
    "users", [2, 50, 2**22, 2**22 + 1]
)  # with the last, a row's number does not fit its key
def test_follows_are_distinct_and_keep_their_earliest_time(users, timed):
    rng, size = np.random.default_rng(0), 2**17 + 5
    sources, targets = rng.integers(users, size=(2, size), dtype=np.int32)
    sources[0] = targets[-1] = users - 1
    times = np.where(rng.random(size) < 0.3, NO_TIME, rng.integers(1000, size=size))
    earliest = {}
    for source, target, time in zip(sources.tolist(), targets.tolist(), times.tolist(), strict=True):
        if source != target:
            known = earliest.get((source, target), NO_TIME)
            earliest[source, target] = max(known, time) if NO_TIME in (known, time) else min(known, time)

    links, kept = link_follows(sources, targets, times if timed else None, users, False)

    assert list(zip(links.sources().tolist(), links.targets.tolist(), strict=True)) == sorted(earliest)
    assert kept.tolist() == [earliest[pair] for pair in sorted(earliest)] if timed else kept is None
