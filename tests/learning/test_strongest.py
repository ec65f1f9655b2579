import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba import njit

from fofgraph.engines.learned.strongest import GROUPS, find_strong, keep_strongest
from fofgraph.engines.sparse.instructions import LANES

pytestmark = pytest.mark.slow


@njit
def strongest(values, start, end, most):
    places, weights = np.zeros(end + 1, np.int32), np.zeros(end + 1, np.float32)
    count = find_strong(values, start, end, most, places, weights)
    return places[: keep_strongest(places, weights, count, most)]


@given(
    size=st.integers(0, 6 * GROUPS),
    start=st.integers(0, 40),
    most=st.integers(1, 2 * GROUPS),
    distinct=st.sampled_from([1, 2, 5, 10**6]),
    share=st.sampled_from([0.02, 0.5, 1]),
)
def test_the_greatest_are_kept_and_of_equals_the_first(size, start, most, distinct, share):
    random = np.random.default_rng(size)
    values = np.float32(random.integers(1, 1 + distinct, size) / 7 * (random.random(size) < share))
    expected = sorted(place for place in np.argsort(-values, kind="stable")[:most] if values[place])
    among_greater = np.pad(values, (start, LANES), constant_values=10**9)
    assert (strongest(among_greater, start, start + size, most) - start).tolist() == expected
