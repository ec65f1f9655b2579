import random

import pytest

import fofgraph
from benchmarks.graphs import by_work
from fofgraph.graph.ranking import Ranking
from tests.equivalence.contract import reference
from tests.support.environment import public_file


@pytest.fixture(scope="session")
def twitter():
    """The graph, its ten heaviest users and 190 others, and the reference's rows for them."""
    graph = fofgraph.read(public_file("twitter.txt.gz")).graph
    heaviest_first = by_work(graph)
    users = heaviest_first[:10] + random.Random(0).sample(heaviest_first[10:], 190)
    return graph, users, reference(graph, users, Ranking())
