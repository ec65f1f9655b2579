import numpy as np
import pytest

from fofgraph.graph.build import _order
from fofgraph.graph.links import pack


@pytest.mark.parametrize("users", [50, 2**26, 2**26 + 2**25, 2**31 - 1])
def test_pairs_are_put_in_order_whether_or_not_their_places_fit_beside_them(users):
    sources, targets = np.random.default_rng(0).integers(users, size=(2, 1000), dtype=np.int32)
    order = _order(keys := pack(sources, targets), targets, users)
    assert keys[order].tolist() == sorted(keys.tolist())
    assert sorted(order.tolist()) == list(range(1000))
