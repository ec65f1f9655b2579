import numpy as np
import pytest

from fofgraph.graph.build.ordering import sorted_pairs
from fofgraph.graph.links import pack


@pytest.mark.parametrize("users", [1, 50, 2**23, 2**23 + 1, 2**31 - 1])
def test_pairs_keep_their_values_whether_or_not_their_rows_fit_beside_them(users):
    sources, targets = np.random.default_rng(0).integers(users, size=(2, 2**17), dtype=np.int32)
    sources[0] = targets[-1] = sources[-1] = users - 1
    keys, rows = sorted_pairs(sources, targets, np.arange(2**17), users)
    assert np.array_equal(keys, np.sort(pack(sources, targets)))
    assert np.array_equal(keys, pack(sources, targets)[rows])
    assert np.array_equal(np.sort(rows), np.arange(2**17))
