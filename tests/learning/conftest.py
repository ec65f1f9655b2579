from functools import cache

import pytest

from fofgraph.base.progress import SILENT
from fofgraph.evaluation.fitting import fit
from tests.support.communities import community_rows
from tests.support.graphs import graph_of


@pytest.fixture(scope="session")
def model_for():
    """A model for follows or friendships, with times or without."""

    @cache
    def trained(undirected=False, timed=False):
        return fit(graph_of(community_rows(timed=timed), undirected), "time", 0, 1, SILENT)

    return trained
