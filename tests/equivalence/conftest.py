import random

import numpy as np
import pytest

import fofgraph
from fofgraph.model.ranking import Ranking
from tests.support.environment import public_file

pytest.register_assert_rewrite("tests.equivalence.contract")

from tests.equivalence.contract import reference  # noqa: E402


@pytest.fixture(scope="session")
def twitter():
    """The graph, its ten heaviest users and 190 others, and the reference's rows for them."""
    graph = fofgraph.read(public_file("twitter.txt.gz")).graph
    paths = np.bincount(graph.follows.sources(), graph.following[graph.follows.targets], graph.users)
    by_work = np.argsort(-paths).tolist()
    users = [graph.ids[number] for number in by_work[:10] + random.Random(0).sample(by_work[10:], 190)]
    return graph, users, reference(graph, users, Ranking())
